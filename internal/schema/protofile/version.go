package protofile

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Version is one side of a comparison: a .proto file, or all those in a folder.
type Version struct {
	// Files leaves out what is only imported.
	Files []protoreflect.FileDescriptor
	// imported has the files that those import, at any depth. Each of Files has its own copies.
	imported []protoreflect.FileDescriptor
	// paths has the place on the disk of each file that has one.
	paths  map[protoreflect.FileDescriptor]string
	folder string // It is "" for a single file.
}

// LoadVersion compiles a file, or every .proto file below a folder.
func (p ImportPath) LoadVersion(ctx context.Context, name string) (*Version, error) {
	v := &Version{paths: map[protoreflect.FileDescriptor]string{}}
	names := []string{name}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		if names, err = FilesBelow(name); err != nil {
			return nil, err
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("the folder %s has no .proto file", name)
		}
		v.folder, p = name, p.forFolder(name, info)
	}
	for _, name := range names {
		file, err := p.Load(ctx, name)
		if err != nil {
			return nil, err
		}
		v.Files = append(v.Files, file)
		v.paths[file] = p.onDisk(name)
		v.addImports(file, map[string]bool{}, func(imported string) (string, bool) { return p.Locate(name, imported) })
	}
	return v, nil
}

// FilesBelow lists the .proto files in a folder and in those below it, except for hidden ones.
func FilesBelow(folder string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && IsProtoName(path):
			names = append(names, filepath.Join(folder, path))
		}
		return nil
	})
	return names, err
}

// IsProtoName reports whether a file's name ends in .proto.
func IsProtoName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".proto") }

// forFolder returns the import path that gives a folder's files their own tree first. It drops the
// folders above that one, which are searched anyway, and puts that one first if it is listed.
func (p ImportPath) forFolder(folder string, info os.FileInfo) ImportPath {
	var kept ImportPath
	for _, listed := range p {
		_, isAbove := ImportPath{listed}.importName(folder)
		switch {
		case isSameFile(listed, info):
			kept = slices.Insert(kept, 0, listed)
		case !isAbove:
			kept = append(kept, listed)
		}
	}
	return kept
}

func (v *Version) addImports(file protoreflect.FileDescriptor, seen map[string]bool, locate func(string) (string, bool)) {
	for _, imported := range all(file.Imports()) {
		if seen[imported.Path()] {
			continue
		}
		seen[imported.Path()] = true
		v.imported = append(v.imported, imported.FileDescriptor)
		if path, found := locate(imported.Path()); found {
			v.paths[imported.FileDescriptor] = path
		}
		v.addImports(imported.FileDescriptor, seen, locate)
	}
}

// Path returns the file in which something is declared.
func (v *Version) Path(d protoreflect.Descriptor) string {
	if path, ok := v.paths[d.ParentFile()]; ok {
		return path
	}
	return d.ParentFile().Path()
}

// pathInFolder is Path from the version's folder.
func (v *Version) pathInFolder(d protoreflect.Descriptor) string {
	path, _ := filepath.Rel(v.folder, v.Path(d)) // A file elsewhere has no such path.
	return path
}

// SharedImports lists the files that both versions import from the same place, where no change can be seen.
func (v *Version) SharedImports(other *Version) []string {
	theirs := map[string]string{}
	for _, file := range other.imported {
		theirs[file.Path()] = other.paths[file]
	}
	var shared []string
	for _, file := range v.imported {
		info, err := os.Stat(v.paths[file])
		if err == nil && isSameFile(theirs[file.Path()], info) {
			shared = append(shared, file.Path())
		}
	}
	slices.Sort(shared)
	return slices.Compact(shared)
}

// IsEmpty reports whether the version's own files declare nothing.
func (v *Version) IsEmpty() bool { return len(declarations(v.Files)) == 0 }

// Messages lists the messages of the version's own files.
func (v *Version) Messages() []protoreflect.MessageDescriptor {
	return only[protoreflect.MessageDescriptor](declarations(v.Files))
}

// declarations lists the messages, enums, extensions and services of some files.
func declarations(files []protoreflect.FileDescriptor) []protoreflect.Descriptor {
	var found []protoreflect.Descriptor
	for _, file := range files {
		found = appendAll(appendAll(found, all(file.Enums())), all(file.Extensions()))
		for _, m := range Messages(file) {
			found = appendAll(appendAll(append(found, m), all(m.Enums())), all(m.Extensions()))
		}
		found = appendAll(found, all(file.Services()))
	}
	return found
}

func appendAll[D protoreflect.Descriptor](to []protoreflect.Descriptor, more []D) []protoreflect.Descriptor {
	for _, d := range more {
		to = append(to, d)
	}
	return to
}

// only returns the descriptors of one kind.
func only[D protoreflect.Descriptor](descriptors []protoreflect.Descriptor) []D {
	var found []D
	for _, d := range descriptors {
		if wanted, ok := d.(D); ok {
			found = append(found, wanted)
		}
	}
	return found
}

// A list is any of protoreflect's.
type list[E any] interface {
	Len() int
	Get(int) E
}

func all[E any](l list[E]) []E {
	elements := make([]E, l.Len())
	for i := range elements {
		elements[i] = l.Get(i)
	}
	return elements
}

// ShortName returns a full name without the package.
func ShortName(d protoreflect.Descriptor) string {
	name := d.FullName()
	if _, isValue := d.(protoreflect.EnumValueDescriptor); isValue {
		name = d.Parent().FullName().Append(d.Name()) // Protobuf names a value as if it stood beside its enum.
	}
	return strings.TrimPrefix(string(name), string(d.ParentFile().Package())+".")
}
