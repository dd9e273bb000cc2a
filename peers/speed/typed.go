package main

import (
	"bytes"
	"log"
	"reflect"

	"github.com/bytedance/sonic"
	sonicencoder "github.com/bytedance/sonic/encoder"
	fxamacker "github.com/fxamacker/cbor/v2"
	goccy "github.com/goccy/go-json"
	"github.com/tinylib/msgp/msgp"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/lab"
)

// A match is one format on one set: yard first, then its peers.
type match struct {
	format, peer, set string
	encode, decode    []lab.Contender
}

// A player encodes into a reused buffer, and decodes into a reused variable.
type player[T any] struct {
	name   string
	encode func([]byte, *T) ([]byte, error)
	decode func([]byte, *T) error
}

// enter adds a player to the match, after checking that it gives the values back.
func enter[T any](m *match, values []T, p player[T]) {
	encoded := make([][]byte, len(values))
	for i := range values {
		data, err := p.encode(nil, &values[i])
		check(err)
		var back T
		encoded[i] = bytes.Clone(data)
		check(p.decode(encoded[i], &back))
		if !reflect.DeepEqual(&back, &values[i]) {
			log.Fatalf("%s changed %s %d", p.name, m.set, i)
		}
	}
	var (
		buffer       []byte
		target, zero T
	)
	m.encode = append(m.encode, lab.Contender{Codec: p.name, Ops: len(values), Run: func() (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			buffer, err = p.encode(buffer[:0], &values[i])
		}
		return err
	}})
	m.decode = append(m.decode, lab.Contender{Codec: p.name, Ops: len(values), Run: func() (err error) {
		for i := 0; i < len(encoded) && err == nil; i++ {
			target = zero
			err = p.decode(encoded[i], &target)
		}
		return err
	}})
}

func byInterface[T any](name string, encode func([]byte, any) ([]byte, error), decode func([]byte, any) error) player[T] {
	return player[T]{name,
		func(b []byte, v *T) ([]byte, error) { return encode(b, v) },
		func(b []byte, v *T) error { return decode(b, v) },
	}
}

type generatedMsgp[T any] interface {
	*T
	msgp.Marshaler
	msgp.Unmarshaler
}

type generatedVT[T any] interface {
	*T
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

func measure[T, Twin any, M generatedMsgp[T], V generatedVT[Twin]](set string, values []T) {
	all := []match{
		{format: "JSON", peer: "goccy or sonic"}, {format: "CBOR", peer: "fxamacker/cbor"},
		{format: "MessagePack", peer: "msgp"}, {format: "Protobuf", peer: "vtprotobuf"},
	}
	for i := range all {
		all[i].set = set
	}
	var buffer bytes.Buffer
	goccyEncoder := goccy.NewEncoder(&buffer)
	enter(&all[0], values, byInterface[T]("yard/json", json.Append, json.Unmarshal))
	enter(&all[0], values, byInterface[T]("goccy", func(_ []byte, v any) ([]byte, error) {
		buffer.Reset()
		err := goccyEncoder.Encode(v)
		return buffer.Bytes(), err
	}, goccy.Unmarshal))
	enter(&all[0], values, byInterface[T]("sonic", func(b []byte, v any) ([]byte, error) {
		// These are the options of sonic.ConfigStd.
		err := sonicencoder.EncodeInto(&b, v, sonicencoder.CompatibleWithStd|sonicencoder.ValidateString)
		return b, err
	}, sonic.ConfigStd.Unmarshal))
	all[0].report()

	enter(&all[1], values, byInterface[T]("yard/cbor", cbor.Append, cbor.Unmarshal))
	enter(&all[1], values, byInterface[T]("fxamacker/cbor", func(_ []byte, v any) ([]byte, error) {
		buffer.Reset()
		err := fxamacker.MarshalToBuffer(v, &buffer)
		return buffer.Bytes(), err
	}, fxamacker.Unmarshal))
	all[1].report()

	enter(&all[2], values, byInterface[T]("yard/msgpack", msgpack.Append, msgpack.Unmarshal))
	enter(&all[2], values, player[T]{"msgp",
		func(b []byte, v *T) ([]byte, error) { return M(v).MarshalMsg(b) },
		func(b []byte, v *T) error { _, err := M(v).UnmarshalMsg(b); return err },
	})
	all[2].report()

	twins := make([]Twin, len(values))
	for i := range values {
		data, err := protobuf.Marshal(&values[i])
		check(err)
		check(V(&twins[i]).UnmarshalVT(data))
	}
	enter(&all[3], values, byInterface[T]("yard/protobuf", protobuf.Append, protobuf.Unmarshal))
	enter(&all[3], twins, player[Twin]{"vtprotobuf",
		func(b []byte, v *Twin) ([]byte, error) {
			size := V(v).SizeVT()
			if size > cap(b) {
				b = make([]byte, 2*size)
			}
			_, err := V(v).MarshalToSizedBufferVT(b[:size])
			return b[:size], err
		},
		func(b []byte, v *Twin) error { return V(v).UnmarshalVT(b) },
	})
	all[3].report()
}
