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

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/schema/protofile"
)

// Against writes what the shape breaks of an older .proto file or folder, and reports whether that is
// nothing. The shape may be another file or folder. message names the old message, if need be.
func Against(ctx context.Context, w io.Writer, oldName, message string, options Options) (compatible bool, err error) {
	c := comparison{Options: options, oldName: oldName}
	if err := c.load(ctx, message); err != nil {
		return false, fmt.Errorf("--against: %w", err)
	}
	hasProtos := options.namesProto() || c.namesProtoFolder()
	if hasProtos {
		err = c.withVersion(ctx)
	} else {
		err = c.withShape(ctx)
	}
	if err != nil {
		return false, err
	}
	for _, f := range c.Findings {
		if line := fmt.Sprintf("%s: %s: %s", c.place(f.Old), protofile.ShortName(f.Old), display.Printable(f.What)); f.Breaks {
			c.breaks = append(c.breaks, line)
		} else {
			options.Note(line)
		}
	}
	var skipped []string
	for _, what := range slices.Concat(c.skipped, c.NotCompared()) {
		skipped = append(skipped, "Not compared: "+what+".")
	}
	if len(c.breaks) == 0 {
		_, err = fmt.Fprintf(w, "Compatible with %s. %s\n%s\n", oldName, c.summary(), strings.Join(skipped, "\n"))
		return true, err
	}
	// The output then has one line for each break, and nothing else.
	for _, line := range skipped {
		options.Note(line)
	}
	if len(options.Files) > 0 && !hasProtos {
		options.Note("Samples have no numbers, so their fields are numbered as first seen. To keep numbers, compare a Go type: --type.")
	}
	_, err = fmt.Fprintln(w, strings.Join(c.breaks, "\n"))
	return false, err
}

func (o Options) namesOneFile() bool { return len(o.Files) == 1 && o.Type == "" && o.Workload == "" }

func (o Options) namesProto() bool { return o.namesOneFile() && protofile.IsProtoName(o.Files[0]) }

// namesProtoFolder tells a folder of .proto files from a folder of samples, which may have a .proto file beside them.
func (c *comparison) namesProtoFolder() bool {
	if !c.namesOneFile() || !isFolder(c.Files[0]) {
		return false
	}
	if isFolder(c.oldName) {
		return true
	}
	// A folder that cannot be read gets its error as one of samples.
	protos, _ := protofile.FilesBelow(c.Files[0])
	entries, _ := os.ReadDir(c.Files[0])
	hasSamples := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(filepath.Ext(e.Name()), "json") })
	return len(protos) > 0 && !hasSamples
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

type comparison struct {
	Options
	*protofile.Comparison
	oldName string
	old     *protofile.Version
	chosen  protoreflect.MessageDescriptor // It is nil without --message.

	breaks, skipped []string
}

func (c *comparison) load(ctx context.Context, message string) (err error) {
	if c.old, err = c.ImportPath.LoadVersion(ctx, c.oldName); err != nil {
		return err
	}
	c.Comparison = protofile.NewComparison(c.old)
	if c.old.IsEmpty() {
		return fmt.Errorf("%s declares no message", c.oldName)
	}
	if message != "" {
		c.chosen, err = protofile.FindAmong(c.old.Messages(), c.oldName, message)
	}
	return err
}

func (c *comparison) summary() string {
	text := fmt.Sprintf("Messages compared: %d.", c.Counts.Messages)
	for _, other := range []struct {
		name  string
		count int
	}{{"Enums", c.Counts.Enums}, {"Extensions", c.Counts.Extensions}, {"Services", c.Counts.Services}} {
		if other.count > 0 {
			text += fmt.Sprintf(" %s: %d.", other.name, other.count)
		}
	}
	return text
}

// withShape compares the root of a Go type or of samples with one old message.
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
	old, err := c.oldMessage(root)
	if err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	c.Add(old, root)
	return nil
}

// oldMessage returns the message of the root's name, or else a file's first, which is where yard prints a root.
func (c *comparison) oldMessage(root protoreflect.MessageDescriptor) (protoreflect.MessageDescriptor, error) {
	if c.chosen != nil {
		return c.chosen, nil
	}
	messages := c.old.Messages()
	var named []protoreflect.MessageDescriptor
	for _, m := range messages {
		if m.FullName() == root.FullName() {
			return m, nil
		}
		if protofile.ShortName(m) == protofile.ShortName(root) {
			named = append(named, m)
		}
	}
	switch {
	case len(named) > 0:
		messages = named
	case len(messages) > 0 && len(c.old.Files) == 1:
		messages = messages[:1]
	}
	return protofile.FindAmong(messages, c.oldName, "")
}

// withVersion compares a newer file or folder.
func (c *comparison) withVersion(ctx context.Context) error {
	now, err := c.ImportPath.LoadVersion(ctx, c.Files[0])
	if err != nil {
		return err
	}
	if now.IsEmpty() {
		return fmt.Errorf("%s declares no message", c.Files[0])
	}
	c.AddVersion(now, c.chosen)
	for _, note := range c.Notes {
		c.Note(note)
	}
	if shared := c.old.SharedImports(now); len(shared) > 0 {
		names := strings.Join(shared, ", ")
		c.Note("Both sides import the same " + names + ", so a change there goes unseen. Keep the older version with the old files.")
		c.skipped = append(c.skipped, "the imports that both sides share")
	}
	return nil
}

// place says where something old is declared.
func (c *comparison) place(d protoreflect.Descriptor) string {
	at := d.ParentFile().SourceLocations().ByDescriptor(d)
	return fmt.Sprintf("%s:%d:%d", c.old.Path(d), at.StartLine+1, at.StartColumn+1)
}
