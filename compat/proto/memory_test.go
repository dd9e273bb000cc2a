package proto_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"weak"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"

	yard "github.com/marshalyard/yard/compat/proto"
)

// decodeMany returns enough copies of the sample that the later ones come from a learned bundle.
func decodeMany(t *testing.T) (all []*descriptorpb.FileDescriptorProto) {
	data := encoded(t, sample())
	for i := range 200 {
		m, input := new(descriptorpb.FileDescriptorProto), bytes.Clone(data)
		check(t, yard.Unmarshal(input, m))
		clear(input)
		all = append(all, m)
		if i%50 == 0 {
			runtime.GC()
		}
	}
	return all
}

func TestChangingOneDecodedValueChangesNoOther(t *testing.T) {
	change := func(m *descriptorpb.FileDescriptorProto) *descriptorpb.FileDescriptorProto {
		first := m.MessageType[0]
		first.Field = append(first.Field, &descriptorpb.FieldDescriptorProto{Name: new("added")})
		*first.Field[0].Number, *first.Name = -1, "changed"
		m.Dependency, m.PublicDependency = append(m.Dependency, "c.proto"), append(m.PublicDependency, -1, -1, -1)
		return m
	}
	all := decodeMany(t)
	for i := 0; i < len(all); i += 2 {
		change(all[i])
	}
	runtime.GC()
	decodeMany(t) // This reuses any memory that the collector has wrongly freed.
	for i, m := range all {
		if want := []proto.Message{change(sample()), sample()}[i%2]; !proto.Equal(m, want) {
			t.Fatalf("message %d is %v, want %v", i, m, want)
		}
	}
}

func TestAKeptMessageKeepsNoOtherAlive(t *testing.T) {
	var kept []*descriptorpb.FileDescriptorProto
	var dropped []weak.Pointer[descriptorpb.DescriptorProto]
	for i, m := range decodeMany(t) {
		if i%2 == 0 {
			kept = append(kept, m)
		} else {
			dropped = append(dropped, weak.Make(m.MessageType[0]))
		}
	}
	runtime.GC()
	if i := slices.IndexFunc(dropped, func(p weak.Pointer[descriptorpb.DescriptorProto]) bool { return p.Value() != nil }); i >= 0 {
		t.Errorf("dropped message %d is still alive", i)
	}
	runtime.KeepAlive(kept)
}

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func TestHostileInputTakesLinearMemory(t *testing.T) {
	needEngine(t)
	const repeats, mostPerByte = 20_000, 300
	for name, c := range map[string]struct {
		into proto.Message
		unit []byte
	}{
		"empty messages":            {new(descriptorpb.FileDescriptorProto), field(4, nil)},
		"lists that take turns":     {new(descriptorpb.FileDescriptorProto), slices.Concat(field(4, nil), field(3, nil), field(10, []byte{1}), []byte{0x58, 1})},
		"unknown among known":       {new(descriptorpb.FileDescriptorProto), slices.Concat(field(1, nil), field(99, nil))},
		"a message merged again":    {new(descriptorpb.FileDescriptorProto), field(9, field(1, nil))},
		"members that take turns":   {new(structpb.Value), slices.Concat(field(5, field(1, nil)), field(6, field(1, nil)))},
		"entries with the same key": {new(structpb.Struct), field(1, nil)},
		"a length that lies":        {new(descriptorpb.FileDescriptorProto), []byte{0x22, 0xFF, 0xFF, 0xFF, 0xFF, 0x07}},
	} {
		data := bytes.Repeat(c.unit, repeats)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := yard.Unmarshal(data, c.into)
		runtime.ReadMemStats(&after)
		if perByte := (after.TotalAlloc - before.TotalAlloc) / uint64(len(data)); perByte > mostPerByte || (err != nil) != (name == "a length that lies") {
			t.Errorf("%s: %d bytes for each of the input, and the error %v", name, perByte, err)
		}
	}
}
