package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"

	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/inputs"
)

// A cell is yard's result for one call on one input.
type cell struct {
	Speedup float64 // over the best peer
	Detail  string  // for -details
}

// measureApart measures one row in a new process. The libraries keep tens of megabytes for the types that they have
// seen. In one process, a collection would soon take longer than a turn, and chance would decide who pays for it.
func measureApart(table int, input string) (cells []cell) {
	program, err := os.Executable()
	check(err)
	args := append([]string{"-row", input, "-row-table", strconv.Itoa(table)}, os.Args[1:]...)
	child := exec.CommandContext(context.Background(), program, args...)
	child.Stderr = os.Stderr
	output, err := child.Output()
	check(err)
	check(json.Unmarshal(output, &cells))
	return cells
}

// measure races each of the table's calls on the input.
func (t table) measure(input string) (cells []cell) {
	place := slices.IndexFunc(inputs.All, func(in inputs.Input) bool { return in.Name == input })
	if place < 0 {
		log.Fatalf("there is no input named %q", input)
	}
	s := load(inputs.All[place])
	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	for _, c := range t.calls {
		cells = append(cells, race(c.contenders(s)))
	}
	return cells
}

// race compares the first contender with the best of the others.
func race(contenders []lab.Contender) cell {
	runtime.GC()
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: *length})
	check(err)
	for _, r := range results {
		if r.Status != lab.OK {
			log.Fatalf("%s: %s", r.Codec, r.Error)
		}
	}
	yard, best := results[0], ""
	c := cell{Speedup: math.Inf(1)}
	for _, peer := range results[1:] {
		ratio := yard.SpeedupOver(peer.Timing).Median
		if ratio < c.Speedup {
			c.Speedup, best = ratio, peer.Codec
		}
	}
	if *details {
		c.Detail = fmt.Sprintf(" (%.0f, %.0f; %s)", yard.NsPerOp, yard.AllocsPerOp, best)
	}
	return c
}
