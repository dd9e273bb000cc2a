// Command wirespeed compares compat/proto with protobuf-go, vtprotobuf and hyperpb. Run it with `make bench-proto`.
//
// Each library marshals into new memory, and unmarshals into a new message.
package main

import (
	"cmp"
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
	"time"

	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/messages"
)

var (
	length  = flag.Duration("time", time.Second, "how long to measure each race")
	only    = flag.String("only", "", "measure only the races whose set/direction matches, such as Order/decode")
	against = flag.String("against", "", "race only the peers whose names match")
	alone   = flag.Bool("alone", false, "measure only yard, for a profile")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

// The columns are the peers of each direction, in the order in which they race after yard.
const encodePeers, decodePeers = 2, 4

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *profile != "" {
		file, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	fmt.Print("Times as fast as each peer. The mean is over the sets above it.\n\n",
		"| Set | Encode: protobuf-go | vtprotobuf | Decode: protobuf-go | vtprotobuf | hyperpb | hyperpb, reusing memory | yard's ns (allocations, bytes) |\n",
		"|---|--:|--:|--:|--:|--:|--:|--:|\n")
	var rows [][]float64
	for _, set := range slices.Concat(messages.All, oddSets) {
		if !set.InMean && len(rows) > 0 {
			printRow("**Geometric mean**", geometricMeans(rows), "")
			rows = nil
		}
		if ratios := measure(set); set.InMean && ratios != nil {
			rows = append(rows, ratios)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// measure prints a set's row and returns its ratios, or nil if it is not selected.
func measure(set messages.Set) []float64 {
	selected := regexp.MustCompile(*only).MatchString
	encodes, decodes := selected(set.Name+"/encode"), selected(set.Name+"/decode")
	if !encodes && !decodes {
		return nil
	}
	all, err := set.Load(os.Getenv("YARD_TEST_DATA"))
	check(err)
	ratios, detail := slices.Repeat([]float64{math.NaN()}, encodePeers+decodePeers), ""
	if encodes {
		detail += race(encoders(all), ratios[:encodePeers])
	}
	if decodes {
		detail += " " + race(decoders(all), ratios[encodePeers:])
	}
	printRow(set.Name, ratios, detail)
	return ratios
}

// race stores the first contender's speedup over each of the others, and describes its own cost. A contender with
// no Run takes no part. They race in pairs, since a third that makes much garbage would leave its collection to both.
func race(contenders []lab.Contender, ratios []float64) string {
	var own *lab.Timing
	if *alone {
		own = timings(contenders[0])[0]
	}
	for i, peer := range contenders[1:] {
		if peer.Run != nil && !*alone && regexp.MustCompile(*against).MatchString(peer.Codec) {
			pair := timings(contenders[0], peer)
			own, ratios[i] = cmp.Or(own, pair[0]), pair[0].SpeedupOver(pair[1]).Median
		}
	}
	if own == nil {
		return ""
	}
	return fmt.Sprintf("%.0f (%.0f, %.0f)", own.NsPerOp, own.AllocsPerOp, own.BytesPerOp)
}

func timings(contenders ...lab.Contender) (all []*lab.Timing) {
	runtime.GC()
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: *length})
	check(err)
	for _, r := range results {
		if r.Status != lab.OK {
			log.Fatalf("%s: %s", r.Codec, r.Error)
		}
		all = append(all, r.Timing)
	}
	return all
}

func geometricMeans(rows [][]float64) []float64 {
	means := slices.Repeat([]float64{1}, len(rows[0]))
	for _, row := range rows {
		for i, ratio := range row {
			means[i] *= math.Pow(ratio, 1/float64(len(rows)))
		}
	}
	return means
}

func printRow(name string, ratios []float64, detail string) {
	fmt.Printf("| %s |", name)
	for _, ratio := range ratios {
		if math.IsNaN(ratio) {
			fmt.Print(" |")
		} else {
			fmt.Printf(" %.2fx |", ratio)
		}
	}
	fmt.Printf(" %s |\n", detail)
}
