// Package protofile compiles .proto files, and finds what one breaks of another.
package protofile

import (
	"context"
	"fmt"
	"slices"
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

// Roots lists the messages at the top of a file that none of its other messages holds.
func Roots(file protoreflect.FileDescriptor) []protoreflect.MessageDescriptor {
	held := map[protoreflect.MessageDescriptor]bool{}
	for _, m := range Messages(file) {
		for _, f := range fields(m) {
			if f.IsMap() {
				f = f.MapValue()
			}
			held[f.Message()] = held[f.Message()] || f.Message() != m
		}
	}
	return slices.DeleteFunc(Messages(file), func(m protoreflect.MessageDescriptor) bool { return held[m] || m.Parent() != m.ParentFile() })
}

// Find returns the message with a full name, or the end of one. A file with one message needs no name.
func Find(file protoreflect.FileDescriptor, name string) (protoreflect.MessageDescriptor, error) {
	var (
		names   []string
		matches []protoreflect.MessageDescriptor
	)
	for _, m := range Messages(file) {
		names = append(names, string(m.FullName()))
		if name == "" || strings.HasSuffix("."+string(m.FullName()), "."+strings.TrimPrefix(name, ".")) {
			matches = append(matches, m)
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s declares no message", file.Path())
	case len(matches) != 1:
		return nil, fmt.Errorf("--message must name one of the messages in %s: %s", file.Path(), strings.Join(names, ", "))
	}
	return matches[0], nil
}
