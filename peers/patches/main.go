// Command patches races dom's Patch and MergePatch against evanphx/json-patch. Run it with
// `make bench-patches`.
//
// Each .ndjson file counts as one message a line, and any other as one document.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func main() {
	log.SetFlags(0)
	length := flag.Duration("time", 2*time.Second, "how long to measure each task on each file")
	kernel := flag.Int("kernel", int(simd.Active()), "yard's kernel: 0 for plain Go, 1 for AVX2, 2 for AVX-512")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: patches [flags] FILE...")
	}
	simd.Use(simd.Level(*kernel))
	fmt.Printf("yard/dom with the %s kernel, bytes to bytes: times as fast as evanphx/json-patch (and yard's MB/s).\n\n", simd.Active())
	fmt.Println("| File | Merge patch | JSON Patch |\n|---|--:|--:|")
	logs := make([]float64, len(tasks))
	for _, name := range flag.Args() {
		messages, err := read(name)
		if err != nil {
			log.Fatal(err)
		}
		row := "| " + filepath.Base(name)
		for i, t := range tasks {
			yard, peer, err := t.race(messages, *length)
			if err != nil {
				log.Fatalf("%s: %s: %v", name, t.name, err)
			}
			speedup := yard.SpeedupOver(peer).Median
			logs[i] += math.Log(speedup) / float64(flag.NArg())
			row += fmt.Sprintf(" | %.1fx (%.0f)", speedup, yard.MBPerSecond)
		}
		fmt.Println(row + " |")
	}
	fmt.Printf("| **Geometric mean** | **%.1fx** | **%.1fx** |\n", math.Exp(logs[0]), math.Exp(logs[1]))
}

// read returns a file's messages. It puts one that is not an object inside one, since a merge patch
// would replace it unread.
func read(name string) (messages [][]byte, err error) {
	_, err = input.Read([]string{name}, input.Options{Split: input.SplitNever}, func(m input.Message) error {
		v, err := dom.ParseJSON(nil, m.Data)
		if v.Kind() == dom.Object {
			messages = append(messages, slices.Clone(m.Data))
		} else {
			messages = append(messages, fmt.Appendf(nil, `{"items":%s}`, m.Data))
		}
		return err
	})
	return messages, err
}

// race checks that both libraries give the same data for each message, and then times them.
func (t task) race(messages [][]byte, length time.Duration) (yard, peer *lab.Timing, err error) {
	patches, size := make([][]byte, len(messages)), 0
	for i, message := range messages {
		patches[i], err = t.patchFor(message)
		if err == nil {
			err = t.check(message, patches[i])
		}
		if err != nil {
			return nil, nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		size += len(message)
	}
	contender := func(name string, apply applier) lab.Contender {
		return lab.Contender{Codec: name, Task: t.name, Ops: len(messages), Bytes: size, Run: func() error {
			for i, message := range messages {
				if _, err := apply(message, patches[i]); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	contenders := []lab.Contender{contender("yard", t.yard), contender("evanphx", t.peer)}
	results, err := lab.Race(context.Background(), contenders, lab.RaceOptions{Time: length})
	if err != nil {
		return nil, nil, err
	}
	for _, r := range results {
		if r.Timing == nil {
			return nil, nil, fmt.Errorf("%s failed: %s", r.Codec, r.Error)
		}
	}
	return results[0].Timing, results[1].Timing, nil
}
