package jsonx_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mailru/easyjson/jwriter"

	"github.com/marshalyard/yard/adapter/easyjson"
	"github.com/marshalyard/yard/adapter/goccy"
	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/jsonv2"
	"github.com/marshalyard/yard/adapter/segmentio"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/testkit/webcases"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/jsonx"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// outcomes makes every call on every case.
func outcomes(library jsonx.Library) map[string]webcases.Outcome {
	all := map[string]webcases.Outcome{}
	for name, v := range webcases.Values() {
		note := func(call string, data []byte, err error) {
			all[call+" "+name] = webcases.Outcome{Body: string(data), Error: webcases.Describe(err)}
		}
		data, err := library.Marshal(v)
		note("Marshal", data, err)
		data, err = library.MarshalIndent(v, ">", "\t")
		note("MarshalIndent", data, err)
		for _, escape := range []bool{true, false} {
			var out bytes.Buffer
			encoder := library.NewEncoder(&out)
			encoder.SetEscapeHTML(escape)
			err := encoder.Encode(v)
			note(fmt.Sprint("Encode with escapes ", escape), out.Bytes(), err)
		}
	}
	for name, body := range webcases.AllBodies() {
		for kind, newTarget := range webcases.Targets() {
			try := func(call string, decode func(v any) error) {
				target := newTarget()
				err := decode(target)
				all[call+" "+name+" into "+kind] = webcases.Outcome{Error: webcases.Describe(err), Target: target}
			}
			try("Unmarshal", func(v any) error { return library.Unmarshal([]byte(body), v) })
			decoder := library.NewDecoder(iotest.HalfReader(strings.NewReader(body)))
			try("Decode", decoder.Decode)
			try("Decode again", decoder.Decode)
			decoder = library.NewDecoder(strings.NewReader(body))
			decoder.UseNumber()
			try("UseNumber", decoder.Decode)
			decoder = library.NewDecoder(strings.NewReader(body))
			decoder.DisallowUnknownFields()
			try("DisallowUnknownFields", decoder.Decode)
		}
	}
	return all
}

func libraries(t *testing.T) map[string]jsonx.Library {
	recorder, _ := webcases.NewRecorder(t)
	libraries := map[string]jsonx.Library{
		"recorded yard":          jsonx.Record(jsonx.Yard(), recorder),
		"easyjson, with no code": must(jsonx.New(easyjson.Codec())),
	}
	for name, c := range webcases.Codecs(t) {
		libraries[name] = must(jsonx.New(c))
	}
	for name, s := range webcases.Switches(t) {
		libraries[name] = must(jsonx.NewSwitch(s))
	}
	return libraries
}

func TestEveryLibraryAnswersAsEncodingJSONDoes(t *testing.T) {
	want := outcomes(jsonx.Standard())
	for name, library := range libraries(t) {
		t.Run(name, func(t *testing.T) { webcases.Compare(t, outcomes(library), want) })
	}
}

func TestARealLibraryHasTheErrorsOfEncodingJSON(t *testing.T) {
	bodies, values := webcases.AllBodies(), webcases.Values()
	for _, c := range []codec.Codec{goccy.Codec(), jsoniter.Compatible()} {
		library := must(jsonx.New(c))
		for _, name := range []string{"empty", "truncated", "syntax", "control character", "wrong type inside", "failing unmarshaler", "too deep"} {
			got := library.NewDecoder(strings.NewReader(bodies[name])).Decode(new(webcases.Order))
			want := jsonx.Standard().NewDecoder(strings.NewReader(bodies[name])).Decode(new(webcases.Order))
			if webcases.Describe(got) != webcases.Describe(want) {
				t.Errorf("%s, %s: got %v, want %v", c.Name(), name, got, want)
			}
		}
		for _, name := range []string{"NaN", "channel", "cycle", "failing marshaler"} {
			_, got := library.Marshal(values[name])
			_, want := jsonx.Standard().Marshal(values[name])
			if webcases.Describe(got) != webcases.Describe(want) {
				t.Errorf("%s, %s: got %v, want %v", c.Name(), name, got, want)
			}
		}
	}
}

