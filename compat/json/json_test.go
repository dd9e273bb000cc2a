package json_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/testkit"
)

// described shows all that a program can learn from an error.
func described(err error) string {
	text := fmt.Sprintf("%T %v", err, err)
	switch err := err.(type) { //nolint:errorlint // The errors must be bare.
	case *std.SyntaxError:
		return fmt.Sprint(text, " at ", err.Offset)
	case *std.UnmarshalTypeError:
		return fmt.Sprintf("%s at %d, %q %q", text, err.Offset, err.Struct, err.Field)
	case *std.MarshalerError:
		return text + " from " + described(err.Err)
	}
	return text
}

// callsOf returns the user's methods that a call has run.
func callsOf(call func()) []string {
	calls = nil
	call()
	return calls
}

type encoder interface {
	Encode(any) error
	SetEscapeHTML(bool)
	SetIndent(prefix, indent string)
}

func encodesAlike(t *testing.T, v any, escapes bool, prefix, indent string) {
	t.Helper()
	write := func(open func(io.Writer) encoder) string {
		var out bytes.Buffer
		var err error
		e := open(&out)
		e.SetEscapeHTML(escapes)
		e.SetIndent(prefix, indent)
		ran := callsOf(func() { err = e.Encode(v) })
		return fmt.Sprintf("%s, after %d calls: %s", described(err), len(ran), &out)
	}
	got := write(func(w io.Writer) encoder { return json.NewEncoder(w) })
	want := write(func(w io.Writer) encoder { return std.NewEncoder(w) })
	if got != want {
		t.Fatalf("%.2000s:\n got %.2000s\nwant %.2000s", reflect.TypeOf(v), got, want)
	}
}

func TestRandomValuesAreWrittenAndRefusedAlike(t *testing.T) {
	source := testkit.NewSource(1)
	for range testkit.Cases(4000) {
		v := source.Value(source.Struct(universe, source.IntN(2)))
		if source.IntN(2) == 0 {
			v = reflect.ValueOf(v).Elem().Interface()
		}
		encodesAlike(t, v, source.IntN(2) == 0, []string{"", " "}[source.IntN(2)], []string{"", "\t"}[source.IntN(2)])
	}
}

// decodesAlike compares the errors, the methods that have run, and what is left in the targets.
func decodesAlike(t *testing.T, data []byte, fresh func() any) {
	t.Helper()
	var err, wantErr error
	got, want := fresh(), fresh()
	ran := callsOf(func() { err = json.Unmarshal(data, got) })
	wantRan := callsOf(func() { wantErr = std.Unmarshal(data, want) })
	if described(err) != described(wantErr) || !slices.Equal(ran, wantRan) {
		t.Fatalf("%.2000s into %.2000s:\n got %s after %q\nwant %s after %q", data, reflect.TypeOf(got), described(err), ran, described(wantErr), wantRan)
	}
	// A NaN is unequal to itself, so such targets are compared as text.
	if !reflect.DeepEqual(got, want) && reflect.DeepEqual(fresh(), fresh()) {
		t.Fatalf("%.2000s into %.2000s, with %v:\n got %+v\nwant %+v", data, reflect.TypeOf(got), err, got, want)
	}
}

var oddValues = strings.Fields(`null true 0 7 18 -0 1.5 300 1e40 "" "7" "x" "L3" "null" "nul" "true" "t" "1.5" "+1" "300" "1e999" "0x10" "AQ==" "A"
	"\"a\"" "\"a" "\"1\"" "\"L1\"" "\"\\'\"" "\"\\ud800\"" "2024-02-29T01:02:03Z" "2024-02-29T01:02:03\u005a" [] [1,"x",7,null] [[7]] {} {"V":1000}
	{"7":1,"L2":7,"x":2,"1.5":3,"null":4} {"deep":1,"name":2,"nAME":"n","EXACT":true,"exact":1,"level":[],"ID":1,"a/b~":"c"}`)

var simpleValue = regexp.MustCompile(`:("(?:[^"\\]|\\.)*"|[^"{}\[\],]+|\[[^"{}\[\]]*\]|\{[^{}\[\]]*\})`)

// withOddValues replaces some of the values in an object's members.
func withOddValues(source *testkit.Source, data []byte) []byte {
	return simpleValue.ReplaceAllFunc(data, func(member []byte) []byte {
		if source.IntN(3) > 0 {
			return member
		}
		return []byte(": " + oddValues[source.IntN(len(oddValues))])
	})
}

func TestRandomInputIsReadAndRefusedAlike(t *testing.T) {
	source := testkit.NewSource(2)
	for range testkit.Cases(2000) {
		goType, seed := source.Struct(universe, source.IntN(3)), source.Uint64()
		data, err := std.Marshal(source.Value(goType))
		if err != nil {
			continue
		}
		empty := func() any { return reflect.New(goType).Interface() }
		used := func() any { return testkit.NewSource(seed).Value(goType) }
		decodesAlike(t, data, empty)
		decodesAlike(t, source.Damage(data), used)
		for range 3 {
			decodesAlike(t, withOddValues(source, data), empty)
			decodesAlike(t, withOddValues(source, data), used)
		}
	}
}

