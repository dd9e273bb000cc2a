package convert

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"

	engine "github.com/marshalyard/yard/internal/typed/protobuf"
)

// loadMessage compiles a .proto file and finds a message by its full name or the end
// of it. A file with one message needs no name. Imports are sought beside the file,
// and then from the current folder.
func loadMessage(file, name string) (protoreflect.MessageDescriptor, error) {
	resolver := &protocompile.SourceResolver{ImportPaths: []string{filepath.Dir(file), "."}}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(resolver)}
	files, err := compiler.Compile(context.Background(), filepath.Base(file))
	if err != nil {
		return nil, fmt.Errorf("--proto: %w", err)
	}
	var (
		all     []string
		matches []protoreflect.MessageDescriptor
		visit   func(protoreflect.MessageDescriptors)
	)
	visit = func(messages protoreflect.MessageDescriptors) {
		for i := range messages.Len() {
			if m := messages.Get(i); !m.IsMapEntry() {
				all = append(all, string(m.FullName()))
				if name == "" || strings.HasSuffix("."+string(m.FullName()), "."+strings.TrimPrefix(name, ".")) {
					matches = append(matches, m)
				}
				visit(m.Messages())
			}
		}
	}
	if visit(files[0].Messages()); len(matches) != 1 {
		return nil, fmt.Errorf("--message must name one of the messages in %s: %s", file, strings.Join(all, ", "))
	}
	return matches[0], nil
}

// keyOf returns a field's name in a document: its json_name if the file sets one, and else its own.
func keyOf(f protoreflect.FieldDescriptor) string {
	if name := string(f.Name()); f.JSONName() == camelCase(name) {
		return name
	}
	return f.JSONName()
}

// camelCase returns the json_name that a field has by default.
func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		if word != "" {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// onlyField returns the field that a message stands for, if it is one of Protobuf's
// wrappers or of those that protobuf.Describe writes.
func onlyField(m protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if m.Fields().Len() != 1 {
		return nil
	}
	f := m.Fields().Get(0)
	if f.Name() == engine.WrappedField || f.Name() == engine.JSONTextField || m.ParentFile().Path() == "google/protobuf/wrappers.proto" {
		return f
	}
	return nil
}

const (
	timestampName = "google.protobuf.Timestamp"
	durationName  = "google.protobuf.Duration"
)

// isDynamicJSON reports whether a message is one of Protobuf's own types for JSON.
func isDynamicJSON(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Path() == "google/protobuf/struct.proto"
}
