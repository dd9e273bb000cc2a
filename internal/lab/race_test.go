package lab

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

var sink []byte

func TestRaceReportsEachContenderAndSurvivesFailures(t *testing.T) {
	procs, last := runtime.GOMAXPROCS(0), 0.0
	results, err := Race(t.Context(), []Contender{
		{Codec: "base", Ops: 2, Bytes: 100, Run: func() error { return nil }},
		{Codec: "allocates", Ops: 2, Run: func() error {
			for range 6 {
				sink = make([]byte, 64)
			}
			return nil
		}},
		{Codec: "panics", Run: func() error { panic("boom") }},
		{Codec: "fails late", Run: func() error {
			if last > 0 {
				return errors.New("worn out")
			}
			return nil
		}},
	}, RaceOptions{Time: time.Millisecond, Baseline: "base", Progress: func(done float64) { last = done }})
	if err != nil || runtime.GOMAXPROCS(0) != procs || last != 1 {
		t.Fatalf("%v; GOMAXPROCS is %d; progress ended at %v", err, runtime.GOMAXPROCS(0), last)
	}
	base, allocates := results[0], results[1]
	if base.Status != OK || *base.Speedup != (Estimate{1, 1, 1}) || len(base.Rounds) < minRounds || base.MBPerSecond != 50/base.NsPerOp*1e3 {
		t.Errorf("baseline: %+v", base.Timing)
	}
	if allocates.AllocsPerOp < 3 || allocates.AllocsPerOp > 3.1 || allocates.BytesPerOp < 192 || len(allocates.Rounds) != len(base.Rounds) {
		t.Errorf("allocating: %+v", allocates.Timing)
	}
	for i, want := range map[int]string{2: "panic: boom", 3: "worn out"} {
		if r := results[i]; r.Status != Failed || r.Error != want || r.Timing != nil {
			t.Errorf("%+v", r)
		}
	}
}

func TestRoundsAreInterleaved(t *testing.T) {
	var turns []string
	current := ""
	enter := func(name string) Contender {
		return Contender{Codec: name, Run: func() error { current = name; return nil }}
	}
	_, err := Race(t.Context(), []Contender{enter("a"), enter("b"), enter("c")},
		RaceOptions{Time: time.Millisecond, Progress: func(float64) { turns = append(turns, current) }})
	if err != nil || len(turns) < 3*minRounds {
		t.Fatalf("%v; turns %v", err, turns)
	}
	for round := range slices.Chunk(turns, 3) {
		if strings.Join(slices.Sorted(slices.Values(round)), "") != "abc" {
			t.Errorf("turns %v", turns)
		}
	}
}

func TestRaceStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Race(ctx, []Contender{{Run: func() error { return nil }}}, RaceOptions{Time: time.Hour, Progress: func(float64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestSpeedupCancelsDriftAndIgnoresAnOutlier(t *testing.T) {
	fast := &Timing{Rounds: []float64{10, 20, 10, 20, 10, 20, 10, 20, 10, 20, 90}}
	slow := &Timing{Rounds: []float64{30, 60, 30, 60, 30, 60, 30, 60, 30, 60, 30}}
	if got := fast.SpeedupOver(slow); got != (Estimate{3, 3, 3}) {
		t.Errorf("got %+v", got)
	}
	few := (&Timing{Rounds: []float64{10, 20, 40}}).SpeedupOver(&Timing{Rounds: []float64{40, 40, 40}})
	if few != (Estimate{Median: 2, Low: 1, High: 4}) {
		t.Errorf("from three rounds: %+v", few)
	}
}

func TestAContenderThatIsLeftOutKeepsItsEarlyRounds(t *testing.T) {
	const length = time.Second
	heats, finals := 0, 0
	turn := func(runs int) (Cost, error) {
		time.Sleep(time.Millisecond)
		if heats > 0 {
			finals++
		}
		return Cost{CPU: time.Duration(runs) * time.Second}, nil
	}
	never := func() (bool, error) { return false, nil }
	contenders := []Contender{{Codec: "stays", turn: turn, waits: never}, {Codec: "leaves", turn: turn, waits: never}}
	got, err := race(t.Context(), contenders, RaceOptions{Time: length, Baseline: "stays"}, func(soFar []Result) []bool {
		heats = len(soFar[1].Rounds)
		return []bool{true, false}
	})
	if err != nil {
		t.Fatal(err)
	}
	stays, leaves := len(got[0].Rounds), len(got[1].Rounds)
	if heats < fewestHeats || leaves != heats || stays != heats+finals || got[1].Speedup.Median != 1 {
		t.Errorf("after %d heats and %d turns of the final: %d and %d rounds", heats, finals, stays, leaves)
	}
}

func TestTheYardstickIsTheWorkThatStoredReportsHold(t *testing.T) {
	if sum := toyTrip(nil); YardstickVersion != 1 || toyPasses != 160 || sum != 14584754969039680206 {
		t.Errorf("the checksum is %d: other work needs a new version", sum)
	}
	if allocs := testing.AllocsPerRun(3, func() { timeYardstick() }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
