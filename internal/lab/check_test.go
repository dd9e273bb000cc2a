package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	yardjson "github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

type reading struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
	On     *bool     `json:"on,omitempty"`
	Count  int64     `json:"count,omitzero"`
	At     time.Time `json:"at"`
}

var (
	noon     = time.Date(2024, 5, 6, 12, 0, 0, 0, time.UTC)
	readings = []reading{{"a", []float64{1.5, 0.123456789}, nil, 1, noon}, {"b", []float64{2.987654321}, new(true), 2, noon}}
	tame     = []reading{{"a", []float64{1.5}, nil, 1, noon}}
)

// altered is encoding/json with a change to what it decodes.
func altered(name string, change func(*reading)) *adapterutil.Codec {
	std := stdjson.Codec()
	return &adapterutil.Codec{ID: name, MediaType: mediatype.JSON, AppendFunc: std.Append, UnmarshalFunc: func(data []byte, v any) error {
		err := std.Unmarshal(data, v)
		if r, ok := v.(*reading); ok {
			change(r)
		}
		return err
	}}
}

func TestALossOnTheSamplesHasItsPathCountAndExample(t *testing.T) {
	r := Check(jsoniter.Fastest(), readings, CheckOptions{})
	want := Difference{Path: "/values/1", Field: "/values/*", What: "cuts digits", Lossy: true, Count: 2, Want: "0.123456789", Got: "0.123457"}
	if r.Fidelity != Lossy || !slices.Equal(r.Differences, []Difference{want}) || r.BytesMatch != OtherBytes {
		t.Errorf("got %+v", r)
	}
}

func TestWhatOnlyAProbeFindsIsACaveat(t *testing.T) {
	for want, c := range map[string]codec.Codec{
		"cuts floats": jsoniter.Fastest(), "writes the zero value unlike encoding/json": jsoniter.Compatible(), "drops time offsets": msgpack.Default(),
		"loses false or 0 behind a pointer": gob.Codec(), "swaps nil and empty": gob.Codec(), `would leak a json:"-" field`: gob.Codec(),
		"changes extreme integers": altered("narrow", func(r *reading) { r.Count = int64(int32(r.Count)) }),
		"cuts nanoseconds":         altered("coarse", func(r *reading) { r.At = r.At.Truncate(time.Millisecond) }),
		"fails on unusual text": altered("fragile", func(r *reading) {
			if len(r.Name) > 10 {
				panic("too long")
			}
		}),
	} {
		if r := Check(c, tame, CheckOptions{}); !r.Faithful() || !slices.Contains(r.Caveats, want) || len(r.Probes) != len(r.Caveats) {
			t.Errorf("no %q in %+v", want, r)
		}
	}
	for _, c := range []codec.Codec{stdjson.Codec(), yardjson.Default(), cbor.Default()} {
		if r := Check(c, []*reading{&readings[0]}, CheckOptions{}); r.Fidelity != Exact || r.Caveats != nil {
			t.Errorf("got %+v", r)
		}
	}
}

func TestALostOffsetIsALossUnlessAllowed(t *testing.T) {
	values := []reading{{At: noon.In(time.FixedZone("", 3600))}}
	for allow, want := range map[bool]Fidelity{false: Lossy, true: Equivalent} {
		if r := Check(msgpack.Default(), values, CheckOptions{AllowOffsets: allow}); r.Fidelity != want || r.Differences[0].Path != "/at" {
			t.Errorf("got %+v", r)
		}
	}
}

func TestALeakOfTheTypesOwnFieldRulesACodecOut(t *testing.T) {
	type login struct {
		User  string
		Token string `json:"-"`
	}
	writesOnly := &adapterutil.Codec{ID: "writes only", MediaType: "text/x", UnmarshalFunc: json.Unmarshal, AppendFunc: func(dst []byte, v any) ([]byte, error) {
		l, _ := v.(*login)
		return stdjson.Codec().Append(dst, map[string]string{"User": l.User, "debug": l.Token})
	}}
	for _, c := range []codec.Codec{gob.Codec(), writesOnly} {
		if r := Check(c, []login{{User: "u"}}, CheckOptions{}); r.Fidelity != Lossy || r.Differences[0].Path != "/Token" {
			t.Errorf("got %+v", r)
		}
	}
	if r := Check(cbor.Default(), []login{{"u", "t"}}, CheckOptions{}); r.Fidelity != Exact {
		t.Errorf("got %+v", r)
	}
}

