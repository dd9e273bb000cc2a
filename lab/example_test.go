package lab_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/lab"
)

func ExampleRace() {
	data := []byte(`{"status":"paid"}`)
	results, err := lab.Race(context.Background(), []lab.Contender{
		{Codec: "encoding/json", Bytes: len(data), Run: func() error { return json.Unmarshal(data, new(any)) }},
		{Codec: "yard/dom", Bytes: len(data), Run: func() error { return dom.ValidateJSON(data) }},
	}, lab.RaceOptions{Time: 50 * time.Millisecond, Baseline: "encoding/json"})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		// r.NsPerOp and r.Speedup hold the measurements.
		fmt.Println(r.Codec, r.Status)
	}
	// Output:
	// encoding/json ok
	// yard/dom ok
}

func ExampleCheck() {
	type Point struct{ Latitude float64 }
	r := lab.Check(jsoniter.Fastest(), []Point{{48.8583701}}, lab.CheckOptions{})
	d := r.Differences[0]
	fmt.Println(r.Fidelity, d.Path, d.Want, d.Got)
	// Output: lossy /Latitude 48.8583701 48.85837
}

func ExampleChecker() {
	type Event struct{ At time.Time }
	for _, allowed := range []bool{false, true} {
		checker := lab.NewChecker[Event](msgpack.Default(), lab.CheckOptions{AllowOffsets: allowed})
		checker.Add(&Event{time.Date(2026, 1, 2, 9, 0, 0, 0, time.FixedZone("", 8*60*60))})
		fmt.Println(checker.Result().Fidelity)
	}
	// Output:
	// lossy
	// equivalent
}

func ExampleCompare() {
	type Reading struct{ Values []int }
	c, err := lab.Compare(context.Background(), []codec.Codec{msgpack.Default()}, []Reading{{[]int{100, 101, 102}}},
		lab.CompareOptions{Goal: lab.LeastSize, Time: 50 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.AnyFormat, c.Result(c.AnyFormat, lab.Encode).Wire, c.Result(c.Baseline, lab.Encode).Wire)
	// Output: yard/msgpack 12 24
}
