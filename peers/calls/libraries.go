package main

import (
	"bytes"
	"io"
	"reflect"

	"github.com/bytedance/sonic"
	fxamacker "github.com/fxamacker/cbor/v2"
	goccy "github.com/goccy/go-json"
	segmentio "github.com/segmentio/encoding/json"
	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	compatcbor "github.com/marshalyard/yard/compat/cbor"
	compat "github.com/marshalyard/yard/compat/json"
	compatmsgpack "github.com/marshalyard/yard/compat/msgpack"
)

// A library is one way to encode and to decode.
type library struct {
	name      string
	marshal   func(v any) ([]byte, error)
	unmarshal func(data []byte, v any) error
}

var jsonCalls = []library{
	{"yard", json.Marshal, json.Unmarshal},
	{"goccy", goccy.Marshal, goccy.Unmarshal},
	{"sonic", sonic.ConfigStd.Marshal, sonic.ConfigStd.Unmarshal},
	{"segmentio", segmentio.Marshal, segmentio.Unmarshal},
}

var jsonOwningMemory = append([]library{owningMemory()}, jsonCalls[1:]...)

var jsonStreams = []library{
	streaming("yard",
		func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) },
		func(r io.Reader, v any) error { return json.NewDecoder(r).Decode(v) }),
	streaming("goccy",
		func(w io.Writer, v any) error { return goccy.NewEncoder(w).Encode(v) },
		func(r io.Reader, v any) error { return goccy.NewDecoder(r).Decode(v) }),
	streaming("sonic",
		func(w io.Writer, v any) error { return sonic.ConfigStd.NewEncoder(w).Encode(v) },
		func(r io.Reader, v any) error { return sonic.ConfigStd.NewDecoder(r).Decode(v) }),
}

// These race compat/json against codec/json.
var (
	compatCalls   = []library{{"compat", compat.Marshal, compat.Unmarshal}, jsonCalls[0]}
	compatStreams = []library{
		streaming("compat",
			func(w io.Writer, v any) error { return compat.NewEncoder(w).Encode(v) },
			func(r io.Reader, v any) error { return compat.NewDecoder(r).Decode(v) }),
		jsonStreams[0],
	}
)

var jsonIndenting = []library{
	indenting("yard", json.MarshalIndent),
	indenting("goccy", goccy.MarshalIndent),
	indenting("sonic", sonic.ConfigStd.MarshalIndent),
	indenting("segmentio", segmentio.MarshalIndent),
}

var cborCalls = []library{
	{"yard", cbor.Marshal, cbor.Unmarshal},
	{"fxamacker", fxamacker.Marshal, fxamackerDecoding().Unmarshal},
}

// vmihailenco runs both as it comes, when it writes Go's names, and with the json tags.
var msgpackCalls = []library{
	{"yard", msgpack.Marshal, msgpack.Unmarshal},
	{"vmihailenco", vmihailenco.Marshal, vmihailenco.Unmarshal},
	{"vmihailenco with tags", marshalWithTags, unmarshalWithTags},
}

// These race compat/cbor and compat/msgpack against the libraries that they replace, and against yard's own codecs.
var (
	compatCBOR    = library{"compat", compatcbor.Marshal, compatcbor.Unmarshal}
	compatMsgpack = library{"compat", compatmsgpack.Marshal, compatmsgpack.Unmarshal}

	cborOriginal    = []library{compatCBOR, {"fxamacker", fxamacker.Marshal, fxamacker.Unmarshal}}
	msgpackOriginal = []library{compatMsgpack, msgpackCalls[1]}
	cborOwn         = []library{compatCBOR, cborCalls[0]}
	msgpackOwn      = []library{compatMsgpack, msgpackCalls[0]}
	// With these two settings the bytes are nearly those of codec/msgpack.
	msgpackOwnWithTags = []library{compatMsgpackWithTags(), msgpackCalls[0]}
)

func compatMsgpackWithTags() library {
	c, err := compatmsgpack.New(compatmsgpack.Options{CustomStructTag: "json", UseCompactInts: true})
	check(err)
	return library{"compat", c.Marshal, c.Unmarshal}
}

// These race yard's streams against its own calls.
var (
	cborStreams = []library{
		streaming("stream",
			func(w io.Writer, v any) error { return cbor.NewEncoder(w).Encode(v) },
			func(r io.Reader, v any) error { return cbor.NewDecoder(r).Decode(v) }),
		cborCalls[0],
	}
	msgpackStreams = []library{
		streaming("stream",
			func(w io.Writer, v any) error { return msgpack.NewEncoder(w).Encode(v) },
			func(r io.Reader, v any) error { return msgpack.NewDecoder(r).Decode(v) }),
		msgpackCalls[0],
	}
)

// streaming makes a new Encoder or Decoder for each message. The writer and the reader
// are reused, as a server's connection is.
func streaming(name string, encode func(io.Writer, any) error, decode func(io.Reader, any) error) library {
	var (
		writer bytes.Buffer
		reader bytes.Reader
	)
	marshal := func(v any) ([]byte, error) {
		writer.Reset()
		err := encode(&writer, v)
		return writer.Bytes(), err
	}
	unmarshal := func(data []byte, v any) error {
		reader.Reset(data)
		return decode(&reader, v)
	}
	return library{name, marshal, unmarshal}
}

func indenting(name string, marshalIndent func(v any, prefix, indent string) ([]byte, error)) library {
	return library{name: name, marshal: func(v any) ([]byte, error) { return marshalIndent(v, "", "  ") }}
}

func owningMemory() library {
	c, err := json.New(codec.Options{OwnMemory: true})
	check(err)
	return library{"yard", c.Marshal, c.Unmarshal}
}

// fxamackerDecoding has the defaults, but gives the maps in an interface string keys, as yard does.
func fxamackerDecoding() fxamacker.DecMode {
	mode, err := fxamacker.DecOptions{DefaultMapType: reflect.TypeFor[map[string]any]()}.DecMode()
	check(err)
	return mode
}

func marshalWithTags(v any) ([]byte, error) {
	var buffer bytes.Buffer
	e := vmihailenco.GetEncoder()
	defer vmihailenco.PutEncoder(e)
	e.Reset(&buffer)
	e.SetCustomStructTag("json")
	err := e.Encode(v)
	return buffer.Bytes(), err
}

func unmarshalWithTags(data []byte, v any) error {
	d := vmihailenco.GetDecoder()
	defer vmihailenco.PutDecoder(d)
	d.Reset(bytes.NewReader(data))
	d.SetCustomStructTag("json")
	return d.Decode(v)
}
