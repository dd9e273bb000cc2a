package soak

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker/soak"
)

func TestALeakingCodecIsNoticed(t *testing.T) {
	for _, leak := range []int{0, 256} {
		var kept [][]byte
		load := soak.Load{Values: []any{new(strings.Repeat("garbage ", 100))}, Codec: &adapterutil.Codec{UnmarshalFunc: json.Unmarshal, AppendFunc: func(dst []byte, v any) ([]byte, error) {
			if leak > 0 {
				kept = append(kept, make([]byte, leak))
			}
			return json.Append(dst, v)
		}}}
		out := &report.Report{Options: report.Options{Rate: 50_000}, Results: []report.Result{{Result: lab.Result{Status: lab.OK}}}}
		var o Options
		o.Time, o.Progress = 1200*time.Millisecond, func(string, float64) {}
		err := hold(t.Context(), o, out, []reader{load.Read})
		if load.Stop(); err != nil || out.Results[0].Growing != (leak > 0) || len(out.Results[0].Readings) != settledReadings+1 {
			t.Errorf("a leak of %d: %+v, %v", leak, out.Results[0].Endurance, err)
		}
	}
}

func TestOnlyALastingRiseIsGrowth(t *testing.T) {
	const mebibyte = 1 << 20
	for name, c := range map[string]struct {
		at   func(i uint64) soak.Reading
		want []string
	}{
		"a cache that fills": {func(i uint64) soak.Reading { return soak.Reading{Heap: min(i, 7) * mebibyte} }, nil},
		"one step":           {func(i uint64) soak.Reading { return soak.Reading{Heap: i / 11 * 50 * mebibyte} }, nil},
		"noise":              {func(i uint64) soak.Reading { return soak.Reading{Heap: i % 2 * mebibyte} }, nil},
		"a heap":             {func(i uint64) soak.Reading { return soak.Reading{Heap: (i + i%2) * mebibyte} }, []string{"heap"}},
		"outside Go": {func(i uint64) soak.Reading {
			return soak.Reading{Resident: i * 10 * mebibyte, Goroutines: 5 * int(i)}
		}, []string{"resident memory", "goroutines"}},
	} {
		var r report.Result
		for i := range uint64(settledReadings + 1) {
			reading := c.at(i)
			reading.Seconds, reading.Settled = float64(i), true
			if record(&r, reading); r.Judged != (i >= 4) {
				t.Errorf("judged is %v after %d readings", r.Judged, i+1)
			}
		}
		if !slices.Equal(r.Grows, c.want) {
			t.Errorf("%s: got %v", name, r.Grows)
		}
	}
}