func TestEachOddValueGoesIntoEachTypeAlike(t *testing.T) {
	scalars := []reflect.Type{reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[int8](), reflect.TypeFor[uint64](), reflect.TypeFor[[]byte]()}
	for _, leaf := range slices.Concat(universe.Leaves, scalars) {
		for _, tag := range []reflect.StructTag{``, `json:",string"`} {
			goType := reflect.StructOf([]reflect.StructField{{Name: "V", Type: leaf, Tag: tag}, {Name: "After", Type: reflect.TypeFor[int]()}})
			for i, value := range oddValues {
				data := []byte(`{"v": ` + value + `, "after": 1}`)
				decodesAlike(t, data, func() any { return reflect.New(goType).Interface() })
				decodesAlike(t, data, func() any { return testkit.NewSource(uint64(i)).Value(goType) })
				decodesAlike(t, []byte(" "+value), func() any { return reflect.New(leaf).Interface() })
			}
		}
	}
}

func TestABadTargetAndMalformedInputAreReportedInTheSameOrder(t *testing.T) {
	for _, target := range []any{nil, 1, (*int)(nil)} {
		for _, text := range []string{"1", "{", ""} {
			decodesAlike(t, []byte(text), func() any { return target })
		}
	}
}

func TestANumberOutOfRangeInAnInterfaceIsLeftAlike(t *testing.T) {
	for _, text := range []string{`1e999`, `[1, 1e999 ,2]`, `{"Any":1e999}`, `{"Text":1e999}`} {
		decodesAlike(t, []byte(text), func() any { return new(any) })
		decodesAlike(t, []byte(text), func() any { return &holder{Any: "old"} })
	}
}

func TestYardTagsAreIgnored(t *testing.T) {
	type tagged struct {
		At      testkit.Stamp `yard:"1,unix"`
		Needed  int           `yard:"2,required" json:",omitempty"`
		Misread int           `yard:"reserved=3"`
	}
	encodesAlike(t, tagged{Misread: 1}, true, "", "")
	decodesAlike(t, []byte(`{"Misread":2}`), func() any { return new(tagged) })
}

func TestTheFormatOptionMeansWhatTheReleaseSays(t *testing.T) {
	type formatted struct {
		Data []byte `json:",format:hex"`
	}
	encodesAlike(t, []any{Picky{}, formatted{[]byte{1}}}, true, "", "")
	for _, text := range []string{`{}`, `null`, `1`} {
		decodesAlike(t, []byte(text), func() any { return new(formatted) })
	}
}

func TestAnEmbeddedRawMessageMustBeAnObject(t *testing.T) {
	for _, text := range []string{`[]`, `1`, ` `, `{"a"`} {
		encodesAlike(t, []any{Picky{}, withRestRaw{Rest: new(std.RawMessage(text))}}, true, "", "")
	}
}

type ring struct {
	Next     *ring
	Children []ring
	ByName   map[string]ring
	Any      any
}

func TestCyclesAndDeepValuesAreTreatedAlike(t *testing.T) {
	pointer, slice, entries, boxed, deep := new(ring), make([]ring, 1), map[string]ring{}, new(any), new(ring)
	pointer.Next, slice[0].Children, entries["a"], *boxed = pointer, slice, ring{ByName: entries}, boxed
	mixed := &ring{}
	mixed.Children = []ring{{Any: map[string]any{"up": mixed}}}
	for range 12_000 {
		deep = &ring{Next: deep}
	}
	for _, v := range []any{pointer, slice, entries, mixed, deep, []any{Picky{}, pointer}} {
		encodesAlike(t, v, true, "", "")
	}
	for _, v := range []any{boxed, []any{Picky{}, boxed}} {
		if _, err := json.Marshal(v); !strings.HasPrefix(described(err), "*json.UnsupportedValueError") {
			t.Errorf("an interface that holds its own address gives %v", err)
		}
	}
}

func TestAnUnmarshalerGetsTheInputItself(t *testing.T) {
	var keeper struct{ V keepsItsText }
	data := []byte(`{"V":"abc"}`)
	if err := json.Unmarshal(data, &keeper); err != nil || &keeper.V[0] != &data[len(`{"V":`)] {
		t.Errorf("it got a copy, or %v", err)
	}
}

type keepsItsText []byte

func (k *keepsItsText) UnmarshalJSON(data []byte) error {
	*k = data
	return nil
}

func reformatsAlike(t *testing.T, data []byte) {
	data = bytes.TrimRight(data, " ") // Go 1.27's Indent takes the spaces after a last line feed for an indent.
	var got, want bytes.Buffer
	json.HTMLEscape(&got, data)
	std.HTMLEscape(&want, data)
	fmt.Fprint(&got, json.Valid(data), described(json.Compact(&got, data)), described(json.Indent(&got, data, ">", "\t")))
	fmt.Fprint(&want, std.Valid(data), described(std.Compact(&want, data)), described(std.Indent(&want, data, ">", "\t")))
	if got.String() != want.String() {
		t.Fatalf("%q:\n got %q\nwant %q", data, &got, &want)
	}
}

func TestTextIsReformattedAlike(t *testing.T) {
	source := testkit.NewSource(3)
	for range testkit.Cases(2000) {
		data := source.Document(1 + source.IntN(10))
		reformatsAlike(t, data)
		reformatsAlike(t, source.Damage(data))
	}
}

func FuzzCompat(f *testing.F) {
	for i, value := range oddValues {
		f.Add([]byte(`{"V":`+value+`}`), uint16(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint16) {
		leaf := universe.Leaves[int(choice/2)%len(universe.Leaves)]
		tag := []reflect.StructTag{``, `json:",string"`}[choice%2]
		goType := reflect.StructOf([]reflect.StructField{{Name: "V", Type: leaf, Tag: tag}})
		decodesAlike(t, data, func() any { return reflect.New(goType).Interface() })
		streamsAlike(t, data, uint64(choice))
	})
}
