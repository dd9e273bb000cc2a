// Package protofile compiles .proto files, and finds what one breaks of another.
package protofile

import (
	"context"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Parse compiles a source that imports only Protobuf's own files.
func Parse(ctx context.Context, source string) (protoreflect.FileDescriptor, error) {
	const name = "types.proto"
	return compile(ctx, name, &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{name: source})})
}

func compile(ctx context.Context, name string, resolver protocompile.Resolver) (protoreflect.FileDescriptor, error) {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(resolver), SourceInfoMode: protocompile.SourceInfoStandard}
	files, err := compiler.Compile(ctx, name)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

// A scope is a file or a message.
type scope interface {
	Messages() protoreflect.MessageDescriptors
}

// Messages lists a file's messages, each before those inside it.
func Messages(parent scope) []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	for i := range parent.Messages().Len() {
		if m := parent.Messages().Get(i); !m.IsMapEntry() {
			all = append(append(all, m), Messages(m)...)
		}
	}
	return all
}

// Find returns the message with a full name, or the end of one. A file with one message needs no name.
func Find(file protoreflect.FileDescriptor, name string) (protoreflect.MessageDescriptor, error) {
	return FindAmong(Messages(file), file.Path(), name)
}

// FindAmong is Find for a list of messages. source names where they come from.
func FindAmong(messages []protoreflect.MessageDescriptor, source, name string) (protoreflect.MessageDescriptor, error) {
	var (
		names   []string
		matches []protoreflect.MessageDescriptor
	)
	for _, m := range messages {
		names = append(names, string(m.FullName()))
		if name == "" || strings.HasSuffix("."+string(m.FullName()), "."+strings.TrimPrefix(name, ".")) {
			matches = append(matches, m)
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s declares no message", source)
	case len(matches) != 1:
		return nil, fmt.Errorf("--message must name one of the messages in %s: %s", source, strings.Join(names, ", "))
	}
	return matches[0], nil
}
