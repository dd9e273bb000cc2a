package rollout

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/workload"
)

// BenchmarkOverhead reports what the switch and the guard add to a call on an Order, as
// medians of the differences within interleaved rounds. A canary is running, so that
// every key is hashed, but is too small for any of these keys.
func BenchmarkOverhead(b *testing.B) {
	orders := workload.Orders(256, 1)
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
		type work func(i int, buffer []byte, target *workload.Order)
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
				_ = s.Unmarshal(orders[i].UserID, contentType, encoded[i], target)
			},
		}}
		for op := range operations {
			for _, goroutines := range []int{1, 16} {
				// turn returns the nanoseconds of one core for each call.
				turn := func(w work) float64 {
					const calls = 8192
					var running sync.WaitGroup
					start := time.Now()
					for range goroutines {
						running.Go(func() {
							buffer, target := make([]byte, 0, 2048), new(workload.Order)
							for i := range calls / goroutines {
								w(i%len(orders), buffer, target)
							}
						})
					}
					running.Wait()
					return float64(time.Since(start)) * float64(min(goroutines, runtime.GOMAXPROCS(0))) / calls
				}
				b.Run(fmt.Sprintf("%s/%v/goroutines=%d", bare.Name(), op, goroutines), func(b *testing.B) {
					figures := map[string][]float64{}
					for round := 0; b.Loop(); round++ {
						var ns [len(ways)]float64
						for i := range ways {
							way := (i + round) % len(ways)
							ns[way] = turn(ways[way][op])
						}
						for unit, figure := range map[string]float64{"ns/op": ns[0], "guard-ns/op": ns[1] - ns[0], "switch-ns/op": ns[2] - ns[1]} {
							figures[unit] = append(figures[unit], figure)
						}
					}
					for unit, all := range figures {
						b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2], unit)
					}
				})
			}
		}
	}
}
