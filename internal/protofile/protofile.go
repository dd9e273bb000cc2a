// Package protofile compiles .proto files, and finds what one breaks of another.
package protofile

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/input"
)

// Load compiles a file. Its imports are sought beside it, and then from the current folder.
func Load(ctx context.Context, name string) (protoreflect.FileDescriptor, error) {
	if _, err := os.Stat(name); err != nil { // or a file in the current folder might stand in for it
		return nil, err
	}
	return compile(ctx, filepath.Base(name), &protocompile.SourceResolver{
		ImportPaths: []string{filepath.Dir(name), "."},
		Accessor: func(path string) (io.ReadCloser, error) {
			if _, err := os.Stat(path); err != nil {
				return nil, err
			}
			text, err := input.ReadText(path)
			return io.NopCloser(strings.NewReader(text)), err
		},
	})
}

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
