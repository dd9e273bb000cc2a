package protofile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/input"
)

// An ImportPath lists the folders of -I, in the order in which they are searched. It may be empty.
//
// A file below one of the folders is compiled as protoc does it: it is known by its path from that
// folder, and its imports come from the folders alone. protoc refuses any other file. Here such a
// file looks beside itself and in the folders above it first, so that a copy of an older release's
// tree gets its own files, and not today's. Then come the import path and the current folder.
type ImportPath []string

const descriptorProto = "google/protobuf/descriptor.proto"

// Load compiles a file with its imports. The name is a path on the disk, or else from one of the folders.
func (p ImportPath) Load(ctx context.Context, name string) (protoreflect.FileDescriptor, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	name = p.onDisk(name)
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a .proto file", name)
	}
	importName, isBelow := p.importName(name)
	if first, _ := p.Locate(name, importName); isBelow && !isSameFile(first, info) {
		return nil, fmt.Errorf("%s is hidden by %s, whose folder comes first: name that file, or change the order of -I", name, first)
	}
	if own, _ := p.Locate(name, descriptorProto); isSameFile(own, info) {
		importName = descriptorProto // The compiler reads that file by itself, and would find every symbol twice.
	}
	open := func(imported string) (io.ReadCloser, error) {
		path, found := p.Locate(name, imported)
		switch {
		case !found && isBelow:
			return nil, fmt.Errorf("cannot find %s in %s: add its folder with -I", imported, strings.Join(p, " or "))
		case !found:
			return nil, fmt.Errorf("cannot find %s beside the file, above it or in the current folder: add its folder with -I", imported)
		}
		text, err := input.ReadText(path)
		return io.NopCloser(strings.NewReader(text)), err
	}
	file, err := compile(ctx, importName, &protocompile.SourceResolver{Accessor: open})
	if failed, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		at := failed.GetPosition()
		at.Filename, _ = p.Locate(name, at.Filename)
		return nil, fmt.Errorf("%v: %w", at, failed.Unwrap())
	}
	return file, err
}

// Locate finds an import on the disk, for the file that Load was given as name.
// It also finds that file itself, by its descriptor's path. If it finds nothing, it returns imported.
func (p ImportPath) Locate(name, imported string) (path string, found bool) {
	name = p.onDisk(name)
	if _, isBelow := p.importName(name); isBelow {
		return search(p, imported)
	}
	return search(slices.Concat(foldersAbove(name), []string(p), []string{"."}), imported)
}

// check refuses a misspelt folder, since a later one might then supply another version of a file.
func (p ImportPath) check() error {
	for _, folder := range p {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("-I %s: there is no such folder", folder)
		}
	}
	return nil
}

// onDisk returns name if that exists, and otherwise the first file of that name in the folders.
func (p ImportPath) onDisk(name string) string {
	if _, err := os.Stat(name); err == nil || !filepath.IsLocal(name) {
		return name
	}
	path, _ := search(p, name)
	return path
}

// importName returns a file's path from the first folder that it is below, or else its base name.
func (p ImportPath) importName(name string) (importName string, isBelow bool) {
	// Abs fails only if the current folder is gone, and then Rel fails too.
	absolute, _ := filepath.Abs(name)
	for _, folder := range p {
		root, _ := filepath.Abs(folder)
		if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative), true
		}
	}
	return filepath.Base(name), false
}

// foldersAbove lists the folders that hold a file, the nearest first.
func foldersAbove(name string) []string {
	absolute, _ := filepath.Abs(name) // If this fails, the list only ends sooner.
	var folders []string
	for folder := name; absolute != filepath.Dir(absolute); absolute = filepath.Dir(absolute) {
		folder = filepath.Join(folder, "..")
		folders = append(folders, folder)
	}
	return folders
}

func search(folders []string, name string) (path string, found bool) {
	for _, folder := range folders {
		path = filepath.Join(folder, name)
		if _, err := os.Stat(path); err == nil {
			return path, true
		}
	}
	return name, false
}

func isSameFile(path string, info os.FileInfo) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(other, info)
}
