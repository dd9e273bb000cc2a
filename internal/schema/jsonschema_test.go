package schema_test

import (
	"bytes"
	stdjson "encoding/json"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/testkit"
)

// validator compiles the JSON Schema, which checks it against the draft's own.
func validator(t rapid.TB, s *schema.Schema) func(message string) error {
	t.Helper()
	text, err := s.JSONSchema()
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:yard:test", document); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("urn:yard:test")
	if err != nil || compiled.DraftVersion != 2020 {
		t.Fatalf("%v\n%s", err, text)
	}
	return func(message string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(message))
		if err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(value)
	}
}

func TestAJSONSchemaAllowsOnlyWhatTheSamplesShow(t *testing.T) {
	for _, c := range []struct{ samples, refused string }{
		{`{"a":1} {"a":2,"b":"x"}`, `{} {"a":1.5} {"a":null} {"a":1,"b":null} []`},
		{`{"a":null} {} {"a":true}`, `{"a":1}`},
		{`{"a":1} {"a":"x"}`, `{"a":true} {"a":null} {"a":[]}`},
		{`{"a":[1]} {"a":[]}`, `{"a":null} {"a":[null]} {"a":["1"]}`},
		{`{"at":"2024-05-06T07:08:09+08:00"}`, `{"at":"yesterday"}`},
		{`{"10":{"n":1},"11":{"n":2}}`, `{"12":{}} {"12":null} null`},
		{`{"p":{"l":[1]},"q":{"l":null}} {"p":{"l":[1]},"q":{"l":[2]}}`, `{"p":{"l":3},"q":{"l":null}} {"p":null,"q":{"l":[]}}`},
		{`null {"a":1}`, `{} 7`},
	} {
		s, _ := inferSound(t, "x", strings.Fields(c.samples)...)
		validate := validator(t, s)
		for message := range strings.FieldsSeq(c.refused) {
			if validate(message) == nil {
				t.Errorf("the schema of %s allows %s", c.samples, message)
			}
		}
	}
}

type parcel struct {
	Weight uint8              `json:"weight" yard:"1,required"`
	Sent   time.Time          `json:"sent,omitempty" yard:"2,unixmilli"`
	Count  int                `json:"count,string,omitempty" yard:"3"`
	Hops   map[netip.Addr]int `json:"hops,omitempty" yard:"5"`
	From   *netip.Addr        `json:"from,omitempty" yard:"6"`
	Inside []parcel           `json:"inside,omitempty" yard:"8"`
	_      struct{}           `yard:"reserved=4,7"`
}

func TestAGoTypeKeepsItsTagsInEveryLanguage(t *testing.T) {
	s, err := schema.FromGo(reflect.TypeFor[parcel]())
	if err != nil {
		t.Fatal(err)
	}
	requireValidGo(t, s)
	source, _ := s.Go(schema.GoStyle{Package: "p"})
	for _, want := range []string{`yard:"1,required"`, `yard:"2,unixmilli"`, `yard:"reserved=4,7"`, "map[string]int", "// stands in for net/netip.Addr"} {
		if !strings.Contains(string(source), want) {
			t.Errorf("no %s in\n%s", want, source)
		}
	}
	validate := validator(t, s)
	for message, valid := range map[string]bool{
		`{"weight":255,"sent":5,"count":"7","from":"::1","inside":[{"weight":0,"sent":0}]}`: true,
		`{"weight":256,"sent":5}`:                     false,
		`{"weight":1}`:                                false,
		`{"weight":1,"sent":"2024-05-06T07:08:09Z"}`:  false,
		`{"weight":1,"sent":5,"count":7}`:             false,
		`{"weight":1,"sent":5,"from":1}`:              false,
		`{"weight":1,"sent":5,"inside":[{"sent":0}]}`: false,
	} {
		if err := validate(message); (err == nil) != valid {
			t.Errorf("%s: %v", message, err)
		}
	}
}

func TestWhatARandomTypeWritesFitsItsJSONSchema(t *testing.T) {
	source := testkit.NewSource(3)
	universe := testkit.Universe{
		Options: []string{"omitempty", "omitzero", "string"},
		Leaves: []reflect.Type{
			reflect.TypeFor[testkit.Decimal](), reflect.TypeFor[testkit.ID](), reflect.TypeFor[time.Duration](), reflect.TypeFor[stdjson.Number](),
		},
	}
	for range testkit.Cases(100) {
		goType := source.Struct(universe, 3)
		s, err := schema.FromGo(goType)
		if err != nil {
			t.Fatal(err)
		}
		requireValidGo(t, s)
		validate := validator(t, s)
		for _, v := range []any{reflect.New(goType).Interface(), source.Value(goType), source.Value(goType)} {
			if data, err := json.Marshal(v); err == nil {
				if err := validate(string(data)); err != nil {
					t.Fatalf("%v wrote %s: %v", goType, data, err)
				}
			}
		}
	}
}
