package describe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/protofile"
)

// Against writes what the shape breaks of an older .proto file, and reports whether that is
// nothing. The shape may be another .proto file. message names the old message, if need be.
func Against(ctx context.Context, w io.Writer, oldFile, message string, options Options) (compatible bool, err error) {
	old, err := protofile.Load(ctx, oldFile)
	if err != nil {
		return false, fmt.Errorf("--against: %w", err)
	}
	roots, sampled, err := options.messages(ctx)
	if err != nil {
		return false, err
	}
	var c protofile.Comparison
	if err := pair(&c, old, roots, message); err != nil {
		return false, err
	}
	var out strings.Builder
	for _, f := range c.Findings {
		if line := fmt.Sprintf("%s: %s: %s", place(f.Old, old, oldFile), shortName(f.Old), f.What); f.Breaks {
			out.WriteString(line + "\n")
		} else {
			options.Note(line)
		}
	}
	if compatible = out.Len() == 0; compatible {
		fmt.Fprintf(&out, "Compatible with %s. Messages compared: %d.\n", oldFile, c.Messages())
	} else if sampled {
		options.Note("Samples have no numbers, so their fields are numbered as first seen. To keep numbers, compare a Go type: --type.")
	}
	_, err = io.WriteString(w, out.String())
	return compatible, err
}

// messages returns today's: all those of a .proto file, or else the shape's root.
func (o Options) messages(ctx context.Context) (roots []protoreflect.MessageDescriptor, sampled bool, err error) {
	if len(o.Files) == 1 && filepath.Ext(o.Files[0]) == ".proto" && o.Type == "" && o.Workload == "" {
		file, err := protofile.Load(ctx, o.Files[0])
		if err != nil {
			return nil, false, err
		}
		if roots = protofile.Messages(file); len(roots) == 0 {
			err = fmt.Errorf("%s declares no message", o.Files[0])
		}
		return roots, false, err
	}
	s, err := o.shape(ctx)
	if err != nil {
		return nil, false, err
	}
	if s.Descriptors != nil {
		root, err := s.Message()
		return []protoreflect.MessageDescriptor{root}, false, err
	}
	if s.Proto == "" {
		return nil, false, errors.New(s.ProtoProblem)
	}
	if s.Renumbered {
		o.Note(provisionalNote)
	}
	file, err := protofile.Parse(ctx, s.Proto)
	if err != nil {
		return nil, false, err
	}
	return protofile.Messages(file)[:1], s.sampled, nil
}

// pair compares each root with the old message of its name. If none has one, the first
// root goes with the old file's first message, which is where yard prints a root.
func pair(c *protofile.Comparison, old protoreflect.FileDescriptor, roots []protoreflect.MessageDescriptor, message string) error {
	candidates := protofile.Messages(old)
	if message != "" || len(candidates) == 0 {
		chosen, err := protofile.Find(old, message)
		if err != nil {
			return err
		}
		candidates = []protoreflect.MessageDescriptor{chosen}
	}
	for _, root := range roots {
		if i := slices.IndexFunc(candidates, func(m protoreflect.MessageDescriptor) bool { return shortName(m) == shortName(root) }); i >= 0 {
			c.Add(candidates[i], root)
		}
	}
	if c.Messages() == 0 {
		c.Add(candidates[0], roots[0])
	}
	return nil
}

// shortName leaves out the package.
func shortName(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()), string(d.ParentFile().Package())+".")
}

// place says where d is declared. The main file is called by the name that the user gave.
func place(d protoreflect.Descriptor, main protoreflect.FileDescriptor, name string) string {
	file := d.ParentFile()
	if file.Path() != main.Path() {
		name = file.Path()
	}
	at := file.SourceLocations().ByDescriptor(d)
	return fmt.Sprintf("%s:%d:%d", name, at.StartLine+1, at.StartColumn+1)
}
