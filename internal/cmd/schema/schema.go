// Package schema is the work behind `yard schema`: it prints the shape of messages,
// compares that with an older one, or numbers a type's fields.
package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/schema/protofile"
	"github.com/marshalyard/yard/internal/worker"
)

// A Language is one in which a schema can be printed.
type Language string

// The languages.
const (
	Go         Language = "go"
	Proto      Language = "proto"
	JSONSchema Language = "jsonschema"
)

// Options say what to describe.
type Options struct {
	staging.Source
	staging.Host
	Name    string // Name names an inferred type; "" takes the name from the file's.
	Package string // Package names the package in Go or in the .proto; "" means the default.
	// ImportPath has the folders of -I, for the .proto files that are compared.
	ImportPath protofile.ImportPath
	// Note is told of choices that may surprise.
	Note func(string)
}

// A shape is a message's, from any source.
type shape struct {
	worker.Survey
	name string
}

const (
	defaultPackage  = "messages"
	provisionalNote = "Fields without a yard number are numbered in order here, and the Protobuf codec refuses them. --write-tags gives them numbers."
)

// Print writes the shape in a language.
func Print(ctx context.Context, w io.Writer, language Language, options Options) error {
	pkg := cmp.Or(options.Package, defaultPackage)
	switch {
	case language == Go && (!token.IsIdentifier(pkg) || pkg == "_"):
		return fmt.Errorf("--package %s is no name for a Go package: write one such as orders", display.Printable(pkg))
	case language == JSONSchema && options.Package != "":
		return errors.New("a JSON Schema has no package: leave out --package")
	}
	s, err := options.shape(ctx)
	if err != nil {
		return err
	}
	var text []byte
	switch {
	case language == Proto:
		text, err = s.proto(pkg)
	case s.Schema == nil:
		err = errors.New(s.SchemaProblem)
	case language == Go:
		text, err = s.Schema.Go(schema.GoStyle{Package: pkg})
	default:
		text, err = s.Schema.JSONSchema()
	}
	if err != nil {
		return err
	}
	if s.Renumbered && language != JSONSchema {
		options.Note(provisionalNote)
	}
	_, err = w.Write(text)
	return err
}

func (s shape) proto(pkg string) ([]byte, error) {
	switch {
	case s.Descriptors != nil:
		return nil, fmt.Errorf("%s is a generated message: use the .proto that it came from", s.name)
	case s.Proto == "":
		return nil, errors.New(s.ProtoProblem)
	}
	text, err := s.ProtoIn(pkg)
	return []byte(text), err
}

func (o Options) open(ctx context.Context) (*harness.Harness, error) {
	return harness.Open(ctx, harness.Options{Sources: o.Sources, Timeout: o.Timeout, Progress: o.Building})
}

func (o Options) shape(ctx context.Context) (shape, error) {
	if err := o.Validate(); err != nil {
		return shape{}, err
	}
	switch w, builtIn := workload.Find(o.Workload); {
	case o.Type != "" && len(o.Files) > 0:
		return shape{}, errors.New("a schema comes from samples or from --type: leave out one of them")
	case o.Name != "" && len(o.Files) == 0:
		return shape{}, errors.New("--name is for a type that is inferred from samples")
	case o.namesProto():
		return shape{}, errors.New("a .proto file can only be compared with an older one: add --against")
	case builtIn:
		return shape{Survey: worker.SurveyOf(w.Type), name: w.Type.Name()}, nil
	case o.Type == "":
		return o.infer(ctx)
	}
	h, err := o.open(ctx)
	if err != nil {
		return shape{}, err
	}
	defer h.Close()
	t, err := h.FindType(ctx, o.Type)
	if err != nil {
		return shape{}, err
	}
	return shape{Survey: t.Survey, name: t.Name}, nil
}

func (o Options) infer(ctx context.Context) (shape, error) {
	if o.Name != "" && !schema.IsTypeName(o.Name) {
		return shape{}, fmt.Errorf("--name %s is no name for a type: write ASCII letters and digits with a capital first, such as Order", display.Printable(o.Name))
	}
	var samples schema.Samples
	o.Progress("Reading", -1)
	summary, err := input.ReadContext(ctx, o.Files, o.Input, func(m input.Message) error { return samples.Add(m.Data) })
	if err != nil {
		return shape{}, err
	}
	if summary.Messages == 0 {
		return shape{}, errors.New("no messages to describe: the array is empty")
	}
	inferred, notes := samples.Infer(schema.NameAfter(o.Files))
	if o.Name != "" {
		inferred, notes = samples.InferAs(o.Name)
	}
	if len(summary.Ignored) > 0 {
		notes = append(notes, "Left out, since their names do not say JSON: "+display.Excerpt(strings.Join(summary.Ignored, ", ")))
	}
	for _, note := range notes {
		o.Note(note)
	}
	return shape{Survey: worker.SurveyOfSamples(inferred), name: inferred.Name}, nil
}
