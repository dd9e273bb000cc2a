package inputs_test

import (
	"bytes"
	std "encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/peers/inputs"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestOtherProjectsTypesMeanWhatEncodingJSONSays(t *testing.T) {
	folder := os.Getenv("YARD_TEST_DATA")
	if folder == "" {
		t.Skip("YARD_TEST_DATA is not set, and the payloads are public test files")
	}
	for _, in := range inputs.All {
		t.Run(in.Name, func(t *testing.T) {
			payloads, values, err := in.Load(folder)
			if err != nil || len(values) == 0 {
				t.Fatalf("%d messages, %v", len(values), err)
			}
			testkit.EachKernel(t, func(t *testing.T) {
				for i, v := range values {
					checkJSON(t, in, payloads[i], v)
					checkRoundTrip(t, must(cbor.New(codec.Options{})), in, v)
					checkRoundTrip(t, must(msgpack.New(codec.Options{})), in, v)
				}
			})
		})
	}
}

func checkJSON(t *testing.T, in inputs.Input, payload []byte, want any) {
	t.Helper()
	called, streamed := in.New(), in.New()
	must(0, json.Unmarshal(payload, called))
	must(0, json.NewDecoder(bytes.NewReader(payload)).Decode(streamed))
	if !reflect.DeepEqual(called, want) || !reflect.DeepEqual(streamed, want) {
		t.Fatalf("%.100s is read differently", payload)
	}
	for _, v := range []any{want, in.Copy(want)} {
		compactAlike := bytes.Equal(must(json.Marshal(v)), must(std.Marshal(v)))
		indentedAlike := bytes.Equal(must(json.MarshalIndent(v, "", " ")), must(std.MarshalIndent(v, "", " ")))
		if !compactAlike || !indentedAlike {
			t.Fatalf("%.100s is written differently from a %T", payload, v)
		}
	}
}

func checkRoundTrip(t *testing.T, c codec.Codec, in inputs.Input, v any) {
	t.Helper()
	back := in.New()
	must(0, c.Unmarshal(must(c.Marshal(v)), back))
	if want := must(std.Marshal(v)); !bytes.Equal(must(std.Marshal(back)), want) {
		t.Fatalf("%s changed %.100s", c.Name(), want)
	}
}
