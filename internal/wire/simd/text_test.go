package simd_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// eachText gives strings with each awkward piece at each place. Each string touches a page that faults.
func eachText(t *testing.T, use func(string)) {
	t.Helper()
	pages := testkit.Guarded(t, 200)
	pieces := []string{"x", `"`, `\`, "\n", "\x00", "\x7f", "<", "&", "~", "é", "商", "😀", "\u2028", "\u2027", "\xff", "\xe2\x80", "\xed\xa0\x80"}
	for _, piece := range pieces {
		for before := range 70 {
			for _, after := range []int{0, 1, 7, 31, 70} {
				text := strings.Repeat("a", before) + piece + strings.Repeat("b", after)
				for _, place := range [][]byte{pages[:len(text)], pages[len(pages)-len(text):]} {
					copy(place, text)
					use(mem.String(place))
				}
			}
		}
	}
}

func TestEscapeAgreesWithEncodingJSON(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		pages := testkit.Guarded(t, 300)
		eachText(t, func(text string) {
			for _, rawHTML := range []bool{false, true} {
				var quoted bytes.Buffer
				e := json.NewEncoder(&quoted)
				e.SetEscapeHTML(!rawHTML)
				if err := e.Encode(text); err != nil {
					t.Fatal(err)
				}
				want := quoted.String()[1 : quoted.Len()-2]
				tight := pages[len(pages)-len(text)-simd.Overrun:]
				if end := simd.Escape(tight, 0, text, rawHTML); end >= 0 && string(tight[:end]) != want {
					t.Fatalf("%q with no room to spare: got %q", text, tight[:end])
				}
				end := simd.Escape(pages, 3, text, rawHTML)
				if valid := utf8.ValidString(text); !valid && end != simd.InvalidUTF8 || valid && string(pages[3:max(end, 3)]) != want {
					t.Fatalf("%q: it ends at %d, want %q", text, end, want)
				}
			}
		})
	})
}

func TestCopyTextCopiesAndChecks(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		pages := testkit.Guarded(t, 300)
		eachText(t, func(text string) {
			out := pages[len(pages)-len(text)-simd.Overrun:]
			valid := simd.CopyText(out, 0, text)
			if valid != utf8.ValidString(text) || valid && string(out[:len(text)]) != text {
				t.Fatalf("%q: got %q, %v", text, out[:len(text)], valid)
			}
		})
	})
}

func TestVarintsAgreeWithEncodingBinary(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		if !simd.HasVarints() {
			t.Skip("this kernel leaves varints to the decoder")
		}
		source, pages, total := testkit.NewSource(1), testkit.Guarded(t, 2000), 0
		for range testkit.Cases(3000) {
			var packed []byte
			for range 1 + source.IntN(100) {
				packed = binary.AppendUvarint(packed, source.Uint64()>>source.IntN(64))
			}
			if source.IntN(2) == 0 {
				packed[source.IntN(len(packed))] |= 0x80
			}
			src, words := pages[len(pages)-len(packed):], make([]byte, 8*len(packed)+simd.Overrun)
			copy(src, packed)
			read, written := simd.Varints(words, src, len(src))
			rest := src[:read]
			for i := range written {
				want, size := binary.Uvarint(rest)
				if size <= 0 || binary.LittleEndian.Uint64(words[8*i:]) != want {
					t.Fatalf("%x: varint %d is wrong", packed, i)
				}
				rest = rest[size:]
			}
			if len(rest) > 0 {
				t.Fatalf("%x: %d bytes were passed over", packed, len(rest))
			}
			total += written
		}
		if total == 0 {
			t.Error("no varint was decoded")
		}
	})
}
