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

// A counting timer takes a second of CPU time for each run, and records the process of each turn.
type counting struct {
	process   int
	processes []int
	renewal   error
}

func (c *counting) Time(_ string, runs int) (Cost, error) {
	c.processes = append(c.processes, c.process)
	return Cost{CPU: time.Duration(runs) * time.Second}, nil
}

func (*counting) Waits(string) (bool, error) { return false, nil }

func (c *counting) Renew() error {
	c.process++
	return c.renewal
}

// A paced timer also takes some real time, so that a race has no more rounds than it needs.
type paced struct{ counting }

func (p *paced) Time(task string, runs int) (Cost, error) {
	time.Sleep(time.Millisecond)
	return p.counting.Time(task, runs)
}

func TestAContenderThatIsLeftOutKeepsItsEarlyRounds(t *testing.T) {
	stays, leaves := new(paced), new(paced)
	heats, turnsThen := 0, 0
	contenders := []Contender{{Codec: "stays", subject: stays}, {Codec: "leaves", subject: leaves}}
	got, err := race(t.Context(), contenders, RaceOptions{Time: 2 * time.Second, Baseline: "stays"}, func(soFar []Result) []bool {
		if heats == 0 {
			heats, turnsThen = len(soFar[1].Rounds), len(stays.processes)
		}
		return []bool{true, false}
	})
	if err != nil {
		t.Fatal(err)
	}
	finals := len(stays.processes) - turnsThen
	if heats < fewestHeats || len(got[1].Rounds) != heats || len(got[0].Rounds) != heats+finals || got[1].Speedup.Median != 1 {
		t.Errorf("after %d heats and %d turns of the final: %d and %d rounds", heats, finals, len(got[0].Rounds), len(got[1].Rounds))
	}
}

func TestASubjectIsRenewedOnceForAllItsTasks(t *testing.T) {
	shared, retired, broken := new(counting), new(counting), &counting{renewal: errors.New("crashed")}
	var runners []*runner
	for _, subject := range []*counting{shared, shared, retired, broken} {
		runners = append(runners, &runner{Contender: Contender{subject: subject}, retired: subject == retired})
	}
	var r renewer
	for round := range roundsInAProcess + 2 {
		r.renewIfDue(runners, round)
	}
	if shared.process != 1 || retired.process != 0 || runners[0].err != nil || runners[3].err == nil {
		t.Errorf("%d and %d renewals, with the errors %v and %v", shared.process, retired.process, runners[0].err, runners[3].err)
	}
}

func TestAYardstickCancelsDriftWithinARound(t *testing.T) {
	fast := &Timing{Rounds: []float64{20, 10, 20}, Yardsticks: []float64{2, 1, 2}}
	slow := &Timing{Rounds: []float64{30, 60, 30}, Yardsticks: []float64{1, 2, 1}}
	if got := fast.SpeedupOver(slow); got != (Estimate{3, 3, 3}) {
		t.Errorf("got %+v", got)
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

func TestATimeInYardsticksSpansTheStretchesOfItsRace(t *testing.T) {
	// Every third round is disturbed, and in the last sixth of the race all are slower.
	timing := &Timing{
		Rounds:     append(slices.Repeat([]float64{20, 90, 20}, 50), slices.Repeat([]float64{30}, 30)...),
		Yardsticks: slices.Repeat([]float64{10}, 180),
	}
	if got := timing.InYardsticks(); got != (Estimate{Median: 2, Low: 2, High: 3}) {
		t.Errorf("got %+v", got)
	}
}

func TestAShortRaceAllowsForTheProcessesThatItDidNotSee(t *testing.T) {
	for rounds, want := range map[int]Estimate{
		35: {Median: 21, Low: 20, High: 22.05},
		36: {Median: 21, Low: 21, High: 21},
	} {
		timing := &Timing{Rounds: slices.Repeat([]float64{21}, rounds), Yardsticks: slices.Repeat([]float64{1}, rounds)}
		if got := timing.InYardsticks(); got != want {
			t.Errorf("%d rounds: got %+v", rounds, got)
		}
	}
}
