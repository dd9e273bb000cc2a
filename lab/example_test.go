package lab_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/lab"
)

func ExampleRace() {
	data := []byte(`{"status":"paid"}`)
	results, err := lab.Race(context.Background(), []lab.Contender{
		{Codec: "encoding/json", Bytes: len(data), Run: func() error { return json.Unmarshal(data, new(any)) }},
		{Codec: "yard/dom", Bytes: len(data), Run: func() error { return dom.ValidateJSON(data) }},
	}, lab.Options{Time: 50 * time.Millisecond, Baseline: "encoding/json"})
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
