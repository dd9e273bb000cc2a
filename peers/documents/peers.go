package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A goal compares yard at a task with the best of some peers.
type goal struct {
	title string
	task  docbench.Task
	yard  string
	peers []string
}

var goals = []goal{
	{"Read all, against the better of fastjson and simdjson-go", docbench.ReadAll, docbench.Yard, []string{docbench.Fastjson, docbench.Simdjson}},
	{"Edit, against fastjson", docbench.Edit, docbench.Yard, []string{docbench.Fastjson}},
	{"Edit, against gjson to a map to `json.Marshal`", docbench.Edit, docbench.Yard, []string{docbench.GjsonMap}},
	{"Validate, against goccy", docbench.Validate, docbench.Yard, []string{docbench.Goccy}},
}

var pickGoals = []goal{
	{"Trusted, against the better of gjson and sonic", docbench.ReadFew, docbench.TrustedPicker, []string{docbench.GjsonEdit, docbench.Sonic}},
	{"Checked, against the better of fastjson and gjson with `Valid`", docbench.ReadFew, docbench.Picker, []string{docbench.Fastjson, docbench.GjsonValid}},
}

func againstPeers(ctx context.Context, files []file, length time.Duration) error {
	fmt.Printf("yard/dom with the %s kernel: times as fast as the peer (and yard's MB/s).\n\n", simd.Active())
	return printGoals(ctx, goals, files, length, true)
}

func picking(ctx context.Context, files []file, length time.Duration) error {
	fmt.Printf("Three paths by a dom.Picker with the %s kernel: times as fast as the peer (and yard's MB/s).\n\n", simd.Active())
	return printGoals(ctx, pickGoals, files, length, false)
}

func printGoals(ctx context.Context, goals []goal, files []file, length time.Duration, withArena bool) error {
	header := []string{"File"}
	for _, g := range goals {
		header = append(header, g.title)
	}
	header = append(header, "Allocations")
	if withArena {
		header = append(header, "Arena / input")
	}
	printHeader(header...)

	logs := make([]float64, len(goals))
	for _, f := range files {
		row, allocs := []string{f.name}, 0.0
		for i, g := range goals {
			yard, speedup, err := g.measure(ctx, f, length)
			if err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			logs[i] += math.Log(speedup)
			allocs = max(allocs, yard.AllocsPerOp)
			row = append(row, fmt.Sprintf("%.1fx (%.0f)", speedup, yard.MBPerSecond))
		}
		if !withArena {
			printRow(append(row, fmt.Sprint(allocs))...)
			continue
		}
		used, err := arenaShare(f.messages)
		if err != nil {
			return err
		}
		printRow(append(row, fmt.Sprint(allocs), fmt.Sprintf("%.2f", used))...)
	}
	row := []string{"**Geometric mean**"}
	for _, sum := range logs {
		row = append(row, fmt.Sprintf("**%.2fx**", math.Exp(sum/float64(len(files)))))
	}
	printRow(append(row, make([]string, len(header)-len(row))...)...)
	return nil
}

func (g goal) measure(ctx context.Context, f file, length time.Duration) (yard *lab.Timing, speedup float64, err error) {
	results, err := docbench.Run(ctx, f.messages, docbench.Options{
		Codecs: append([]string{g.yard}, g.peers...), Tasks: []docbench.Task{g.task}, Time: length,
	})
	if err != nil {
		return nil, 0, err
	}
	if i := slices.IndexFunc(results, func(r lab.Result) bool { return r.Status == lab.Failed }); i >= 0 {
		return nil, 0, fmt.Errorf("%s failed: %s", results[i].Codec, results[i].Error)
	}
	yard, speedup = results[0].Timing, math.Inf(1)
	if yard == nil {
		return nil, 0, fmt.Errorf("%s: %s", g.task, results[0].Error)
	}
	for _, peer := range results[1:] {
		if peer.Timing != nil && slices.Contains(g.peers, peer.Codec) {
			speedup = min(speedup, yard.SpeedupOver(peer.Timing).Median)
		}
	}
	return yard, speedup, nil
}

// arenaShare returns the bytes that the arena hands out for each byte of input.
func arenaShare(messages [][]byte) (float64, error) {
	a, size := arena.New(), 0
	for _, m := range messages {
		if _, err := dom.ParseJSON(a, m); err != nil {
			return 0, err
		}
		size += len(m)
	}
	return float64(a.Stats().Used) / float64(size), nil
}
