package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// parsing returns a contender that only parses the messages, on one kernel.
func parsing(name string, level simd.Level, a *arena.Arena, messages [][]byte) lab.Contender {
	c := lab.Contender{Codec: name, Ops: len(messages)}
	for _, m := range messages {
		c.Bytes += len(m)
	}
	c.Run = func() error {
		defer simd.Use(level)()
		for _, m := range messages {
			a.Reset()
			if _, err := dom.ParseJSON(a, m); err != nil {
				return err
			}
		}
		return nil
	}
	return c
}

func race(ctx context.Context, contenders []lab.Contender, length time.Duration) ([]lab.Result, error) {
	results, err := lab.Race(ctx, contenders, lab.RaceOptions{Time: length, Baseline: contenders[0].Codec})
	for _, r := range results {
		if r.Status != lab.OK {
			return nil, fmt.Errorf("%s failed: %s", r.Codec, r.Error)
		}
	}
	return results, err
}

func acrossKernels(ctx context.Context, files []file, length time.Duration) error {
	fmt.Print("Parsing alone: times as fast as the plain Go kernel (and MB/s).\n\n")
	header := []string{"File"}
	for _, level := range simd.Available() {
		header = append(header, level.String())
	}
	printHeader(header...)
	for _, f := range files {
		var contenders []lab.Contender
		for _, level := range simd.Available() {
			contenders = append(contenders, parsing(level.String(), level, arena.New(), f.messages))
		}
		results, err := race(ctx, contenders, length)
		if err != nil {
			return err
		}
		row := []string{f.name}
		for _, r := range results {
			row = append(row, fmt.Sprintf("%.1fx (%.0f)", r.Speedup.Median, r.MBPerSecond))
		}
		printRow(row...)
	}
	return nil
}

func acrossSizes(ctx context.Context, _ []file, length time.Duration) error {
	fmt.Print("Parsing one array of generated orders.\n\n")
	printHeader("Input", "ms", "ns for each byte", "Arena handed out / input", "Arena held / input")
	var (
		contenders []lab.Contender
		arenas     []*arena.Arena
	)
	for _, megabytes := range []int{1, 10, 100} {
		data, err := json.Marshal(workload.Orders(megabytes*1e6/300, 1))
		if err != nil {
			return err
		}
		// End the array after the last whole order that fits.
		data = append(data[:bytes.LastIndex(data[:megabytes*1e6], []byte(`,{"id"`))], ']')
		arenas = append(arenas, arena.New())
		contenders = append(contenders, parsing(fmt.Sprint(megabytes, " MB"), simd.Active(), arenas[len(arenas)-1], [][]byte{data}))
	}
	results, err := race(ctx, contenders, length)
	for i, r := range results {
		size, stats := float64(contenders[i].Bytes), arenas[i].Stats()
		printRow(r.Codec, fmt.Sprintf("%.2f", r.NsPerOp/1e6), fmt.Sprintf("%.3f", r.NsPerOp/size),
			fmt.Sprintf("%.2f", float64(stats.Used)/size), fmt.Sprintf("%.2f", float64(stats.Capacity)/size))
	}
	return err
}
