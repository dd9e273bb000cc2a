package worker

import (
	"os"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/schema"
)

// SurveyMain is the whole of a program that prints a type's Survey, after Mark.
func SurveyMain[T any]() {
	plan.NumberInOrder = true
	s := SurveyOf(reflect.TypeFor[T]())
	if isMessage[T]() {
		set := FileSet(any(new(T)).(proto.Message).ProtoReflect().Descriptor().ParentFile())
		var err error
		if s.Descriptors, err = proto.Marshal(set); err != nil {
			panic(err)
		}
	}
	writeMarked(os.Stdout, s)
}

// SurveyOf surveys a type that is not a generated message.
func SurveyOf(t reflect.Type) Survey {
	var (
		s   Survey
		err error
	)
	if s.Schema, err = schema.FromGo(t); err != nil {
		s.Schema, s.SchemaProblem = nil, err.Error()
	}
	if s.Proto, err = protobuf.Describe(t, ProtoPackage); err != nil {
		s.ProtoProblem = err.Error()
	}
	for method := range reflect.PointerTo(t).Methods() {
		s.Methods = append(s.Methods, method.Name)
	}
	s.Renumbered = renumbered(plan.For(t), map[*plan.Type]bool{})
	return s
}

func renumbered(t *plan.Type, seen map[*plan.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	for i := range t.Steps {
		if renumbered(t.Steps[i].Type, seen) {
			return true
		}
	}
	return t.Renumbered || renumbered(t.Elem, seen)
}

// FileSet returns a .proto file after all that it imports, as a generator wants them.
func FileSet(file protoreflect.FileDescriptor) *descriptorpb.FileDescriptorSet {
	set, seen := new(descriptorpb.FileDescriptorSet), map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i))
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	add(file)
	return set
}
