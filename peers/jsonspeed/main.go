// Jsonspeed races compat/protojson against protojson on generated messages, and prints the table of the manual.
//
// Marshal writes into new memory, and Unmarshal fills a new message. The two take turns on one core, timed by CPU time.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"time"

	theirs "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	ours "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/messages"
)

var (
	length  = flag.Duration("time", time.Second, "how long each race takes")
	only    = flag.String("only", "", "a regular expression for the sets to measure")
	profile = flag.String("cpuprofile", "", "a file for a CPU profile")
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	check(err)
	runtime.GOMAXPROCS(1)
	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}

	fmt.Println("| Messages | Bytes each | `Marshal` | `Unmarshal` |\n|---|--:|--:|--:|")
	var encodeLogs, decodeLogs, inMean float64
	for _, set := range append(messages.All, extraSets...) {
		if !wanted.MatchString(set.Name) {
			continue
		}
		all, err := set.Load(os.Getenv("YARD_TEST_DATA"))
		if errors.Is(err, messages.ErrNoFolder) {
			log.Printf("%s is left out: %v", set.Name, err)
			continue
		}
		check(err)
		encode, decode := measure(set.Name, all)
		if set.InMean {
			encodeLogs, decodeLogs, inMean = encodeLogs+math.Log(encode), decodeLogs+math.Log(decode), inMean+1
		}
	}
	if inMean > 0 {
		fmt.Printf("| Geometric mean of the first %.0f | | %.1fx | %.1fx |\n", inMean, math.Exp(encodeLogs/inMean), math.Exp(decodeLogs/inMean))
	}
}

// measure prints a set's row, and returns its two speedups.
func measure(name string, all []proto.Message) (encode, decode float64) {
	texts, size := make([][]byte, len(all)), 0
	for i, m := range all {
		var err error
		texts[i], err = ours.Marshal(m)
		check(err)
		size += len(texts[i])
		back := messages.New(m)
		check(theirs.Unmarshal(texts[i], back))
		if !proto.Equal(back, m) {
			log.Fatalf("%s: message %d comes back changed", name, i)
		}
	}
	marshalAll := func(marshal func(proto.Message) ([]byte, error)) func() error {
		return func() error {
			for _, m := range all {
				if _, err := marshal(m); err != nil {
					return err
				}
			}
			return nil
		}
	}
	messageType := all[0].ProtoReflect().Type()
	unmarshalAll := func(unmarshal func([]byte, proto.Message) error) func() error {
		return func() error {
			for _, text := range texts {
				if err := unmarshal(text, messageType.New().Interface()); err != nil {
					return err
				}
			}
			return nil
		}
	}
	encode = race(marshalAll(ours.Marshal), marshalAll(theirs.Marshal))
	decode = race(unmarshalAll(ours.Unmarshal), unmarshalAll(theirs.Unmarshal))
	fmt.Printf("| %s | %d | %.1fx | %.1fx |\n", name, size/len(all), encode, decode)
	return encode, decode
}

// race returns how many times as fast yard is.
func race(yard, protojson func() error) float64 {
	runtime.GC()
	contenders := []lab.Contender{{Codec: "yard/protojson", Run: yard}, {Codec: "protojson", Run: protojson}}
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: *length})
	check(err)
	for _, r := range results {
		if r.Status != lab.OK {
			log.Fatalf("%s: %s", r.Codec, r.Error)
		}
	}
	return results[0].SpeedupOver(results[1].Timing).Median
}
