// Command speed prints the tables of docs/performance.md that compare yard's typed
// codecs with their peers. Run it with `make bench`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/pb"
	"github.com/marshalyard/yard/peers/shapes"
)

var (
	length  = flag.Duration("time", time.Second, "how long to measure each cell")
	data    = flag.String("data", os.Getenv("YARD_TEST_DATA"), "the folder of public test files")
	only    = flag.String("only", "", "measure only the cells whose format/set/direction matches")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	fmt.Print("Times as fast as the peer (and yard's ns, allocations).\n\n| Set | Format | Against | Encode | Decode |\n|---|---|---|--:|--:|\n")
	orders, err := shapes.Orders(2000)
	check(err)
	measure[shapes.Order, pb.Order]("Order", orders)
	if *data != "" {
		repos, err := shapes.Repos(filepath.Join(*data, "corpus/github_repos.json"))
		check(err)
		measure[shapes.Repo, pb.Repo]("Repo", repos)
	}
	measure[shapes.Record, pb.Record]("Record", shapes.Records(1000))
	if *data != "" && selected("dom") {
		transcoding(*data)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func selected(name string) bool { return regexp.MustCompile(*only).MatchString(name) }

// race returns yard's result, which is the first, and its speedup over the best of the others.
func race(contenders []lab.Contender) (*lab.Timing, float64) {
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: *length})
	check(err)
	speedup := math.Inf(1)
	for i, r := range results {
		if r.Status != lab.OK {
			log.Fatalf("%s: %s", r.Codec, r.Error)
		}
		if i > 0 {
			speedup = min(speedup, results[0].SpeedupOver(r.Timing).Median)
		}
	}
	return results[0].Timing, speedup
}

// report measures the match and lets go of its messages. The live heap then stays
// small, so that every turn has many collections, and none decides a round by itself.
func (m *match) report() {
	runtime.GC()
	name := m.format + "/" + m.set
	if encode, decode := cell(name+"/encode", m.encode), cell(name+"/decode", m.decode); encode+decode != "" {
		fmt.Printf("| %s | %s | %s | %s | %s |\n", m.set, m.format, m.peer, encode, decode)
	}
	m.encode, m.decode = nil, nil
}

func cell(name string, contenders []lab.Contender) string {
	if !selected(name) {
		return ""
	}
	yard, speedup := race(contenders)
	return fmt.Sprintf("%.2fx (%.0f, %.0f)", speedup, yard.NsPerOp, yard.AllocsPerOp)
}
