// Command calls prints the tables of docs/performance.md that race yard against its
// peers on other projects' types, called as a service calls them. Run it with `make bench-codecs`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/inputs"
)

var (
	length     = flag.Duration("time", time.Second, "how long to measure each cell")
	folder     = flag.String("data", os.Getenv("YARD_TEST_DATA"), "the folder of public test files")
	onlyInputs = flag.String("inputs", "", "measure only the inputs whose names match")
	onlyCalls  = flag.String("calls", "", "measure only the calls whose names match")
	details    = flag.Bool("details", false, "add yard's nanoseconds and allocations, and the best peer's name")
	profile    = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *folder == "" {
		log.Fatal("set YARD_TEST_DATA to the folder of public test files; see docs/testing.md")
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	for _, t := range tables {
		t.calls = slices.DeleteFunc(t.calls, func(c call) bool { return !matches(*onlyCalls, c.name) })
		if len(t.calls) > 0 {
			t.print()
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func matches(pattern, name string) bool { return regexp.MustCompile(pattern).MatchString(name) }

// print measures each call on each input. It loads one input at a time, so that the
// others do not add to the collector's work.
func (t table) print() {
	fmt.Printf("\n%s\n\n| Input |", t.title)
	for _, c := range t.calls {
		fmt.Printf(" %s |", c.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(t.calls)))

	logarithms, rows := make([]float64, len(t.calls)), 0.0
	for _, in := range inputs.All {
		if !matches(*onlyInputs, in.Name) || in.HasJSONMethods && t.withoutJSONMethods {
			continue
		}
		s := load(in)
		fmt.Printf("| %s |", in.Name)
		for i, c := range t.calls {
			speedup, detail := race(c.contenders(s))
			logarithms[i] += math.Log(speedup)
			fmt.Printf(" %.2f%s |", speedup, detail)
		}
		fmt.Println()
		rows++
	}
	fmt.Print("| **Geometric mean** |")
	for _, sum := range logarithms {
		fmt.Printf(" **%.2f** |", math.Exp(sum/rows))
	}
	fmt.Println()
}

// race returns the first contender's speedup over the best of the others.
func race(contenders []lab.Contender) (speedup float64, detail string) {
	runtime.GC()
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: *length})
	check(err)
	for _, r := range results {
		if r.Status != lab.OK {
			log.Fatalf("%s: %s", r.Codec, r.Error)
		}
	}
	yard, best := results[0], ""
	speedup = math.Inf(1)
	for _, peer := range results[1:] {
		if ratio := yard.SpeedupOver(peer.Timing).Median; ratio < speedup {
			speedup, best = ratio, peer.Codec
		}
	}
	if *details {
		detail = fmt.Sprintf(" (%.0f, %.0f; %s)", yard.NsPerOp, yard.AllocsPerOp, best)
	}
	return speedup, detail
}
