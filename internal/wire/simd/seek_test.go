package simd_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func TestAPlainRunEndsAtTheFirstByteThatAStringCannotHold(t *testing.T) {
	memory, source := testkit.Guarded(t, 1<<12), testkit.NewSource(3)
	testkit.EachKernel(t, func(t *testing.T) {
		for range testkit.Cases(20_000) {
			text := memory[len(memory)-source.IntN(100):]
			copy(text, bytes.Repeat([]byte("a !"), 34))
			for range min(len(text), source.IntN(4)) {
				text[source.IntN(len(text))] = byte(source.IntN(256))
			}
			pos := source.IntN(len(text) + 1)
			want := pos + slices.IndexFunc(append(slices.Clone(text[pos:]), 0), func(c byte) bool { return c < ' ' || c == '"' || c == '\\' })
			wantASCII := !slices.ContainsFunc(text[pos:want], func(c byte) bool { return c >= 0x80 })
			if end, ascii := simd.PlainRun(text, pos); end != want || ascii != wantASCII {
				t.Fatalf("%q from %d: got %d and %v, want %d and %v", text, pos, end, ascii, want, wantASCII)
			}
		}
	})
}
