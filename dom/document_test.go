package dom_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// matchTokens reads all of v and compares it with encoding/json's tokens.
func matchTokens(t testing.TB, v dom.Value, tokens *json.Decoder) {
	next := func(got any) {
		if want, err := tokens.Token(); err != nil || want != got {
			t.Fatalf("%s: read %#v, want %#v (%v)", simd.Active(), got, want, err)
		}
	}
	n := 0
	switch v.Kind() {
	case dom.Object:
		next(json.Delim('{'))
		for key, member := range v.Members() {
			next(string(key))
			matchTokens(t, member, tokens)
			n++
		}
		next(json.Delim('}'))
	case dom.Array:
		next(json.Delim('['))
		for element := range v.Elements() {
			if v.Index(n) != element {
				t.Fatalf("Index(%d) = %v, want %v", n, v.Index(n), element)
			}
			matchTokens(t, element, tokens)
			n++
		}
		next(json.Delim(']'))
	case dom.String:
		text, _ := v.Text()
		next(text)
	case dom.Number:
		text, _ := v.Numeral()
		next(json.Number(text))
		matchStrconv(t, v, string(text))
	case dom.Bool:
		b, _ := v.Bool()
		next(b)
	default:
		must(t, v.Err())
		next(nil)
	}
	if v.Len() != n {
		t.Fatalf("Len is %d, want %d", v.Len(), n)
	}
}

func matchStrconv(t testing.TB, v dom.Value, text string) {
	wantFloat, floatErr := strconv.ParseFloat(text, 64)
	if f, err := v.Float64(); (err == nil) != (floatErr == nil) || err == nil && math.Float64bits(f) != math.Float64bits(wantFloat) {
		t.Fatalf("Float64 of %s = %v, %v", text, f, err)
	}
	wantInt, intErr := strconv.ParseInt(text, 10, 64)
	if n, err := v.Int64(); (err == nil) != (intErr == nil) || err == nil && n != wantInt {
		t.Fatalf("Int64 of %s = %v, %v", text, n, err)
	}
	wantUint, uintErr := strconv.ParseUint(text, 10, 64)
	if n, err := v.Uint64(); (err == nil) != (uintErr == nil) || err == nil && n != wantUint {
		t.Fatalf("Uint64 of %s = %v, %v", text, n, err)
	}
	if v.IsInteger() == strings.ContainsAny(text, ".eE") {
		t.Fatalf("IsInteger of %s = %v", text, v.IsInteger())
	}
}

// agree checks all that can be done with data, on every kernel, against encoding/json.
func agree(t testing.TB, a *arena.Arena, data []byte) {
	want := json.Valid(data) && utf8.Valid(data)
	var compact, indented bytes.Buffer
	// Indenting is quadratic in the depth.
	shallow := bytes.Count(data, []byte("[[[[[[[[")) < 20
	if _ = json.Compact(&compact, data); want && shallow {
		must(t, json.Indent(&indented, compact.Bytes(), "", "\t"))
	}
	testkit.OnEachKernel(func(level simd.Level) {
		a.Reset()
		v, err := dom.ParseJSON(a, data)
		if validated := dom.ValidateJSON(data); (err == nil) != want || fmt.Sprint(err) != fmt.Sprint(validated) {
			t.Fatalf("%s: %.500q: ParseJSON: %v; ValidateJSON: %v", level, data, err, validated)
		}
		if err != nil {
			if e, ok := errors.AsType[*dom.Error](err); !ok || e.Line < 1 || e.Offset > int64(len(data)) {
				t.Fatalf("%q: no position in %v", data, err)
			}
			return
		}
		copied, err := dom.New(a, v)
		must(t, err)
		for _, v := range []dom.Value{v, copied} {
			tokens := json.NewDecoder(bytes.NewReader(data))
			tokens.UseNumber()
			matchTokens(t, v, tokens)
			wantJSON(t, v, compact.String())
			if shallow {
				if got, err := v.AppendIndentedJSON(nil, "\t"); err != nil || !bytes.Equal(got, indented.Bytes()) {
					t.Fatalf("indented %.500q as %.500q (%v)", data, got, err)
				}
			}
		}
	})
}

func TestRandomDocumentsAgreeWithEncodingJSON(t *testing.T) {
	source, a := testkit.NewSource(1), arena.New()
	for range testkit.Cases(1500) {
		data := source.Document(1 + source.IntN(40))
		agree(t, a, data)
		agree(t, a, source.Damage(data))
	}
}

func TestTheCorpusAgreesWithEncodingJSON(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		for _, data := range testkit.Documents(t, name) {
			if !testing.Short() || len(data) < 100_000 {
				agree(t, arena.New(), data)
			}
		}
	}
}

