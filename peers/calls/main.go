// Command calls prints the tables of docs/performance.md that race yard against its
// peers on other projects' types, called as a service calls them. Run it with `make bench-codecs`.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/peers/inputs"
)

var (
	length     = flag.Duration("time", 2*time.Second, "how long to measure each cell")
	folder     = flag.String("data", os.Getenv("YARD_TEST_DATA"), "the folder of public test files")
	onlyInputs = flag.String("inputs", "", "measure only the inputs whose names match")
	onlyCalls  = flag.String("calls", "", "measure only the calls whose names match")
	details    = flag.Bool("details", false, "add yard's nanoseconds and allocations, and the best peer's name")
	profile    = flag.String("cpuprofile", "", "write a CPU profile of the last row to this file")

	row      = flag.String("row", "", "measure this input and print its cells as JSON; the command runs itself so")
	rowTable = flag.Int("row-table", 0, "the number of the table that -row is for")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *folder == "" {
		log.Fatal("set YARD_TEST_DATA to the folder of public test files; see docs/testing.md")
	}
	for number, t := range tables {
		t.calls = slices.DeleteFunc(t.calls, func(c call) bool { return !matches(*onlyCalls, c.name) })
		switch {
		case *row == "" && len(t.calls) > 0:
			t.print(number)
		case *row != "" && number == *rowTable:
			check(json.NewEncoder(os.Stdout).Encode(t.measure(*row)))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func matches(pattern, name string) bool { return regexp.MustCompile(pattern).MatchString(name) }

// print measures each call on each input, and prints the table that has the given number.
func (t table) print(number int) {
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
		cells := measureApart(number, in.Name)
		fmt.Printf("| %s |", in.Name)
		for i, c := range cells {
			logarithms[i] += math.Log(c.Speedup)
			fmt.Printf(" %.2f%s |", c.Speedup, c.Detail)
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
