package simd_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

const untouched = 0x5555_5555_5555_5555

// parse gives the scanner no more room than it asks for, and checks that it stays inside.
func parse(t testing.TB, data []byte) (s simd.Scanner, valid bool) {
	for {
		size := s.Len + s.Room(data)
		s.Tape = append(slices.Grow(s.Tape[:s.Len], size-s.Len+1)[:size], untouched)[:size]
		status := s.Parse(data)
		if s.Tape[:size+1][size] != untouched {
			t.Fatalf("%s wrote past the tape for %q", simd.Active(), data)
		}
		if status != tape.Full {
			return s, status == tape.Done
		}
	}
}

func validate(t testing.TB, data []byte) bool {
	for _, size := range []int{simd.ShallowStack, simd.DeepStack} {
		var s simd.Scanner
		s.Tape = append(stack[:size], untouched)[:size]
		valid := s.Validate(data)
		if stack[size] != untouched {
			t.Fatalf("%s wrote past the stack for %q", simd.Active(), data)
		}
		if valid {
			return true
		}
	}
	return false
}

var stack [simd.DeepStack + 1]tape.Entry

// agree checks every kernel against encoding/json, and their tapes against each other.
func agree(t testing.TB, data []byte) {
	t.Helper()
	if data = bytes.Trim(data, " \t\r\n"); !simd.Bracketed(data) {
		return
	}
	want := json.Valid(data) && utf8.Valid(data)
	var (
		plain   simd.Scanner
		compact bytes.Buffer
	)
	_ = json.Compact(&compact, data)
	testkit.OnEachKernel(func(level simd.Level) {
		s, valid := parse(t, data)
		if checked := validate(t, data); valid != want || checked != want {
			t.Fatalf("%s: Parse says %v and Validate %v, want %v, for %.2000q", level, valid, checked, want, data)
		}
		if !valid {
			return
		}
		if level == simd.Plain {
			plain = s
		}
		if !slices.Equal(s.Tape[:s.Len], plain.Tape[:plain.Len]) || s.Escaped != plain.Escaped || s.Spaced != (compact.Len() < len(data)) {
			t.Fatalf("%s differs from its twin for %.2000q (spaced: %v):\n%.50x\n%.50x", level, data, s.Spaced, s.Tape[:s.Len], plain.Tape[:plain.Len])
		}
		if got := simd.AppendMinified([]byte("x"), data); string(got) != "x"+compact.String() {
			t.Fatalf("%s minified %.2000q to %.2000q", level, data, got)
		}
	})
}

func TestKernelsAgreeOnRandomAndDamagedDocuments(t *testing.T) {
	t.Logf("kernels: %v", simd.Available())
	source := testkit.NewSource(1)
	for i := range testkit.Cases(3000) {
		values := 2 + source.IntN(20)
		if i%100 == 0 {
			values = 2000 // several batches
		}
		data := source.Document(values)
		agree(t, data)
		for range 8 {
			agree(t, source.Damage(data))
		}
	}
}

func TestKernelsAgreeOnTheCorpus(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		for _, data := range testkit.Documents(t, name) {
			agree(t, data)
		}
	}
}

var awkward = []string{
	`{"k\n":"\\\"\u00e9é商😀","l":[true,false,null,{},[]],"m" : -1.5e+3}`,
	`"\\\\\\\""`, `"\\\\\\"`, `"\u12"`, `"\u123g"`, `"\x"`, "\"\x1f\"", "\"\xe5\x95\"", "\"\xf0\x9f\x98\"", "\xc3\xa9",
	`0`, `-0`, `01`, `-`, `1.`, `1.5.2`, `1e`, `1e+`, `1E-2`, `1x`, `1"a"`, `"a"1`, `true`, `truee`, `fals`, `nulll`, `falsey`,
	`1234567890123456789`, `12345678901234567890`, `1.234567890123456789`, `-1.2345678901234567890`,
	`1234567890123456789012345678901.5`, `12345678901234567890123456789012.5e1`, `1234567890123456789012345678901.`,
	`{"a"}`, `{"a":}`, `{"a":1,}`, `{,}`, `[,]`, `[1,]`, `[1:2]`, `{"a":1]`, `[}`, `{1:2}`, `[]]`, `[[]`, `{"a":1 "b":2}`,
}

func TestEveryTokenCanStraddleABlock(t *testing.T) {
	for _, text := range awkward {
		for pad := range 130 {
			agree(t, fmt.Appendf(nil, `["%s",%s]`, strings.Repeat("x", pad), text))
			agree(t, fmt.Appendf(nil, `{"k":%*s%s,"":"%64s"}`, pad, "", text, ""))
		}
	}
}

func TestEveryStateCanStraddleABatch(t *testing.T) {
	const batchBytes, denseBatchBytes = 32<<10 - 64, 1 << 10
	for _, text := range awkward[:testkit.Cases(len(awkward))] {
		for back := range len(text) + 8 {
			agree(t, fmt.Appendf(nil, `[%*s%s]`, batchBytes-back, "", text))
			agree(t, fmt.Appendf(nil, `[%*s%s%s]`, back%2, "", strings.Repeat("0,", (denseBatchBytes-back)/2-back%2), text))
		}
	}
	long := strings.Repeat("é", 50_000)
	agree(t, fmt.Appendf(nil, `{"%s":"\n%s","%s\t":["%s",%s]}`, long, long, long, long, strings.Repeat("7", 100_000)))
}

func TestUTF8IsCheckedExactly(t *testing.T) {
	edges := []byte{'a', 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC2, 0xE1, 0xF1}
	data := []byte(`["` + strings.Repeat("x", 130) + `"]`)
	source, want := testkit.NewSource(2), 0
	for lead := 0x80; lead <= 0xFF; lead++ {
		for _, second := range edges {
			for _, rest := range []string{"aa", "\x80a", "\xbf\x80", "\xbf\xc0", "\xc0\x80", "\x80\xbf\x80"} {
				text := slices.Clone(data)
				copy(text[[]int{13, 29, 60}[source.IntN(3)]+source.IntN(5):], append([]byte{byte(lead), second}, rest...))
				if agree(t, text); utf8.Valid(text) {
					want++
				}
			}
		}
	}
	if want < 100 {
		t.Errorf("only %d of the cases are valid", want)
	}
}

func TestNestingIsLimitedOnEveryKernel(t *testing.T) {
	for _, depth := range []int{17, 18, 19, 320, 321, 1200, fault.MaxDepth, fault.MaxDepth + 1} {
		agree(t, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)))
		agree(t, []byte(strings.Repeat(`{"":[`, depth/2)+strings.Repeat("]}", depth/2)))
		agree(t, []byte(strings.Repeat(`{"":[`, depth/2)+strings.Repeat("]}", depth/2-1)+"}]"))
	}
}

func FuzzKernelsAgree(f *testing.F) {
	for _, text := range awkward {
		f.Add([]byte(text), uint16(60))
	}
	f.Fuzz(func(t *testing.T, data []byte, pad uint16) {
		agree(t, data)
		// The commas make the padding end near the edge of a block or of a batch.
		agree(t, fmt.Appendf(nil, "[%*s%s%s]", pad%2, "", strings.Repeat("0,", int(pad%1100)/2), data))
	})
}