func TestBytesAreComparedWithEncodingJSONs(t *testing.T) {
	rewriting := func(old, with string) codec.Codec {
		return &adapterutil.Codec{ID: "rewrites", MediaType: mediatype.JSON, UnmarshalFunc: json.Unmarshal, AppendFunc: func(dst []byte, v any) ([]byte, error) {
			data, err := json.Marshal(v)
			return append(dst, bytes.ReplaceAll(data, []byte(old), []byte(with))...), err
		}}
	}
	for want, c := range map[Match]codec.Codec{
		SameBytes: yardjson.Default(), SameMeaning: rewriting("1.5", "15e-1"), OtherBytes: rewriting("name", "NAME"), "": cbor.Default(),
	} {
		if r := Check(c, tame, CheckOptions{}); r.BytesMatch != want || r.Fidelity != Exact || (r.Mismatch != "") != (want == OtherBytes) {
			t.Errorf("want %q: %+v", want, r)
		}
	}
}

func TestAppendIsCheckedAsWellAsMarshal(t *testing.T) {
	c := altered("two-faced", func(*reading) {})
	c.MarshalFunc, c.AppendFunc = json.Marshal, func(dst []byte, _ any) ([]byte, error) { return append(dst, "{}"...), nil }
	if r := Check(c, tame, CheckOptions{}); r.Fidelity != Lossy {
		t.Errorf("got %+v", r)
	}
}

func TestAResultThatSharesItsInputIsNoticed(t *testing.T) {
	c := &adapterutil.Codec{
		ID: "borrows", MediaType: "application/octet-stream",
		AppendFunc:    func(dst []byte, v any) ([]byte, error) { return append(dst, *v.(*[]byte)...), nil },
		UnmarshalFunc: func(data []byte, v any) error { *v.(*[]byte) = data; return nil },
	}
	if r := Check(c, [][]byte{{1}}, CheckOptions{}); !slices.Contains(r.Caveats, sharesInput) {
		t.Errorf("got %+v", r)
	}
}

func TestAFailureNamesItsMessage(t *testing.T) {
	c := altered("fails", func(r *reading) {
		if r.Name == "b" {
			panic(errors.New("no \x1b[2J"))
		}
	})
	if r := Check(c, readings, CheckOptions{}); r.Status != Failed || r.Error != `message 2: decoding: panic: no \x1b[2J` || r.Faithful() {
		t.Errorf("got %+v", r)
	}
}

func TestABreachOfTheCodecContractIsAFailure(t *testing.T) {
	var shared []byte
	overwrites, reuses, mutates := altered("a", func(*reading) {}), altered("b", func(*reading) {}), altered("c", func(*reading) {})
	overwrites.AppendFunc = func(dst []byte, v any) ([]byte, error) { return stdjson.Codec().Append(dst[:0], v) }
	reuses.MarshalFunc = func(v any) (_ []byte, err error) {
		shared, err = stdjson.Codec().Append(shared[:0], v)
		return shared, err
	}
	mutates.MarshalFunc = func(v any) ([]byte, error) {
		v.(*reading).Name = ""
		return json.Marshal(v)
	}
	for want, c := range map[string]codec.Codec{"overwrote": overwrites, "next call overwrites": reuses, "changed the value": mutates, "is nil": nil} {
		if r := Check(c, slices.Clone(tame), CheckOptions{}); r.Status != Failed || !strings.Contains(r.Error, want) {
			t.Errorf("no %q in %+v", want, r)
		}
	}
}

type currency string

func (c *currency) UnmarshalText(text []byte) error {
	if *c = currency(text); *c != "EUR" {
		return errors.New("unknown currency")
	}
	return nil
}

type token string

func (token) MarshalJSON() ([]byte, error) { return []byte(`"redacted"`), nil }

func TestProbesCopeWithTypesThatValidateOrRedact(t *testing.T) {
	type payment struct {
		Currency currency
		Amount   float64
		Token    token
	}
	samples := []payment{{Currency: "EUR", Amount: 1, Token: "redacted"}}
	for want, r := range map[string]Result{
		"cuts floats": Check(jsoniter.Fastest(), samples, CheckOptions{}),
		"not fully probed, since the type refuses made-up values": Check(jsoniter.Fastest(), samples[:0], CheckOptions{}),
		"writes text that a type's own marshaler hides":           Check(gob.Codec(), samples, CheckOptions{}),
		"fails on a value with every field set": Check(stdjson.Codec(), []struct{ Body any }{{}}, CheckOptions{
			Reference: gob.Codec(), Probes: []any{&struct{ Body any }{complex(1, 2)}},
		}),
	} {
		if !slices.Contains(r.Caveats, want) {
			t.Errorf("no %q in %+v", want, r)
		}
	}
	if r := Check(cbor.Default(), samples, CheckOptions{}); r.Caveats != nil {
		t.Errorf("got %+v", r)
	}
}
