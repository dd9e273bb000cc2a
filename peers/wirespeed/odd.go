package main

import (
	"bytes"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/peers/messages"
	"github.com/marshalyard/yard/peers/pb"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

// oddSets are messages on which there is little to gain, or that take a path of their own.
var oddSets = []messages.Set{
	single("Empty", func() proto.Message { return new(emptypb.Empty) }),
	single("2 of 48 fields", func() proto.Message { return &pb.Repo{Id: 7, Private: true} }),
	single("900 bytes", func() proto.Message { return wrapperspb.Bytes(bytes.Repeat([]byte{7}, 900)) }),
	single("4 KB of bytes", func() proto.Message { return wrapperspb.Bytes(bytes.Repeat([]byte{7}, 4000)) }),
	single("1 MB of bytes", func() proto.Message { return wrapperspb.Bytes(bytes.Repeat([]byte{7}, 1e6)) }),
	single("Japanese text", func() proto.Message {
		return &pb.Address{Province: "東京都", City: "千代田区", Street: strings.Repeat("丸の内一丁目", 4), Zipcode: "〒100-0005"}
	}),
	single("Packed numbers", func() proto.Message {
		m := new(pb.Record)
		for i := range 2000 {
			m.Counters, m.Buckets = append(m.Counters, int64(i)*1000), append(m.Buckets, uint32(i%200))
		}
		return m
	}),
	single("Unpacked numbers", func() proto.Message {
		m := new(kinds.Lists)
		for i := range 500 {
			m.Numbers, m.Reals = append(m.Numbers, int32(i)), append(m.Reals, float64(i))
		}
		return m
	}),
	single("Unknown fields", func() proto.Message {
		var unknown []byte
		for number := range protowire.Number(20) {
			unknown = protowire.AppendString(protowire.AppendTag(unknown, 1+number, protowire.BytesType), "not in the schema")
		}
		m := new(emptypb.Empty)
		m.ProtoReflect().SetUnknown(unknown)
		return m
	}),
	single("An extension", func() proto.Message {
		m := new(kinds.Extendable)
		proto.SetExtension(m, kinds.E_Note, "fragile")
		return m
	}),
	single("500 levels", func() proto.Message {
		m := new(kinds.Scalars3)
		for range 500 {
			m = &kinds.Scalars3{Next: m}
		}
		return m
	}),
	single("Opaque API", func() proto.Message { return hidden() }),
	single("A lazy field", func() proto.Message { return kinds.Hidden_builder{Lazy: hidden()}.Build() }),
	single("dynamicpb", func() proto.Message {
		m := dynamicpb.NewMessage(hidden().ProtoReflect().Descriptor())
		proto.Merge(m, hidden())
		return m
	}),
}

func single(name string, build func() proto.Message) messages.Set {
	return messages.Set{Name: name, Load: func(string) ([]proto.Message, error) { return []proto.Message{build()}, nil }}
}

func hidden() *kinds.Hidden {
	var list []*kinds.Hidden
	for i := range int32(10) {
		list = append(list, kinds.Hidden_builder{Small: &i, Text: new("an element"), Real: new(1.5)}.Build())
	}
	return kinds.Hidden_builder{Flag: new(true), Texts: []string{"one", "two"}, List: list}.Build()
}
