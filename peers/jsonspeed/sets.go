package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/peers/messages"
	"github.com/marshalyard/yard/peers/pb/mapping"
)

// extraSets have what costs more in JSON than on the wire.
var extraSets = []messages.Set{
	{Name: "Well-known types", Load: repeated(wellKnown)},
	{Name: "Anys", Load: repeated(anys)},
	{Name: "Maps", Load: repeated(maps)},
	{Name: "256 floats", Load: repeated(floats)},
	{Name: "4 KiB of bytes", Load: repeated(blob)},
	{Name: "OTLP traces in dynamicpb", Load: dynamicTraces},
}

func repeated(one func(*rand.Rand) proto.Message) func(string) ([]proto.Message, error) {
	return func(string) (all []proto.Message, _ error) {
		r := rand.New(rand.NewPCG(1, 2))
		for range 50 {
			all = append(all, one(r))
		}
		return all, nil
	}
}

func wellKnown(r *rand.Rand) proto.Message {
	return &mapping.Known{
		Timestamp:   timestamppb.New(time.Unix(1_740_000_000, r.Int64N(1e16))),
		Duration:    durationpb.New(time.Duration(r.IntN(1e5)) * time.Millisecond),
		FieldMask:   &fieldmaskpb.FieldMask{Paths: []string{"user.display_name", "photo"}},
		Int64Value:  wrapperspb.Int64(r.Int64()),
		StringValue: wrapperspb.String(fmt.Sprint("projects/", r.Int32())),
	}
}

func anys(r *rand.Rand) proto.Message {
	m := new(mapping.Known)
	for range 4 {
		packed, err := anypb.New(&mapping.Scalars{OneString: fmt.Sprint("users/", r.Int32()), OneInt64: r.Int64(), OneLevel: mapping.Level_HIGH})
		check(err)
		m.Anys = append(m.Anys, packed)
	}
	return m
}

func maps(r *rand.Rand) proto.Message {
	m := &mapping.Maps{StringToString: map[string]string{}, StringToInt32: map[string]int32{}, Sint64ToInt64: map[int64]int64{}}
	for range 12 {
		key := fmt.Sprintf("label-%x", r.Int32())
		m.StringToString[key], m.StringToInt32[key], m.Sint64ToInt64[r.Int64N(1e6)] = fmt.Sprint(r.Int32()), r.Int32N(1000), r.Int64N(1e9)
	}
	return m
}

func floats(r *rand.Rand) proto.Message {
	m := new(mapping.Scalars)
	for range 256 {
		m.ManyFloat = append(m.ManyFloat, float32(r.NormFloat64()/10))
	}
	return m
}

func blob(r *rand.Rand) proto.Message {
	m := &mapping.Scalars{OneBytes: make([]byte, 4096)}
	for i := range m.OneBytes {
		m.OneBytes[i] = byte(r.Uint32())
	}
	return m
}

func dynamicTraces(folder string) ([]proto.Message, error) {
	all, err := messages.All[0].Load(folder)
	for i, m := range all {
		data, err := proto.Marshal(m)
		check(err)
		all[i] = dynamicpb.NewMessage(m.ProtoReflect().Descriptor())
		check(proto.Unmarshal(data, all[i]))
	}
	return all, err
}
