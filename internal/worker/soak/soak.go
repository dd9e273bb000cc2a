// Package soak is the inside of a soak, in a measuring program: it holds a steady load
// on one codec, and reads the process's memory when it is asked.
package soak

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// Op is the extension's kind of request.
const Op worker.Op = "soak"

// A Request asks for a Reading. The first also starts the load.
type Request struct {
	Rate float64 // Rate is in round trips a second.
	// Settle collects the garbage first, so that the heap is what is really kept.
	Settle bool
}

// A Reading is a process's state at one time.
type Reading struct {
	Seconds    float64 `json:"seconds"`
	Operations uint64  `json:"operations"`
	Heap       uint64  `json:"heap_bytes"`
	Settled    bool    `json:"settled,omitempty"`
	Resident   uint64  `json:"resident_bytes"` // Resident is 0 where the system does not say.
	Goroutines int     `json:"goroutines"`
	// These leave out the collections that settling makes.
	Collections uint32        `json:"collections"`
	PauseTotal  time.Duration `json:"pause_total_ns"`
}

func init() {
	worker.Extensions[Op] = func(s worker.Session) (worker.Extension, error) {
		return worker.Extend((&Load{Codec: s.Codec, Values: s.Values}).Read), nil
	}
}

// A Load encodes each value into new memory and decodes it, round and round, until it is stopped.
type Load struct {
	Codec  codec.Codec
	Values []any

	start      time.Time
	working    sync.Mutex // working is held for each round trip.
	operations atomic.Uint64
	failure    atomic.Pointer[error]
	stopped    atomic.Bool
	// The collections before the start, and those that Read has forced.
	excluded Reading
}

// Stop ends the load.
func (l *Load) Stop() { l.stopped.Store(true) }

// Read returns the codec's error, if it has failed.
func (l *Load) Read(r Request) (Reading, error) {
	var stats runtime.MemStats
	if l.start.IsZero() {
		if err := l.mirror(); err != nil {
			return Reading{}, err
		}
		runtime.ReadMemStats(&stats)
		l.start, l.excluded = time.Now(), Reading{Collections: stats.NumGC, PauseTotal: time.Duration(stats.PauseTotalNs)}
		go func() { l.failure.Store(new(lab.Safely(func() error { return l.run(r.Rate) }))) }()
	}
	if r.Settle { // Without a collection, the load's newest garbage would count as kept.
		l.working.Lock()
		defer l.working.Unlock()
	}
	runtime.ReadMemStats(&stats)
	if r.Settle {
		before := stats
		runtime.GC()
		runtime.GC() // A sync.Pool keeps its contents through one collection.
		runtime.ReadMemStats(&stats)
		l.excluded.Collections += stats.NumGC - before.NumGC
		l.excluded.PauseTotal += time.Duration(stats.PauseTotalNs - before.PauseTotalNs)
	}
	if err := l.failure.Load(); err != nil && *err != nil {
		return Reading{}, *err
	}
	return Reading{
		Seconds: time.Since(l.start).Seconds(), Operations: l.operations.Load(), Heap: stats.HeapAlloc, Settled: r.Settle,
		Resident: resident(), Goroutines: runtime.NumGoroutine(),
		Collections: stats.NumGC - l.excluded.Collections, PauseTotal: time.Duration(stats.PauseTotalNs) - l.excluded.PauseTotal,
	}, nil
}

func (l *Load) mirror() (err error) {
	m, ok := l.Codec.(lab.Mirrored)
	for i := 0; i < len(l.Values) && ok && err == nil; i++ {
		l.Values[i], err = m.Mirror(l.Values[i])
	}
	return err
}

// run catches up with its schedule every few milliseconds.
func (l *Load) run(rate float64) error {
	const beat = 5 * time.Millisecond
	t := reflect.TypeOf(l.Values[0]).Elem()
	for ; !l.stopped.Load(); time.Sleep(beat) {
		for due := uint64(time.Since(l.start).Seconds() * rate); l.operations.Load() < due && !l.stopped.Load(); l.operations.Add(1) {
			if err := l.roundTrip(l.Values[l.operations.Load()%uint64(len(l.Values))], t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Load) roundTrip(v any, t reflect.Type) error {
	l.working.Lock()
	defer l.working.Unlock()
	data, err := l.Codec.Marshal(v)
	if err != nil {
		return err
	}
	return l.Codec.Unmarshal(data, reflect.New(t).Interface())
}
