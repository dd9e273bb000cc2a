package convert

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/sourcecontextpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/typepb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/internal/schema/protofile"
)

// wellKnownFiles declare the types that an Any may hold even if no file imports them.
var wellKnownFiles = []protoreflect.FileDescriptor{
	anypb.File_google_protobuf_any_proto,
	apipb.File_google_protobuf_api_proto,
	durationpb.File_google_protobuf_duration_proto,
	emptypb.File_google_protobuf_empty_proto,
	fieldmaskpb.File_google_protobuf_field_mask_proto,
	sourcecontextpb.File_google_protobuf_source_context_proto,
	structpb.File_google_protobuf_struct_proto,
	timestamppb.File_google_protobuf_timestamp_proto,
	typepb.File_google_protobuf_type_proto,
	wrapperspb.File_google_protobuf_wrappers_proto,
}

// loadSchema compiles the files of --proto, and finds the message of --message in them.
func loadSchema(options Options) (*schema, error) {
	s := &schema{types: new(protoregistry.Types), protoJSON: options.ProtoJSON}
	var notFound []error
	for _, name := range options.Protos {
		file, err := options.ImportPath.Load(context.Background(), name)
		if err == nil {
			err = s.addWithImports(file, map[string]bool{})
		}
		if err != nil {
			return nil, fmt.Errorf("--proto: %w", err)
		}
		message, err := protofile.Find(file, options.Message)
		switch {
		case err != nil:
			notFound = append(notFound, err)
		case s.root != nil && s.root.FullName() != message.FullName():
			return nil, fmt.Errorf("--message must name one of %s and %s", s.root.FullName(), message.FullName())
		default:
			s.root = message
		}
	}
	if s.root == nil {
		return nil, errors.Join(notFound...)
	}
	return s, s.addWellKnown()
}

func (s *schema) addWithImports(file protoreflect.FileDescriptor, seen map[string]bool) error {
	if seen[file.Path()] {
		return nil
	}
	seen[file.Path()] = true
	for i := range file.Imports().Len() {
		if err := s.addWithImports(file.Imports().Get(i).FileDescriptor, seen); err != nil {
			return err
		}
	}
	for _, m := range protofile.Messages(file) {
		if err := errors.Join(s.addMessage(m), s.addExtensions(m.Extensions())); err != nil {
			return err
		}
	}
	return s.addExtensions(file.Extensions())
}

// addMessage registers a message. Two files of --proto may both bring it, by importing one file.
func (s *schema) addMessage(m protoreflect.MessageDescriptor) error {
	earlier, err := s.types.FindMessageByName(m.FullName())
	if err != nil {
		return s.types.RegisterMessage(dynamicpb.NewMessageType(m))
	}
	if !haveSameFields(earlier.Descriptor(), m) {
		return declaredTwice(earlier.Descriptor(), m)
	}
	return nil
}

func (s *schema) addExtensions(extensions protoreflect.ExtensionDescriptors) error {
	for i := range extensions.Len() {
		x := extensions.Get(i)
		earlier, err := s.types.FindExtensionByName(x.FullName())
		if err != nil {
			if err := s.types.RegisterExtension(dynamicpb.NewExtensionType(x)); err != nil {
				return errors.New(reason(err))
			}
		} else if !isSameField(earlier.TypeDescriptor(), x) {
			return declaredTwice(earlier.TypeDescriptor(), x)
		}
	}
	return nil
}

// addWellKnown registers the well-known types that the files lack. Where the files have their own
// copy of one with a special form, that must have the usual fields, which the conversion relies on.
func (s *schema) addWellKnown() error {
	for _, file := range wellKnownFiles {
		for _, m := range protofile.Messages(file) {
			if _, err := s.types.FindMessageByName(m.FullName()); err == nil && !hasSpecialJSON(m) {
				continue
			}
			if err := s.addMessage(m); err != nil {
				return fmt.Errorf("--proto: %w", err)
			}
		}
	}
	return nil
}

func declaredTwice(first, second protoreflect.Descriptor) error {
	return fmt.Errorf("%s and %s declare %s differently", first.ParentFile().Path(), second.ParentFile().Path(), first.FullName())
}

func haveSameFields(x, y protoreflect.MessageDescriptor) bool {
	if x.Fields().Len() != y.Fields().Len() {
		return false
	}
	for i := range x.Fields().Len() {
		f := x.Fields().Get(i)
		if other := y.Fields().ByNumber(f.Number()); other == nil || !isSameField(f, other) {
			return false
		}
	}
	return true
}

func isSameField(x, y protoreflect.FieldDescriptor) bool {
	first, second := protodesc.ToFieldDescriptorProto(x), protodesc.ToFieldDescriptorProto(y)
	// Custom options from two compilations never compare equal.
	first.Options, second.Options = nil, nil
	return proto.Equal(first, second)
}
