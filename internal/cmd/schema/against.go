package schema

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/schema/protofile"
)

// Against writes what the shape breaks of an older .proto file, and reports whether that is
// nothing. The shape may be another .proto file. message names the old message, if need be.
func Against(ctx context.Context, w io.Writer, oldFile, message string, options Options) (compatible bool, err error) {
	c := comparison{Options: options, oldFile: oldFile}
	if err := c.load(ctx, message); err != nil {
		return false, fmt.Errorf("--against: %w", err)
	}
	if options.namesProto() {
		err = c.withFile(ctx)
	} else {
		err = c.withShape(ctx)
	}
	if err != nil {
		return false, err
	}
	for _, f := range c.Findings {
		if line := fmt.Sprintf("%s: %s: %s", c.place(f.Old), shortName(f.Old), f.What); f.Breaks {
			c.breaks = append(c.breaks, line)
		} else {
			options.Note(line)
		}
	}
	if len(c.breaks) == 0 {
		_, err = fmt.Fprintf(w, "Compatible with %s. Messages compared: %d.\n", oldFile, c.Messages())
		return true, err
	}
	if len(options.Files) > 0 && !options.namesProto() {
		options.Note("Samples have no numbers, so their fields are numbered as first seen. To keep numbers, compare a Go type: --type.")
	}
	_, err = fmt.Fprintln(w, strings.Join(c.breaks, "\n"))
	return false, err
}

func (o Options) namesProto() bool {
	return len(o.Files) == 1 && filepath.Ext(o.Files[0]) == ".proto" && o.Type == "" && o.Workload == ""
}

type comparison struct {
	Options
	protofile.Comparison
	oldFile string
	old     protoreflect.FileDescriptor
	// wanted has the old messages that may be compared, and roots those of them that no field leads to.
	wanted, roots []protoreflect.MessageDescriptor
	breaks        []string
}

func (c *comparison) load(ctx context.Context, message string) (err error) {
	if c.old, err = c.ImportPath.Load(ctx, c.oldFile); err != nil {
		return err
	}
	c.wanted, c.roots = protofile.Messages(c.old), protofile.Roots(c.old)
	if message != "" || len(c.wanted) == 0 {
		chosen, err := protofile.Find(c.old, message)
		c.wanted, c.roots = []protoreflect.MessageDescriptor{chosen}, []protoreflect.MessageDescriptor{chosen}
		return err
	}
	return nil
}

// withShape compares the root with the old message of its name, or else the first, which is where yard prints a root.
func (c *comparison) withShape(ctx context.Context) error {
	s, err := c.shape(ctx)
	var root protoreflect.MessageDescriptor
	switch {
	case err != nil:
	case s.Descriptors != nil:
		root, err = s.Message()
	case s.ReusesNumber:
		c.breaks = append(c.breaks, s.ProtoProblem)
		c.Note("The rest can be compared once that is mended.")
		return nil
	case s.Proto == "":
		err = errors.New(s.ProtoProblem)
	default:
		var file protoreflect.FileDescriptor
		if file, err = protofile.Parse(ctx, s.Proto); err == nil {
			root = file.Messages().Get(0)
		}
	}
	if err != nil {
		return err
	}
	if s.Renumbered && s.Descriptors == nil {
		c.Note(provisionalNote)
	}
	c.Add(c.wanted[max(slices.IndexFunc(c.wanted, named(root)), 0)], root)
	return nil
}

// withFile pairs messages by name. If that leaves one root on each side, it has been renamed.
func (c *comparison) withFile(ctx context.Context) error {
	file, err := c.ImportPath.Load(ctx, c.Files[0])
	if err != nil {
		return err
	}
	now := protofile.Messages(file)
	if len(now) == 0 {
		return fmt.Errorf("%s declares no message", c.Files[0])
	}
	for _, old := range c.wanted {
		if i := slices.IndexFunc(now, named(old)); i >= 0 {
			c.Add(old, now[i])
		}
	}
	gone, added := absent(c.roots, now), absent(protofile.Roots(file), protofile.Messages(c.old))
	if len(gone) == 1 && len(added) == 1 {
		c.Note(fmt.Sprintf("%s is taken for the new name of %s.", shortName(added[0]), shortName(gone[0])))
		c.Add(gone[0], added[0])
		gone = nil
	}
	for _, old := range gone {
		c.Findings = append(c.Findings, protofile.Finding{Old: old, Breaks: true,
			What: "the new file has no such message: if it was renamed or retired, do the same here"})
	}
	c.noteSharedImports(c.old, map[string]bool{})
	return nil
}

// noteSharedImports says which files were compared with themselves.
func (c *comparison) noteSharedImports(file protoreflect.FileDescriptor, seen map[string]bool) {
	stat := func(from, imported string) os.FileInfo {
		path, _ := c.ImportPath.Locate(from, imported)
		info, _ := os.Stat(path) // Protobuf's own files are not on the disk, and a nil info matches no file.
		return info
	}
	for i := range file.Imports().Len() {
		imported := file.Imports().Get(i)
		if path := imported.Path(); !seen[path] {
			seen[path] = true
			if os.SameFile(stat(c.oldFile, path), stat(c.Files[0], path)) {
				c.Note("Both sides import the same " + path + ", so a change there goes unseen. Keep its older version with the old file.")
			}
			c.noteSharedImports(imported, seen)
		}
	}
}

func named(m protoreflect.MessageDescriptor) func(protoreflect.MessageDescriptor) bool {
	return func(other protoreflect.MessageDescriptor) bool { return shortName(other) == shortName(m) }
}

// absent returns the messages that have no namesake among others.
func absent(messages, others []protoreflect.MessageDescriptor) []protoreflect.MessageDescriptor {
	return slices.DeleteFunc(slices.Clone(messages), func(m protoreflect.MessageDescriptor) bool { return slices.ContainsFunc(others, named(m)) })
}

// shortName leaves out the package.
func shortName(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()), string(d.ParentFile().Package())+".")
}

// place says where something old is declared.
func (c *comparison) place(d protoreflect.Descriptor) string {
	name, _ := c.ImportPath.Locate(c.oldFile, d.ParentFile().Path())
	at := d.ParentFile().SourceLocations().ByDescriptor(d)
	return fmt.Sprintf("%s:%d:%d", name, at.StartLine+1, at.StartColumn+1)
}