func FuzzDocumentsAgreeWithEncodingJSON(f *testing.F) {
	source, a := testkit.NewSource(2), arena.New()
	for range 30 {
		f.Add(source.Document(1 + source.IntN(8)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		agree(t, a, data)
		agree(t, a, fmt.Appendf(nil, `{"%50s":%s}`, "", data))
	})
}

func TestNothingOutsideTheInputIsRead(t *testing.T) {
	source, a, pages := testkit.NewSource(3), arena.New(), testkit.Guarded(t, 1<<16)
	try := func(data []byte) {
		agree(t, a, pages[:copy(pages, data)])
		agree(t, a, pages[len(pages)-copy(pages[len(pages)-len(data):], data):])
	}
	for _, end := range strings.Fields(`1 -1.5 1e5 12345678901234567890123 true tru false fals f null n - 1. "" "é" "\n" "\u00e9" "\u00e "\u "\ " "é "😀 {"a" {"a": {`) {
		for pad := range max(testkit.Cases(140), 20) {
			try(fmt.Appendf(nil, "[%*s%s]", pad+55*(pad%2), "", end))
			try(fmt.Appendf(nil, "[%s%*s]", end, pad, ""))
		}
		try([]byte(end))
	}
	for range testkit.Cases(300) {
		data := source.Document(1 + source.IntN(10))
		try(data)
		try(source.Damage(data))
	}
}

func TestAScalarIsAWholeDocument(t *testing.T) {
	for text, kind := range map[string]dom.Kind{"null": dom.Null, "42": dom.Number, `"x"`: dom.String, "false": dom.Bool, `"\n"`: dom.String} {
		if v := parse(t, " "+text+"\n"); v.Kind() != kind || v.String() != text {
			t.Errorf("%s parsed as the %v %v", text, v.Kind(), v)
		}
	}
}

func TestMalformedNumbersAndTrailingTextGiveTheirPosition(t *testing.T) {
	for text, offset := range map[string]int64{`{"v":2.0.7}`: 8, `01`: 0, `1.`: 2, `-.5`: 1, `[]7`: 2} {
		_, err := dom.ParseJSON(nil, []byte(text))
		if e, ok := errors.AsType[*dom.Error](err); !ok || !errors.Is(err, dom.ErrSyntax) || e.Offset != offset || e.Line != 1 || e.Column != int(offset)+1 {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestUseAfterResetIsReported(t *testing.T) {
	const text = `{"n":1,"s":"x","e":"\n","b":true,"a":[1]}`
	for name, free := range map[string]func(*arena.Arena){
		"Reset":   (*arena.Arena).Reset,
		"Release": func(a *arena.Arena) { must(t, a.Release()) },
		"Reset and reuse": func(a *arena.Arena) {
			a.Reset()
			must(t, errorOf(dom.ParseJSON(a, []byte(text))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := arena.New()
			root, _ := dom.ParseJSON(a, []byte(text))
			values := []dom.Value{root, dom.NewArray(a)}
			for _, member := range root.Members() {
				values = append(values, member)
			}
			free(a)
			for _, v := range values {
				for _, err := range []error{
					v.Err(), v.Get("n").Err(), v.Field("n").Err(), v.Index(0).Err(),
					errorOf(v.Float64()), errorOf(v.Int64()), errorOf(v.Uint64()), errorOf(v.Numeral()), errorOf(v.Bool()),
					errorOf(v.Text()), errorOf(v.Bytes()), errorOf(v.AppendJSON(nil)), errorOf(v.AppendIndentedJSON(nil, " ")),
					v.WriteIndentedJSON(io.Discard, " "), v.Set("x", 1), v.SetString("x", ""), v.SetInt64("x", 1), v.SetUint64("x", 1),
					v.SetFloat64("x", 1), v.SetBool("x", true), v.SetNull("x"), errorOf(v.SetObject("x")), v.Append("", 1),
					v.Insert("0", 1), v.Delete("n"), dom.NewObject(nil).SetValue("x", v),
				} {
					wantError(t, err, dom.ErrReleased, "after Reset")
				}
				if v.Kind() != dom.Invalid || v.Len() != 0 || v.Has("") || v.IsInteger() {
					t.Errorf("a released value is a %v of length %d", v.Kind(), v.Len())
				}
				for range v.Members() {
					t.Error("a released value has members")
				}
				for range v.Elements() {
					t.Error("a released value has elements")
				}
			}
		})
	}
}

func TestAReleasedArenaMakesNoDocuments(t *testing.T) {
	a := arena.New()
	must(t, a.Release())
	for _, err := range []error{errorOf(dom.ParseJSON(a, []byte("1"))), errorOf(dom.New(a, 1)), dom.NewObject(a).Err()} {
		wantError(t, err, dom.ErrReleased, "Release")
	}
}

func TestTheArenaHandsOutAtMostThreeTimesTheInput(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		for _, data := range testkit.Documents(t, name) {
			a := arena.New()
			must(t, errorOf(dom.ParseJSON(a, data)))
			if used := a.Stats().Used; used > 3*len(data) && len(data) > 100 {
				t.Errorf("%s: %d bytes for %d", name, used, len(data))
			}
		}
	}
}
