package dom_test

import (
	std "encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

// wantAsUnmarshal checks that v decodes into a type as the text does, error and all.
func wantAsUnmarshal(t *testing.T, v dom.Value, text []byte, goType reflect.Type) {
	t.Helper()
	got, want := reflect.New(goType).Interface(), reflect.New(goType).Interface()
	gotErr, wantErr := v.Decode(got), json.Unmarshal(text, want)
	if failure, ok := errors.AsType[*dom.Error](wantErr); ok {
		failure.Offset, failure.Line, failure.Column = -1, 0, 0
	}
	gotType, _ := errors.AsType[*std.UnmarshalTypeError](gotErr)
	wantType, _ := errors.AsType[*std.UnmarshalTypeError](wantErr)
	if !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr, gotType) != fmt.Sprint(wantErr, wantType) {
		t.Fatalf("%v from %s:\ngot  %+v (%v)\nwant %+v (%v)", goType, text, got, gotErr, want, wantErr)
	}
	if gotType != nil && gotType.Offset != wantType.Offset {
		t.Fatalf("%v from %s: offset %d, want %d", goType, text, gotType.Offset, wantType.Offset)
	}
}

func TestDecodeAgreesWithUnmarshalOfTheText(t *testing.T) {
	source := testkit.NewSource(18)
	for range testkit.Cases(100) {
		types := []reflect.Type{
			source.Struct(testkit.Universe{Options: []string{"omitempty", "string"}}, 2),
			reflect.TypeFor[any](), reflect.TypeFor[map[string]std.RawMessage](), reflect.TypeFor[[]float32](),
			reflect.TypeFor[map[string]int8](), reflect.TypeFor[[]uint64](), reflect.TypeFor[[]std.Number](),
		}
		random := strings.TrimSpace(string(source.Document(30)))
		for _, text := range []string{random, parse(t, random).String(), fitting(t, source, types[0])} {
			outer := parse(t, ` {"before":"é\n","it":`+text+`,"after":[1,"a",null,2.5]}`)
			copied, err := dom.New(nil, outer.Get("it"))
			must(t, err)
			for _, goType := range types {
				wantAsUnmarshal(t, outer.Get("it"), []byte(text), goType)
				wantAsUnmarshal(t, copied, []byte(copied.String()), goType)
			}
			for range 3 {
				_ = outer.Patch(parse(t, "["+randomOperation(source, outer)+"]")) // Whether it fits does not matter.
				must(t, outer.SetString("edited", "a\tb"))
				for _, goType := range types {
					wantAsUnmarshal(t, outer, []byte(outer.String()), goType)
					if v := outer.Get("it"); v.Exists() {
						wantAsUnmarshal(t, v, []byte(v.String()), goType)
					}
				}
			}
		}
	}
}

// fitting returns the JSON of a random value of the type.
func fitting(t *testing.T, source *testkit.Source, goType reflect.Type) string {
	t.Helper()
	text, err := json.Marshal(source.Value(goType))
	must(t, err)
	return string(text)
}

func TestDecodeRefusesWhatEditsNestTooDeeply(t *testing.T) {
	v := parse(t, strings.Repeat("[", dom.MaxDepth)+strings.Repeat("]", dom.MaxDepth))
	must(t, v.Set("-", 1))
	must(t, v.Decode(new(any)))
	must(t, v.Set(strings.Repeat("/0", dom.MaxDepth), []any{}))
	wantError(t, v.Decode(new(any)), dom.ErrTooDeep, "")
}

// A keeper holds on to the bytes that its method is given.
type keeper struct{ text []byte }

func (k *keeper) UnmarshalJSON(text []byte) error {
	k.text = text
	return nil
}

func TestDecodeLeavesTheDocumentToOtherReadersAndSharesNothing(t *testing.T) {
	list := `[` + strings.Repeat(`"a\nb",`, 500) + `0]`
	for _, edited := range []bool{false, true} {
		v := parse(t, `{"S":"x\ty","K":`+list+`,"N":1}`)
		if edited {
			must(t, v.SetInt64("N", 1))
		}
		var (
			readers sync.WaitGroup
			got     struct {
				S string
				K keeper
				N int
			}
		)
		readers.Go(func() { _, _ = v.Get("S").Text() })
		readers.Go(func() { _, _ = v.Get("K.7").Text() })
		must(t, v.Decode(&got))
		readers.Wait()
		other, err := dom.New(nil, strings.Repeat("z", 5000))
		must(t, errors.Join(err, other.Decode(new(string))))
		if got.S != "x\ty" || string(got.K.text) != list || got.N != 1 {
			t.Errorf("got %q, %.20s and %d", got.S, got.K.text, got.N)
		}
		wantJSON(t, v.Get("K"), list)
	}
}

// BenchmarkDecode compares Decode with writing the text and unmarshalling that. The target takes
// nothing, so what is measured is the cost of reaching the values.
func BenchmarkDecode(b *testing.B) {
	for _, name := range testkit.CorpusFiles(b) {
		for _, state := range []string{"parsed", "edited"} {
			text := testkit.Documents(b, name)[0]
			v, err := dom.ParseJSON(arena.New(), []byte(`{"it":`+string(text)+`}`))
			must(b, err)
			if state == "edited" {
				must(b, v.SetNull("more"))
			}
			var target struct{}
			b.Run(filepath.Base(name)+"/"+state+"/tape", func(b *testing.B) {
				for b.Loop() {
					must(b, v.Decode(&target))
				}
			})
			b.Run(filepath.Base(name)+"/"+state+"/text", func(b *testing.B) {
				for b.Loop() {
					if state == "edited" {
						text, _ = v.AppendJSON(nil)
					}
					_ = json.Unmarshal(text, &target) // An array does not fit, but is parsed all the same.
				}
			})
		}
	}
}
