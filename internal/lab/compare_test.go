package lab

import (
	"errors"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestALossyCodecHasNoRankAndASleeperIsTimedByTheWall(t *testing.T) {
	lossy := &adapterutil.Codec{
		ID: "lossy", MediaType: mediatype.JSON, UnmarshalFunc: func([]byte, any) error { return nil },
		AppendFunc: func(dst []byte, _ any) ([]byte, error) { return append(dst, "{}"...), nil },
	}
	busy := altered("busy", func(r *reading) {
		for range 100 {
			sink, _ = stdjson.Codec().Marshal(r)
		}
	})
	asleep := altered("asleep", func(*reading) { time.Sleep(10 * time.Millisecond) })
	c, err := Compare(t.Context(), []codec.Codec{lossy, busy, asleep, cbor.Default(), cbor.Default()}, readings,
		CompareOptions{MeasureOptions: MeasureOptions{Time: time.Millisecond}})
	if err != nil {
		t.Fatal(err)
	}
	if c.Standing("lossy").Rank != 0 || c.Result("lossy", Decode).Fidelity != Lossy || c.SameFormat == "lossy" {
		t.Errorf("%s is recommended of %+v", c.SameFormat, c.Standings)
	}
	if r := c.Result("asleep", Decode); !r.Waits || r.NsPerOp < float64(10*time.Millisecond) || c.Result("busy", Decode).Waits {
		t.Errorf("waiting is not told from working: %+v", r.Timing)
	}
	if c.Standing("yard/cbor #2").Rank == 0 {
		t.Errorf("the second codec of a name has no standing among %+v", c.Standings)
	}
}

func TestFreshAndReusedBuffersAreBothMeasuredAndLabelled(t *testing.T) {
	wasteful := altered("wasteful", func(*reading) {})
	wasteful.AppendFunc = func(dst []byte, v any) ([]byte, error) {
		data, err := stdjson.Codec().Marshal(v)
		return append(dst, data...), err
	}
	values := [][]int{{1, 2, 3}}
	c, err := Compare(t.Context(), []codec.Codec{cbor.Default(), wasteful}, values,
		CompareOptions{Untyped: true, MeasureOptions: MeasureOptions{Time: time.Millisecond, Goroutines: []int{4, 1}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		codec, task string
		allocates   bool
	}{{"yard/cbor", Encode, true}, {"yard/cbor", EncodeReuse, false}, {"wasteful", EncodeReuse, true}} {
		if r := c.Result(want.codec, want.task); (r.BytesPerOp >= 3) != want.allocates {
			t.Errorf("%+v: got %+v", want, r.Timing)
		}
	}
	if len(c.Results) != 10+7+7 || c.Result("yard/cbor", Decode).Wire != 4 || c.Result("encoding/json", WritePool).Gzip <= 7 {
		t.Errorf("got %+v", c.Results)
	}
	for i, l := range c.Loads {
		if l.Goroutines != []int{1, 4}[i%2] || l.Operations < 3 || l.Latency.P50 <= 0 || l.Latency.P99 < l.Latency.P50 || l.HeapInUse == 0 {
			t.Errorf("got %+v", l)
		}
	}
	if len(c.Loads) != 6 || c.Control == nil {
		t.Errorf("%d loads, control %v", len(c.Loads), c.Control)
	}
}

// A scripted subject takes the times that it is given, in microseconds.
type scripted struct {
	encode, decode, size int
	collects             bool
	stalls               int // On a busy machine, a turn takes this many times as long as its CPU time.
	turns                int
	err                  error
}

func (s *scripted) Prepare() (Work, error) {
	return Work{Tasks: []string{Encode, Decode}, Messages: 1, Bytes: s.size, Size: Size{Wire: s.size}}, nil
}

func (s *scripted) Time(task string, runs int) (Cost, error) {
	took := time.Duration(runs*map[string]int{Encode: s.encode, Decode: s.decode}[task]) * time.Microsecond
	cost := Cost{Wall: took * time.Duration(max(s.stalls, 1)), CPU: took, Yardstick: 50 * time.Microsecond}
	if s.turns++; s.collects && s.turns%5 == 0 {
		cost = Cost{Wall: 6 * took, CPU: 6 * took, GC: 5 * took}
	}
	return cost, s.err
}

func (s *scripted) Waits(string) (bool, error) { return false, nil }

func (s *scripted) Renew() error { return nil }

func (s *scripted) Stress(goroutines int, _ time.Duration) (Burst, error) {
	return Burst{Elapsed: time.Second, Latencies: map[time.Duration]int64{100: int64(100 * min(goroutines, 4))}, Collections: 1, Pauses: []time.Duration{7}, PauseTotal: 7}, nil
}

func measureScripts(t *testing.T, control Subject, options MeasureOptions) *Comparison {
	t.Helper()
	entry := func(name string, match Match, s *scripted) Entry {
		return Entry{Check: Result{Codec: name, Status: OK, Fidelity: Exact, BytesMatch: match}, Subject: s}
	}
	options.Time = 20 * time.Millisecond
	c, err := Measure(t.Context(), []Entry{
		entry("base", SameBytes, &scripted{encode: 100, decode: 100, size: 100}),
		entry("writer", SameMeaning, &scripted{encode: 10, decode: 80, size: 100}),
		entry("reader", SameBytes, &scripted{encode: 95, decode: 20, size: 100}),
		entry("unlike", OtherBytes, &scripted{encode: 10, decode: 78, size: 100}),
		entry("small", "", &scripted{encode: 200, decode: 200, size: 40}),
		entry("littering", "", &scripted{encode: 40, decode: 40, size: 100, collects: true}),
		entry("crashes", "", &scripted{encode: 1, decode: 1, err: errors.New("crashed")}),
	}, control, options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheMixAndTheGoalDecideTheAnswer(t *testing.T) {
	for ranking, want := range map[Ranking][2]string{
		{}:                {"writer", "writer"}, // "unlike" is no drop-in, and only ties
		{Mix: Mix{1, 9}}:  {"reader", "reader"},
		{Goal: LeastSize}: {"writer", "small"},
	} {
		if c := measureScripts(t, nil, MeasureOptions{Ranking: ranking}); [2]string{c.SameFormat, c.AnyFormat} != want {
			t.Errorf("%+v: got %s and %s of %+v", ranking, c.SameFormat, c.AnyFormat, c.Standings)
		}
	}
}

func TestCollectionsCountEvenIfMostTurnsHaveNone(t *testing.T) {
	c := measureScripts(t, nil, MeasureOptions{})
	if ns := c.Standing("littering").NsPerOp; ns < 60_000 || ns > 100_000 {
		t.Errorf("got %v ns for 40 us of work and 40 us of collection", ns)
	}
	if r := c.Result("crashes", Decode); r.Status != Failed || r.Error != "crashed" || c.Standing("crashes").Codec != "" {
		t.Errorf("got %+v", r)
	}
}

func TestAControlThatDisagreesMeansNoiseOrNoVerdict(t *testing.T) {
	for micros, want := range map[int]struct{ noisy, void bool }{102: {}, 120: {noisy: true}, 625: {true, true}, 19: {true, true}} {
		c := measureScripts(t, &scripted{encode: micros, decode: micros}, MeasureOptions{})
		if c.Noisy() != want.noisy || c.Void != want.void || (c.SameFormat+c.AnyFormat == "") != want.void {
			t.Errorf("control %+v gives %q and %q", c.Control, c.SameFormat, c.AnyFormat)
		}
	}
}

func TestWaitingForABusyCoreIsNotChargedToTheCodec(t *testing.T) {
	c := measureScripts(t, &scripted{encode: 100, decode: 100, stalls: 6}, MeasureOptions{})
	if *c.Control != (Estimate{1, 1, 1}) {
		t.Errorf("control %+v", c.Control)
	}
	if got := c.Result("base", Encode).steadied()[0]; got != 2 {
		t.Errorf("100 us is %v yardsticks of 50 us", got)
	}
}

func TestLoadsShowWhereThroughputStopsRising(t *testing.T) {
	loads := measureScripts(t, nil, MeasureOptions{Goroutines: []int{1, 4, 16}}).Loads[:3]
	if loads[0].Saturated || !loads[1].Saturated || loads[2].Saturated || loads[1].OpsPerSecond != 400 || loads[1].PauseTotal != 21 || loads[1].Pause.Max != 7 {
		t.Errorf("got %+v", loads)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []MeasureOptions{{Goroutines: []int{0}}, {Ranking: Ranking{Goal: "speed"}}, {Ranking: Ranking{Mix: Mix{-1, 2}}}} {
		if _, err := Compare(t.Context(), nil, tame, CompareOptions{MeasureOptions: options}); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func TestTheReferenceIsTheBaselineWhereverItIsListed(t *testing.T) {
	for _, codecs := range [][]codec.Codec{{stdjson.Codec(), cbor.Default()}, {cbor.Default(), stdjson.Codec()}} {
		c, err := Compare(t.Context(), codecs, tame, CompareOptions{MeasureOptions: MeasureOptions{Time: time.Millisecond}})
		if err != nil || c.Baseline != "encoding/json" || len(c.Standings) != 2 || c.Standing("yard/cbor").Rank == 0 {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestAFewRoundsVoidARaceOnlyIfAllAreFarOff(t *testing.T) {
	off, farOff := Estimate{Median: 1.5, Low: 1.3, High: 2}, Estimate{Median: 0.16, Low: 0.1, High: 0.2}
	if voids(off, minRounds) || !voids(off, FewestRounds) || !voids(farOff, minRounds) || voids(Estimate{Median: 1.5, Low: 1, High: 2}, 50) {
		t.Error("a control is misjudged")
	}
}
