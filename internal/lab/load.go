package lab

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// A Burst is the outcome of a short period of work on many goroutines. An operation encodes a message
// into new memory and decodes it.
type Burst struct {
	Elapsed     time.Duration
	Latencies   map[time.Duration]int64 // Latencies holds the number of operations for each latency.
	Collections int
	PauseTotal  time.Duration   // PauseTotal is the sum of the collections' pauses.
	Pauses      []time.Duration // Pauses holds the pause of each of the last 256 collections.
	HeapInUse   uint64          // HeapInUse counts the bytes in use when the burst ended.
}

// A Load is how a codec did on a number of goroutines, with every core in use.
type Load struct {
	Codec        string  `json:"codec"`
	Goroutines   int     `json:"goroutines"`
	Error        string  `json:"error,omitempty"`
	Operations   int64   `json:"operations"`
	Seconds      float64 `json:"seconds"`
	OpsPerSecond float64 `json:"ops_per_s"` // This is the median of the bursts.
	// Saturated marks the count past which more goroutines added less than a tenth.
	Saturated   bool          `json:"saturated,omitempty"`
	Latency     Percentiles   `json:"latency_ns"`
	Collections int           `json:"collections"`
	Pause       Percentiles   `json:"pause_ns"` // Pause describes single collections.
	PauseTotal  time.Duration `json:"pause_total_ns"`
	HeapInUse   uint64        `json:"heap_in_use_bytes"` // This is the most in use at the end of any burst.
}

// Percentiles describe a distribution of times, to two significant digits.
type Percentiles struct {
	P50 time.Duration `json:"p50"`
	P95 time.Duration `json:"p95"`
	P99 time.Duration `json:"p99"`
	Max time.Duration `json:"max"`
}

// A Histogram collects times, in memory that does not grow.
type Histogram struct{ counts *hdrhistogram.Histogram }

const longestLatency = time.Hour

// NewHistogram returns an empty histogram, for one goroutine at a time.
func NewHistogram() Histogram { return Histogram{hdrhistogram.New(1, int64(longestLatency), 2)} }

// Add records the length n times. A length that is negative or over an hour is clamped.
func (h Histogram) Add(length time.Duration, n int64) {
	_ = h.counts.RecordValues(int64(min(max(length, 0), longestLatency)), n) // It fails only outside that range.
}

// Percentiles returns zeros if nothing was added.
func (h Histogram) Percentiles() Percentiles {
	at := func(p float64) time.Duration { return time.Duration(h.counts.ValueAtPercentile(p)) }
	return Percentiles{at(50), at(95), at(99), at(100)}
}

// Stress implements Subject. It uses every core, and restores GOMAXPROCS afterwards.
func (s *LocalSubject) Stress(goroutines int, length time.Duration) (Burst, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	runtime.SetDefaultGOMAXPROCS()
	histograms, errs := make([]Histogram, goroutines), make([]error, goroutines)
	for i := range histograms {
		histograms[i] = NewHistogram()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var running sync.WaitGroup
	start := time.Now()
	for g := range goroutines {
		running.Go(func() {
			errs[g] = Safely(func() error { return s.roundTrips(g*len(s.values)/goroutines, start, length, histograms[g]) })
		})
	}
	running.Wait()
	b := Burst{Elapsed: time.Since(start), Latencies: map[time.Duration]int64{}}
	runtime.ReadMemStats(&after)

	b.Collections = int(after.NumGC - before.NumGC)
	b.PauseTotal = time.Duration(after.PauseTotalNs - before.PauseTotalNs)
	b.HeapInUse = after.HeapInuse
	// PauseNs is a circular buffer, which this reads from the latest pause backwards.
	for i := range min(b.Collections, len(after.PauseNs)) {
		b.Pauses = append(b.Pauses, time.Duration(after.PauseNs[(int(after.NumGC)-1-i)%len(after.PauseNs)]))
	}
	for _, h := range histograms {
		for _, bar := range h.counts.Distribution() {
			if bar.Count > 0 {
				b.Latencies[time.Duration(bar.To)] += bar.Count
			}
		}
	}
	// Goroutines tend to fail alike, so only the first of each run of errors is kept.
	errs = slices.CompactFunc(errs, func(x, y error) bool { return (x == nil) == (y == nil) })
	return b, errors.Join(errs...)
}

// roundTrips encodes and decodes messages, from the one at index first, until length has passed
// since start or a call fails. It adds each latency to h.
func (s *LocalSubject) roundTrips(first int, start time.Time, length time.Duration, h Histogram) error {
	decode := s.decoder()
	for i, last := first, time.Since(start); ; i++ {
		data, err := s.codec.Marshal(s.values[i%len(s.values)])
		if err == nil {
			err = decode(data)
		}
		now := time.Since(start)
		h.Add(now-last, 1)
		if err != nil || now >= length {
			return err
		}
		last = now
	}
}

const (
	loadRounds    = 3
	shortestBurst = 10 * time.Millisecond
	minGain       = 1.1
)

// stress measures each entry on each number of goroutines. As in a race, the bursts are interleaved.
// The loads are ordered by entry, and then by the number of goroutines.
func stress(ctx context.Context, entries []Entry, goroutines []int, total time.Duration, progress func(float64)) ([]Load, error) {
	goroutines = slices.Compact(slices.Sorted(slices.Values(goroutines)))
	loads := make([]Load, len(entries)*len(goroutines))
	bursts, steps := make([][]Burst, len(loads)), loadRounds*len(loads)
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		i := step % len(loads)
		e, l := entries[i/len(goroutines)], &loads[i]
		l.Codec, l.Goroutines = e.Check.Codec, goroutines[i%len(goroutines)]
		if l.Error != "" {
			continue
		}
		b, err := e.Subject.Stress(l.Goroutines, max(total/time.Duration(steps), shortestBurst))
		bursts[i] = append(bursts[i], b)
		if err != nil {
			l.Error = err.Error()
		}
		progress(float64(step+1) / float64(steps))
	}
	for i := range loads {
		if loads[i].Error == "" {
			loads[i].sum(bursts[i])
		}
	}
	for codec := range slices.Chunk(loads, max(len(goroutines), 1)) {
		markSaturation(codec)
	}
	return loads, nil
}

// sum fills in the load's figures from its bursts.
func (l *Load) sum(bursts []Burst) {
	latencies, pauses := NewHistogram(), NewHistogram()
	var rates []float64
	for _, b := range bursts {
		var operations int64
		for length, n := range b.Latencies {
			latencies.Add(length, n)
			operations += n
		}
		for _, pause := range b.Pauses {
			pauses.Add(pause, 1)
		}
		rates = append(rates, float64(operations)/b.Elapsed.Seconds())
		l.Operations += operations
		l.Seconds += b.Elapsed.Seconds()
		l.Collections += b.Collections
		l.PauseTotal += b.PauseTotal
		l.HeapInUse = max(l.HeapInUse, b.HeapInUse)
	}
	l.OpsPerSecond, l.Latency, l.Pause = estimate(rates).Median, latencies.Percentiles(), pauses.Percentiles()
}

// markSaturation marks the first of one codec's loads that no larger load beats by minGain.
// It never marks the last, since more goroutines were not tried.
func markSaturation(loads []Load) {
	for i := range len(loads) - 1 {
		faster := func(larger Load) bool { return larger.OpsPerSecond >= minGain*loads[i].OpsPerSecond }
		if loads[i].Error == "" && !slices.ContainsFunc(loads[i+1:], faster) {
			loads[i].Saturated = true
			return
		}
	}
}
