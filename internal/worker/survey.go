package worker

import (
	"cmp"
	"os"
	"reflect"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/internal/engine/pbengine"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Survey is what the generators need to know about a type.
type Survey struct {
	// Schema and Proto are empty if the type has none, and the problems say why.
	Schema                      *schema.Schema
	Proto                       string
	SchemaProblem, ProtoProblem string
	// ReusesNumber is whether that is the ProtoProblem.
	ReusesNumber bool
	// HoldsHandedOver is whether the type holds a generated message whose fields Proto leaves out.
	HoldsHandedOver bool
	// Renumbered is whether any field got its Protobuf number by its place.
	Renumbered bool
	Methods    []string // Methods are those of a pointer to the type.
	// Descriptors is the FileDescriptorSet of a generated Protobuf message, with its own file last.
	Descriptors []byte
	FullName    string // FullName is that message's full name.
	// Files has that message's file, and then every file whose messages the code for an earlier one refers to.
	Files []MessageFile
}

// ProtoPackage is the package of a survey's .proto file.
const ProtoPackage = "yard.bench"

// ProtoIn returns the .proto file with another package.
func (s Survey) ProtoIn(protoPackage string) (string, error) {
	if err := pbengine.CheckPackage(protoPackage); err != nil {
		return "", err
	}
	return packageUse.ReplaceAllString(s.Proto, "${1}"+protoPackage), nil
}

// packageUse matches the package where it is declared or qualifies a type, and so not in a json_name.
var packageUse = regexp.MustCompile(`(?m)(^package |^  (?:repeated |map<\w+, )?\.)` + regexp.QuoteMeta(ProtoPackage))

// Message returns the descriptor of a generated message.
func (s Survey) Message() (protoreflect.MessageDescriptor, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(s.Descriptors, &set); err != nil {
		return nil, err
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, err
	}
	found, err := files.FindDescriptorByName(protoreflect.FullName(s.FullName))
	if err != nil {
		return nil, err
	}
	return found.(protoreflect.MessageDescriptor), nil
}

// SurveyOfSamples surveys a schema that was inferred.
func SurveyOfSamples(inferred *schema.Schema) Survey {
	s := Survey{Schema: inferred}
	var err error
	if s.Proto, err = inferred.Proto(ProtoPackage); err != nil {
		s.ProtoProblem = err.Error()
	}
	return s
}

// SurveyMain is the whole of a program that prints a type's Survey, after Mark.
func SurveyMain[T any]() {
	s := SurveyOf(reflect.TypeFor[T]())
	if isMessage[T]() {
		message := any(new(T)).(proto.Message).ProtoReflect().Descriptor()
		s.FullName, s.Files = string(message.FullName()), messageFiles(message)
		var err error
		if s.Descriptors, err = proto.Marshal(FileSet(message.ParentFile())); err != nil {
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
	if s.Proto, err = pbengine.Describe(t, ProtoPackage, pbengine.InOrder); err != nil {
		s.ProtoProblem = err.Error()
		s.ReusesNumber = pbengine.ReusesNumber(t, pbengine.InOrder)
	}
	for method := range reflect.PointerTo(t).Methods() {
		s.Methods = append(s.Methods, method.Name)
	}
	s.HoldsHandedOver = pbengine.HoldsHandedOver(t, pbengine.InOrder)
	s.Renumbered = renumbered(typeinfo.For(t), map[*typeinfo.Type]bool{})
	return s
}

// renumbered reports whether t, or a type inside it, has a field with no Protobuf number.
func renumbered(t *typeinfo.Type, seen map[*typeinfo.Type]bool) bool {
	if t == nil || seen[t] || pbengine.IsGenerated(t.Go) {
		return false
	}
	seen[t] = true
	t = cmp.Or(t.Nested, t)
	for i := range t.Fields {
		if renumbered(t.Fields[i].Type, seen) {
			return true
		}
	}
	return slices.Contains(t.Numbers(), 0) || renumbered(t.Elem, seen)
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
