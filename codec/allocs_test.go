//go:build !race && !nounsafe

package codec_test

import (
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/workload"
)

func TestAnOrderEncodesWithNoAllocationAndDecodesWithAtMostTwo(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		testkit.OnEachKernel(func(level simd.Level) {
			for _, order := range workload.Orders(20, 1) {
				var (
					data []byte
					back workload.Order
				)
				encode := testing.AllocsPerRun(20, func() { data = must(c.Append(data[:0], &order)) })
				decode := testing.AllocsPerRun(20, func() { back = workload.Order{}; must(0, c.Unmarshal(data, &back)) })
				if encode > 0 || decode > 2 {
					t.Fatalf("%s: %v and %v allocations", level, encode, decode)
				}
			}
		})
	})
}
