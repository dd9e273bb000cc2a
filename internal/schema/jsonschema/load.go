// Package jsonschema validates JSON against a user's JSON Schema. It reads local files and
// never the network.
package jsonschema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/input"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
	address  string
}

// Load compiles a file, by the draft that it names, or else by 2020-12. Formats such as
// date-time are enforced, since that is where codecs differ.
func Load(name string) (*Schema, error) {
	document, err := readDocument(name)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.UseLoader(localFiles{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if failed, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("%s refers to %s: %w", name, display.Printable(failed.URL), failed.Err)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if why, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			v, problem := violationsOf(why, address)[0], "is no valid JSON Schema"
			if hasBadRegexAt(why, v.Path) {
				problem = "has a pattern that Go's regular expressions cannot read"
			}
			file := strings.Replace(strings.TrimSuffix(invalid.URL, "#"), address, name, 1)
			return nil, fmt.Errorf("%s %s: at %s: %s", file, problem, v.Place(), v.What)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, display.Printable(strings.ReplaceAll(err.Error(), address, "")))
	}
	// The library finds a cycle of references only when it validates, so it is given an empty object.
	err = compiled.Validate(map[string]any{})
	if why, ok := errors.AsType[*jsonschema.ValidationError](err); ok && caused[*kind.RefCycle](why) {
		return nil, fmt.Errorf("%s is no valid JSON Schema: its references go round in a circle", name)
	}
	main, _, _ := strings.Cut(compiled.Location, "#")
	return &Schema{compiled, main}, nil
}

// hasBadRegexAt reports whether an error's tree says that the value at path is no regular expression.
func hasBadRegexAt(err *jsonschema.ValidationError, path string) bool {
	if format, ok := err.ErrorKind.(*kind.Format); ok {
		return format.Want == "regex" && pointer(err.InstanceLocation) == path
	}
	return slices.ContainsFunc(err.Causes, func(cause *jsonschema.ValidationError) bool { return hasBadRegexAt(cause, path) })
}

// caused reports whether an error's tree has one of the kind K.
func caused[K jsonschema.ErrorKind](err *jsonschema.ValidationError) bool {
	_, ok := err.ErrorKind.(K)
	return ok || slices.ContainsFunc(err.Causes, caused[K])
}

// localFiles loads the files that a schema refers to, and refuses any other address.
type localFiles struct{}

func (localFiles) Load(address string) (any, error) {
	// With a host, Windows would take a file URL to a network share.
	parsed, err := url.Parse(address)
	isLocal := err == nil && parsed.Scheme == "file" && parsed.Host == "" && !strings.HasPrefix(parsed.Path, "//")
	if !isLocal {
		return nil, errors.New("yard fetches no remote reference: save it as a file, and refer to that from a schema with no remote $id")
	}
	name, err := jsonschema.FileLoader{}.ToFile(address)
	if err != nil {
		return nil, err
	}
	return readDocument(name)
}

func readDocument(name string) (document any, err error) {
	if name == "-" {
		return nil, errors.New("name a file: standard input is for the messages")
	}
	summary, err := input.Read([]string{name}, input.Options{Split: input.SplitNever}, func(m input.Message) (err error) {
		document, err = jsonschema.UnmarshalJSON(bytes.NewReader(m.Data))
		return err
	})
	if err == nil && summary.Messages != 1 {
		err = fmt.Errorf("%s holds %d JSON values, and a schema is one", name, summary.Messages)
	}
	return document, err
}
