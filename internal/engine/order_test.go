package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestSortIntoOrdersTextsByTheirBytes(t *testing.T) {
	source := testkit.NewSource(1)
	for range testkit.Cases(3000) {
		prefix := "app.kubernetes.io/"[:source.IntN(19)]
		texts := make([]string, source.IntN([]int{10, 50, 300}[source.IntN(3)]))
		for i := range texts {
			var text strings.Builder
			for range source.IntN(12) {
				text.WriteByte("\x00ab\xff"[source.IntN(4)])
			}
			texts[i] = prefix + text.String()
		}
		order := make([]uint64, len(texts))
		engine.SortInto(order, texts)
		var got []string
		for _, i := range order {
			got = append(got, texts[i])
		}
		if want := slices.Sorted(slices.Values(texts)); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
