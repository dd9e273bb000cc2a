package worker

import (
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// A MessageFile says what Go code was generated for a .proto file.
type MessageFile struct {
	Path string // Path is the .proto file's.
	// GoPackage is the import path of the code, which the file's own go_package need not give.
	GoPackage string
	Editions  bool // Editions is whether the file has an edition in place of a syntax.
	Opaque    bool // Opaque is whether any of its messages has the Opaque API.
	HasVT     bool // HasVT is whether any of its messages has vtprotobuf's methods.
}

// messageFiles returns Survey.Files. It leaves out the files for which the program has no code.
func messageFiles(root protoreflect.MessageDescriptor) []MessageFile {
	var found []MessageFile
	queue := []protoreflect.FileDescriptor{root.ParentFile()}
	for i := 0; i < len(queue); i++ {
		file := MessageFile{Path: queue[i].Path(), Editions: queue[i].Syntax() == protoreflect.Editions}
		for _, message := range withNested(queue[i].Messages()) {
			file.learn(message)
			for j := range message.Fields().Len() {
				held := message.Fields().Get(j).Message()
				if held != nil && !held.IsPlaceholder() && !slices.Contains(queue, held.ParentFile()) {
					queue = append(queue, held.ParentFile())
				}
			}
		}
		if file.GoPackage != "" {
			found = append(found, file)
		}
	}
	return found
}

func withNested(messages protoreflect.MessageDescriptors) []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	for i := range messages.Len() {
		all = append(all, messages.Get(i))
		all = append(all, withNested(messages.Get(i).Messages())...)
	}
	return all
}

// learn adds what the Go type of one of the file's messages shows.
func (f *MessageFile) learn(message protoreflect.MessageDescriptor) {
	registered, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName())
	if err != nil {
		return // A map's entry has no Go type.
	}
	pointer := reflect.TypeOf(registered.Zero().Interface())
	if strings.HasPrefix(pointer.Elem().PkgPath(), "google.golang.org/protobuf/internal/") {
		return // This is the wrapper around a message of the first Go API.
	}
	f.GoPackage = pointer.Elem().PkgPath()
	_, hasVT := pointer.MethodByName("SizeVT")
	f.HasVT = f.HasVT || hasVT
	state, _ := pointer.Elem().FieldByName("state")
	f.Opaque = f.Opaque || strings.HasPrefix(state.Tag.Get("protogen"), "opaque")
}
