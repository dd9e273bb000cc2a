//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package json_test

import (
	std "encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/compat/json"
)

// A reading has an UnmarshalJSONFrom that records what its decoder shows, and then does what readingMethod says.
type reading struct{ V any }

var readingMethod func(*jsontext.Decoder) error

func (*reading) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	called("UnmarshalJSONFrom", fmt.Append(nil, d.InputOffset(), d.StackDepth(), d.StackPointer()))
	return readingMethod(d)
}

func TestUnmarshalJSONFromSeesAndReportsTheSamePlace(t *testing.T) {
	type text struct{ V string }
	for name, method := range map[string]func(*jsontext.Decoder) error{
		"reads nothing":   func(*jsontext.Decoder) error { return nil },
		"declines":        func(*jsontext.Decoder) error { return errors.ErrUnsupported },
		"declines late":   func(d *jsontext.Decoder) error { return errors.Join(d.SkipValue(), errors.ErrUnsupported) },
		"fails early":     func(*jsontext.Decoder) error { return errPicky },
		"returns EOF":     func(*jsontext.Decoder) error { return io.EOF },
		"meets a number":  func(d *jsontext.Decoder) error { return jsonv2.UnmarshalDecode(d, new(text)) },
		"wraps its error": func(d *jsontext.Decoder) error { return fmt.Errorf("in: %w", jsonv2.UnmarshalDecode(d, new(text))) },
		"reads a part": func(d *jsontext.Decoder) error {
			_, err := d.ReadToken()
			return err
		},
		"decodes what it has read": func(d *jsontext.Decoder) error {
			value, _ := d.ReadValue()
			return std.Unmarshal(value, new(text))
		},
		"makes its own error": func(*jsontext.Decoder) error {
			return &std.UnmarshalTypeError{Value: "x", Type: reflect.TypeFor[int](), Offset: 1}
		},
	} {
		t.Run(name, func(t *testing.T) {
			readingMethod = method
			data := []byte(` {"A":[[1],{}], "L":[{"V":1}, {"V":[2]}], "M":{"a/b":{"V":3}}, "Z":4}`)
			decodesAlike(t, data, func() any {
				return new(struct {
					L []reading
					M map[string]reading
					Z int
				})
			})
		})
	}
}

func TestUnmarshalJSONFromGetsADecodersSettings(t *testing.T) {
	var got any
	readingMethod = func(d *jsontext.Decoder) error { return jsonv2.UnmarshalDecode(d, &got) }
	d := json.NewDecoder(strings.NewReader("1 2"))
	if err := d.Decode(new(reading)); err != nil || got != 1.0 {
		t.Errorf("got %#v, %v", got, err)
	}
	d.UseNumber()
	got = nil
	if err := d.Decode(new(reading)); err != nil || got != std.Number("2") {
		t.Errorf("with UseNumber, got %#v, %v", got, err)
	}
}

// A scribbler has an unmarshaler that writes over its text.
type scribbler struct{}

func (*scribbler) UnmarshalJSON(text []byte) error {
	clear(text)
	return nil
}

func TestUnmarshalJSONFromGetsItsValueWhateverEarlierMethodsDid(t *testing.T) {
	var got struct {
		Scribbler scribbler
		Greedy    reading
		Last      streamed
	}
	readingMethod = func(d *jsontext.Decoder) error { return errors.Join(d.SkipValue(), d.SkipValue(), d.SkipValue()) }
	for text, fails := range map[string]bool{`{"Scribbler":[1],"Last":{"V":5}}`: false, `{"Greedy":1,"Last":{"V":5}}`: true} {
		got.Last = streamed{}
		if err := json.Unmarshal([]byte(text), &got); (err != nil) != fails || got.Last.N != 5 {
			t.Errorf("%s: got %v, %v", text, got.Last, err)
		}
	}
}
