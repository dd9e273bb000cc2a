package main

import (
	"log"

	"buf.build/go/hyperpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	yard "github.com/marshalyard/yard/compat/proto"
	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/wirespeed/twins"
)

type vtMessage interface {
	proto.Message
	MarshalVT() ([]byte, error)
	UnmarshalVT([]byte) error
}

// vtType returns the type that has vtprotobuf's methods for m, or nil if there is none.
func vtType(m proto.Message) protoreflect.MessageType {
	if _, ok := m.(vtMessage); ok {
		return m.ProtoReflect().Type()
	}
	twin, _ := protoregistry.GlobalTypes.FindMessageByName(twins.Prefix + proto.MessageName(m))
	return twin
}

// each returns a contender that calls f on every input.
func each[T any](name string, inputs []T, f func(T) error) lab.Contender {
	return lab.Contender{Codec: name, Ops: len(inputs), Run: func() error {
		for _, input := range inputs {
			if err := f(input); err != nil {
				return err
			}
		}
		return nil
	}}
}

func encodings(all []proto.Message) (inputs [][]byte) {
	for _, m := range all {
		data, err := proto.Marshal(m)
		check(err)
		inputs = append(inputs, data)
	}
	return inputs
}

// encoded keeps each result, so that no encoder can put it on the stack.
var encoded []byte //nolint:unused // Nothing needs to read it.

// encoders gives every library messages that protobuf-go has decoded, so that they lie alike in memory.
func encoders(all []proto.Message) []lab.Contender {
	var own []proto.Message
	var vt []vtMessage
	twin := vtType(all[0])
	for i, data := range encodings(all) {
		own = append(own, all[i].ProtoReflect().New().Interface())
		check(proto.Unmarshal(data, own[i]))
		if twin != nil {
			vt = append(vt, twin.New().Interface().(vtMessage))
			check(proto.Unmarshal(data, vt[i]))
		}
	}
	contenders := []lab.Contender{
		each("yard/proto", own, func(m proto.Message) (err error) { encoded, err = yard.Marshal(m); return err }),
		each("protobuf-go", own, func(m proto.Message) (err error) { encoded, err = proto.Marshal(m); return err }),
	}
	if twin != nil {
		contenders = append(contenders, each("vtprotobuf", vt, func(m vtMessage) (err error) { encoded, err = m.MarshalVT(); return err }))
	}
	return contenders
}

func decoders(all []proto.Message) []lab.Contender {
	inputs, own := encodings(all), all[0].ProtoReflect().Type()
	for i, data := range inputs {
		back := own.New().Interface()
		check(yard.Unmarshal(data, back))
		if !proto.Equal(back, all[i]) {
			log.Fatalf("yard changed %s %d", proto.MessageName(back), i)
		}
	}
	var vt lab.Contender
	if twin := vtType(all[0]); twin != nil {
		vt = each("vtprotobuf", inputs, func(data []byte) error { return twin.New().Interface().(vtMessage).UnmarshalVT(data) })
	}
	compiled, shared := compileForHyperpb(own.Descriptor(), inputs), new(hyperpb.Shared)
	return []lab.Contender{
		each("yard/proto", inputs, func(data []byte) error { return yard.Unmarshal(data, own.New().Interface()) }),
		each("protobuf-go", inputs, func(data []byte) error { return proto.Unmarshal(data, own.New().Interface()) }),
		vt,
		each("hyperpb", inputs, func(data []byte) error { return hyperpb.NewMessage(compiled).Unmarshal(data) }),
		each("hyperpb, reusing memory", inputs, func(data []byte) error {
			defer shared.Free()
			return shared.NewMessage(compiled).Unmarshal(data)
		}),
	}
}

// compileForHyperpb gives hyperpb its best: a parser that is tuned on a profile of the very inputs.
func compileForHyperpb(message protoreflect.MessageDescriptor, inputs [][]byte) *hyperpb.MessageType {
	compiled := hyperpb.CompileMessageDescriptor(message, hyperpb.WithExtensionsFromTypes(protoregistry.GlobalTypes))
	profile := compiled.NewProfile()
	for _, data := range inputs {
		check(hyperpb.NewMessage(compiled).Unmarshal(data, hyperpb.WithRecordProfile(profile, 1)))
	}
	return compiled.Recompile(profile)
}
