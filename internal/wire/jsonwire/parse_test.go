package jsonwire

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// accepted checks that Parse, Validate and the plain grammar agree, and returns their verdict.
func accepted(t *testing.T, data []byte) bool {
	t.Helper()
	want := diagnose(data)
	parsed, validated := new(Document).Parse(arena.Of[tape.Entry](arena.New()), data), Validate(data)
	if fmt.Sprint(parsed) != fmt.Sprint(want) || fmt.Sprint(validated) != fmt.Sprint(want) {
		t.Fatalf("%.300q:\nParse: %v\nValidate: %v\ngrammar: %v", data, parsed, validated, want)
	}
	return want == nil
}

func TestJSONTestSuite(t *testing.T) {
	files := testkit.DataFiles(t, "vectors/json/*.json")
	testkit.EachKernel(t, func(t *testing.T) {
		for _, name := range files {
			data := testkit.ReadFile(t, name)
			want := std.Valid(data) && utf8.Valid(data)
			if class := filepath.Base(name)[0]; class != 'i' {
				want = class == 'y'
			}
			// Most cases are too short for the vector kernels, so each also runs padded.
			forms := [][]byte{data, fmt.Appendf(nil, `{"%70s":%s}`, "", data)}
			if len(data) > 0 && data[0]|0x20 == '{' {
				forms = append(forms, fmt.Appendf(nil, "%c%61s%s", data[0], "", data[1:]))
			}
			for _, form := range forms {
				if accepted(t, form) != want {
					t.Errorf("%s as %.100q: want accepted to be %v", filepath.Base(name), form, want)
				}
			}
		}
	})
}

func TestTheGrammarAgreesWithEncodingJSON(t *testing.T) {
	source := testkit.NewSource(3)
	for range testkit.Cases(20_000) {
		data := source.Document(1 + source.IntN(8))
		if source.IntN(8) > 0 {
			data = source.Damage(data)
		}
		if want := std.Valid(data) && utf8.Valid(data); accepted(t, data) != want {
			t.Fatalf("%q: want accepted to be %v", data, want)
		}
	}
}

func TestTheTapeGrowsWhenTheEndIsDenserThanTheStart(t *testing.T) {
	data := []byte(`["` + strings.Repeat("x", 100_000) + `"` + strings.Repeat(",[[]]", 50_000) + "]")
	testkit.EachKernel(t, func(t *testing.T) {
		a := arena.New()
		var d Document
		if err := d.Parse(arena.Of[tape.Entry](a), data); err != nil || len(d.Tape) != 200_003 || a.Stats().Used != 8*len(d.Tape) {
			t.Errorf("%v; %d entries; %+v", err, len(d.Tape), a.Stats())
		}
	})
}

func TestLimits(t *testing.T) {
	nested := func(n int) []byte { return append(bytes.Repeat([]byte("["), n), bytes.Repeat([]byte("]"), n)...) }
	testkit.EachKernel(t, func(t *testing.T) {
		if !accepted(t, nested(fault.MaxDepth)) || accepted(t, nested(fault.MaxDepth+1)) {
			t.Error("the limit on nesting is not 10,000")
		}
	})
	err := Validate(nested(1_000_000))
	if e, _ := errors.AsType[*fault.Error](err); !errors.Is(err, fault.ErrTooDeep) || e.Offset != fault.MaxDepth || len(err.Error()) > 300 {
		t.Errorf("too deep: %.400v", err)
	}
	// The pages are never touched, so they cost nothing.
	huge := testkit.Guarded(t, fault.MaxSize)[:fault.MaxSize+1]
	if !errors.Is(Validate(huge), fault.ErrTooLarge) || !errors.Is(new(Document).Parse(nil, huge), fault.ErrTooLarge) {
		t.Errorf("too large: %v", Validate(huge))
	}
}
