package lab

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	yardjson "github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compatcbor "github.com/marshalyard/yard/compat/cbor"
	compatmsgpack "github.com/marshalyard/yard/compat/msgpack"
	"github.com/marshalyard/yard/internal/adapterutil"
)

// withStreams is encoding/json with a change to its Encoder or Decoder.
func withStreams(change func(*adapterutil.Streams)) codec.Codec {
	c := *stdjson.Codec().(*adapterutil.Codec)
	c.ID = "streaming"
	change(&c.Streams)
	return &c
}

func TestALossThatOnlyAnEncoderOrDecoderCausesRulesACodecOut(t *testing.T) {
	for name, change := range map[string]func(*adapterutil.Streams){
		"encoder": func(s *adapterutil.Streams) {
			s.Encode = func(w io.Writer, v any) error {
				changed := *v.(*reading)
				changed.Count = 0
				return json.NewEncoder(w).Encode(changed)
			}
		},
		"decoder": func(s *adapterutil.Streams) {
			s.Decode = func(r io.Reader, v any) error {
				err := json.NewDecoder(r).Decode(v)
				v.(*reading).Count = 0
				return err
			}
		},
	} {
		r := Check(withStreams(change), readings, CheckOptions{})
		if r.Fidelity != Lossy || len(r.Differences) != 1 {
			t.Fatalf("%s: got %+v", name, r)
		}
		if d := r.Differences[0]; d.Path != "/count" || d.Count != 2 || !strings.HasSuffix(d.What, InStreams) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestAnEncoderOrDecoderThatFailsIsNamed(t *testing.T) {
	refused := errors.New("refused")
	var shared []float64
	for want, change := range map[string]func(*adapterutil.Streams){
		"message 1: with an Encoder: refused":          func(s *adapterutil.Streams) { s.Encode = func(io.Writer, any) error { return refused } },
		"message 1: with an Encoder: decoding: unexp":  func(s *adapterutil.Streams) { s.Encode = func(io.Writer, any) error { return nil } },
		"message 1: with a Decoder: decoding: refused": func(s *adapterutil.Streams) { s.Decode = func(io.Reader, any) error { return refused } },
		"its Decoder returns memory that the next Decoder overwrites": func(s *adapterutil.Streams) {
			s.Decode = func(r io.Reader, v any) error {
				got := v.(*reading)
				err := json.NewDecoder(r).Decode(got)
				if len(got.Values) > 0 {
					shared = append(shared[:0], got.Values...)
					got.Values = shared
				}
				return err
			}
		},
	} {
		shared = make([]float64, 0, 100)
		if r := Check(withStreams(change), tame, CheckOptions{}); r.Status != Failed || !strings.HasPrefix(r.Error, want) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
}

func TestEachOfYardsCodecsHasItsOwnStreamsExceptForProtobuf(t *testing.T) {
	for _, c := range []codec.Codec{yardjson.Default(), cbor.Default(), msgpack.Default(), compatcbor.Codec(), compatmsgpack.Codec()} {
		if r := Check(c, tame, CheckOptions{}); !r.OwnStreams || !r.Faithful() {
			t.Errorf("%s: got %+v", c.Name(), r)
		}
	}
	for _, c := range []codec.Codec{protobuf.Default(), protobufgo.Codec()} {
		if _, ok := ownStreams(c); ok {
			t.Errorf("%s would put a length before a body", c.Name())
		}
	}
}

func TestTheStreamTasksCallTheCodecsOwnOnAPlainWriterAndReader(t *testing.T) {
	var written, read []string
	c := withStreams(func(s *adapterutil.Streams) {
		s.Encode = func(w io.Writer, v any) error {
			if _, hasShortCut := w.(io.StringWriter); !hasShortCut {
				written = append(written, *v.(*string))
			}
			return nil
		}
		s.Decode = func(r io.Reader, v any) error {
			data, err := io.ReadAll(r)
			if _, hasShortCut := r.(io.WriterTo); !hasShortCut && *v.(*string) == "" {
				read = append(read, string(data))
			}
			*v.(*string) = "left over"
			return err
		}
	})
	timeStreams(t, NewSubject(c, []string{"a", "b"}))
	if strings.Join(written, " ") != "a b" || strings.Join(read, " ") != `"a" "b"` {
		t.Errorf("wrote %q and read %q", written, read)
	}
}

func TestACodecWithoutStreamsWorksOnWholeMessages(t *testing.T) {
	var names string
	s := NewSubject(altered("whole", func(r *reading) { names += r.Name }), readings)
	timeStreams(t, s)
	if names != "ab" || string(s.response.data) != string(s.encoded[1]) {
		t.Errorf("read %q, and last wrote %s", names, s.response.data)
	}
}

func timeStreams(t *testing.T, s *LocalSubject) {
	t.Helper()
	if err := errors.Join(s.Load(), s.pass(EncodeStream)(), s.pass(DecodeStream)()); err != nil {
		t.Fatal(err)
	}
}
