package rollout

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/testkit"
)

const messages = 256

type work func(message int, buffer []byte, target *workload.Order)

// crew starts goroutines, and returns a function that shares so many calls among them.
// That returns the nanoseconds of one core for each call.
func crew(b *testing.B, goroutines, calls int) func(work) float64 {
	var running sync.WaitGroup
	jobs := make(chan work, goroutines)
	b.Cleanup(func() { close(jobs) })
	for range goroutines {
		go func() {
			buffer, target, next := make([]byte, 0, 2048), new(workload.Order), 0
			for w := range jobs {
				for range calls / goroutines {
					next++
					w(next%messages, buffer, target)
				}
				running.Done()
			}
		}()
	}
	return func(w work) float64 {
		start := time.Now()
		for range goroutines {
			running.Add(1)
			jobs <- w
		}
		running.Wait()
		return float64(time.Since(start)) * float64(min(goroutines, runtime.GOMAXPROCS(0))) / float64(calls)
	}
}

// BenchmarkOverhead reports what the switch and the guard add to a call on an Order, as
// medians of the differences within interleaved rounds. A canary is running, so that
// every key is hashed, but is too small for any of these keys.
func BenchmarkOverhead(b *testing.B) {
	orders := workload.Orders(messages, 1)
	for _, pair := range [][2]codec.Codec{{cbor.Default(), fxamacker.Codec()}, {json.Default(), stdjson.Codec()}, {stdjson.Codec(), json.Default()}} {
		bare := pair[0]
		s, err := New(Policy{Stable: bare.Name(), Candidate: pair[1].Name(), CanaryPercent: 0.001}, pair[:], quiet)
		if err != nil {
			b.Fatal(err)
		}
		encoded, contentType := make([][]byte, len(orders)), bare.ContentType()
		for i := range orders {
			encoded[i], _ = bare.Marshal(&orders[i])
		}
		through := func(c codec.Codec) [operations]work {
			return [...]work{
				func(i int, buffer []byte, _ *workload.Order) { _, _ = c.Append(buffer, &orders[i]) },
				func(i int, _ []byte, target *workload.Order) {
					*target = workload.Order{}
					_ = c.Unmarshal(encoded[i], target)
				},
			}
		}
		ways := [...][operations]work{through(bare), through(s.members[0].Codec), {
			func(i int, buffer []byte, _ *workload.Order) {
				_, _, _ = s.Append(buffer, orders[i].UserID, &orders[i])
			},
			func(i int, _ []byte, target *workload.Order) {
				// The target is new and the key at hand, as they are in a handler.
				*target = workload.Order{}
				_ = s.Unmarshal(orders[0].UserID, contentType, encoded[i], target)
			},
		}}
		for op := range operations {
			for _, goroutines := range []int{1, 16} {
				b.Run(fmt.Sprintf("%s/%v/goroutines=%d", bare.Name(), op, goroutines), func(b *testing.B) {
					turn := crew(b, goroutines, []int{4096, 1024}[op])
					// A collection would fall on one way or another, though all allocate alike.
					defer debug.SetGCPercent(debug.SetGCPercent(-1))
					figures := map[string][]float64{}
					for round := 0; b.Loop(); round++ {
						var ns [len(ways)]float64
						if round%8 == 0 {
							runtime.GC()
						}
						for _, way := range rand.Perm(len(ways)) {
							ns[way] = turn(ways[way][op])
						}
						for unit, figure := range map[string]float64{"ns/op": ns[0], "guard-ns/op": ns[1] - ns[0], "switch-ns/op": ns[2] - ns[1]} {
							figures[unit] = append(figures[unit], figure)
						}
					}
					testkit.ReportMedians(b, figures)
				})
			}
		}
	}
}