func TestARealLibraryKeepsDefaultsAndWrapsNoNumber(t *testing.T) {
	type message struct {
		ID    string
		Items []webcases.Item
		Small uint32
		Large uint64
	}
	for _, c := range []codec.Codec{goccy.Codec(), jsoniter.Compatible(), jsonv2.Codec(), segmentio.Codec()} {
		library := must(jsonx.New(c))
		for _, body := range []string{
			`null`, `{"ID":null}`, `{"Items":[{"count":2}]}`, `{"Large":"x","ID":"a"}`,
			`{"Small":4294967295,"Large":18446744073709551615}`, `{"Small":5000000000}`, `{"Large":30000000000000000000}`,
		} {
			for _, newTarget := range []func() *message{
				func() *message { return new(message) },
				func() *message { return &message{ID: "from the path", Items: []webcases.Item{{ID: "kept"}}, Large: 7} },
			} {
				outcome := func(library jsonx.Library) map[string]webcases.Outcome {
					target := newTarget()
					err := library.Unmarshal([]byte(body), target)
					return map[string]webcases.Outcome{c.Name() + " " + body: {Error: webcases.Describe(err), Target: target}}
				}
				webcases.Compare(t, outcome(library), outcome(jsonx.Standard()))
			}
		}
	}
}

// Fiber, pgx and Echo 5 reuse the buffer that they decode from.
func TestADecodedValueSharesNothingWithItsInput(t *testing.T) {
	all := libraries(t)
	for _, c := range []codec.Codec{goccy.Codec(), jsoniter.Compatible(), jsonv2.Codec(), segmentio.Codec()} {
		all[c.Name()] = must(jsonx.New(c))
	}
	const body = `{"id":"text","items":[{"id":"more"}],"extra":{"key":["value"]},"raw":[1,2],"state":"new"}`
	for name, library := range all {
		var got, want webcases.Order
		buffer := []byte(body)
		err := errors.Join(library.Unmarshal(buffer, &got), jsonx.Standard().Unmarshal(buffer, &want))
		clear(buffer)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// generated has a method with a value receiver, as easyjson's generator writes it.
type generated struct{ n int }

func (g generated) MarshalEasyJSON(w *jwriter.Writer) { w.Int(g.n) }

func TestEasyJSONWritesANilPointerAsNull(t *testing.T) {
	library := must(jsonx.New(easyjson.Codec()))
	for want, v := range map[string]*generated{"null": nil, "7": {7}} {
		if got, err := library.Marshal(v); string(got) != want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

var errRefused = errors.New("refused")

type refusing struct{ webcases.Foreign }

func (refusing) Unmarshal([]byte, any) error              { return errRefused }
func (refusing) Append(dst []byte, _ any) ([]byte, error) { return dst, errRefused }

func TestARuleOfTheUsersStillRefuses(t *testing.T) {
	limited := func(limits codec.Limits) jsonx.Library {
		codecs := []codec.Codec{stdjson.Codec()}
		return must(jsonx.NewSwitch(must(rollout.New(rollout.Policy{Stable: "encoding/json"}, codecs, rollout.Options{Limits: limits}))))
	}
	validate := func(any) error { return errRefused }
	for _, c := range []struct {
		library jsonx.Library
		want    error
	}{
		{must(jsonx.New(refusing{})), errRefused},
		{must(jsonx.New(must(json.New(codec.Options{Validate: validate})))), errRefused},
		{must(jsonx.New(must(json.New(codec.Options{Limits: codec.Limits{MaxDepth: 1}})))), codec.ErrTooDeep},
		{limited(codec.Limits{MaxDepth: 1}), codec.ErrTooDeep},
		{limited(codec.Limits{MaxSize: 4}), codec.ErrTooLarge},
	} {
		for _, withOption := range []bool{false, true} {
			decoder := c.library.NewDecoder(strings.NewReader(`{"items":[{}]}`))
			if withOption {
				decoder.DisallowUnknownFields()
			}
			if err := decoder.Decode(new(webcases.Order)); !errors.Is(err, c.want) {
				t.Errorf("%s, with an option %t: got %v, want %v", c.library.Name(), withOption, err, c.want)
			}
		}
	}
	if _, err := must(jsonx.New(refusing{})).Marshal(1); !errors.Is(err, errRefused) {
		t.Errorf("Marshal gave %v", err)
	}
}

// keeper breaks the rule that an unmarshaler must copy its text, which does no harm with a new Decoder for each message.
type keeper struct{ text []byte }

func (k *keeper) UnmarshalJSON(text []byte) error {
	k.text = text
	return nil
}

func TestAnUnmarshalersTextIsNotOverwrittenByALaterMessage(t *testing.T) {
	for name, c := range webcases.Codecs(t) {
		library := must(jsonx.New(c))
		var first, second keeper
		err := errors.Join(library.NewDecoder(strings.NewReader("[1]")).Decode(&first), library.NewDecoder(strings.NewReader("[2]")).Decode(&second))
		if err != nil || string(first.text) != "[1]" {
			t.Errorf("%s: got %s, %v", name, first.text, err)
		}
	}
}

type panicking struct{}

func (panicking) MarshalJSON() ([]byte, error) { panic(errRefused) }
func (*panicking) UnmarshalJSON([]byte) error  { panic(errRefused) }

func TestAMethodsPanicReachesTheFrameworksRecovery(t *testing.T) {
	recovered := func(call func()) (cause any) {
		defer func() { cause = recover() }()
		call()
		return nil
	}
	for name, library := range libraries(t) {
		encoding := recovered(func() { _, _ = library.Marshal(panicking{}) })
		decoding := recovered(func() { _ = library.NewDecoder(strings.NewReader("{}")).Decode(new(panicking)) })
		if encoding != any(errRefused) || decoding != any(errRefused) {
			t.Errorf("%s: recovered %v and %v", name, encoding, decoding)
		}
	}
}

func TestOnlyJSONIsTaken(t *testing.T) {
	_, err := jsonx.New(cbor.Default())
	if want := "jsonx: yard/cbor writes application/cbor: use a codec for application/json"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
	_, err = jsonx.NewSwitch(must(rollout.New(rollout.Policy{Stable: "yard/cbor"}, []codec.Codec{cbor.Default()}, rollout.Options{})))
	if want := "jsonx: the switch reads only application/cbor: give it a codec for application/json"; fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
	if _, err := jsonx.New(nil); err == nil {
		t.Error("a nil codec was taken")
	}
	if _, err := jsonx.NewSwitch(nil); err == nil {
		t.Error("a nil switch was taken")
	}
}

// call makes four encodes and four decodes of an Item, each in another way.
func call(t *testing.T, library jsonx.Library) {
	t.Helper()
	const body = `{"id":"a"}`
	item := webcases.Item{ID: "<"}
	_, marshalErr := library.Marshal(item)
	_, indentErr := library.MarshalIndent(item, "", " ")
	raw := library.NewEncoder(io.Discard)
	raw.SetEscapeHTML(false)
	strict := library.NewDecoder(strings.NewReader(body))
	strict.DisallowUnknownFields()
	err := errors.Join(marshalErr, indentErr, raw.Encode(item), library.NewEncoder(io.Discard).Encode(item),
		library.Unmarshal([]byte(body), new(webcases.Item)), library.NewDecoder(strings.NewReader(body)).Decode(new(webcases.Item)),
		strict.Decode(new(webcases.Item)), library.NewDecoder(strings.NewReader(body)).Decode(&item))
	if err != nil {
		t.Fatal(err)
	}
}

func TestASwitchAndItsRecorderSeeEachCallOnce(t *testing.T) {
	for name, policy := range map[string]rollout.Policy{
		"encoding/json":    {Stable: "encoding/json"},
		"yard/compat-json": {Stable: "encoding/json", Candidate: "yard/compat-json", CanaryPercent: 100},
	} {
		s := webcases.NewSwitch(t, policy)
		recorder, summary := webcases.NewRecorder(t)
		call(t, jsonx.Record(must(jsonx.NewSwitch(s)), recorder))
		if got, want := summary(), []string{"encoding/json Item: 4 encodes, 4 decodes, 2 samples"}; !slices.Equal(got, want) {
			t.Errorf("%s: recorded %q", name, got)
		}
		if encodes, decodes := webcases.Calls(s, name); encodes != 4 || decodes != 4 {
			t.Errorf("%s has %d encodes and %d decodes", name, encodes, decodes)
		}
	}
}

func TestAWrappedCodecIsRecordedOnEveryPath(t *testing.T) {
	for _, c := range []codec.Codec{stdjson.Codec(), json.Default(), goccy.Codec()} {
		recorder, summary := webcases.NewRecorder(t)
		call(t, must(jsonx.New(recorder.Wrap(c))))
		if got, want := summary(), []string{c.Name() + " Item: 4 encodes, 4 decodes, 2 samples"}; !slices.Equal(got, want) {
			t.Errorf("recorded %q", got)
		}
	}
}

func TestEachValueOfAStreamIsRecordedByItself(t *testing.T) {
	recorder, summary := webcases.NewRecorder(t)
	decoder := jsonx.Record(jsonx.Standard(), recorder).NewDecoder(strings.NewReader(` {"id":"a"} {"id":1} 12 "x" {"id":"}"} oops`))
	for _, target := range []any{new(webcases.Item), new(webcases.Item), new(int), new(string), new(webcases.Item), new(int)} {
		_ = decoder.Decode(target) // The second and the last fail, and are not counted.
	}
	want := []string{
		"encoding/json Item: 0 encodes, 2 decodes, 2 samples",
		"encoding/json int: 0 encodes, 1 decodes, 1 samples",
		"encoding/json string: 0 encodes, 1 decodes, 1 samples",
	}
	if got := summary(); !slices.Equal(got, want) {
		t.Errorf("recorded %q", got)
	}
}
