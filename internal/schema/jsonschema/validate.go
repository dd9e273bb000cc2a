package jsonschema

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// A Validation says how some messages fared against a schema.
type Validation struct {
	Messages   int         `json:"messages"`
	Invalid    int         `json:"invalid"`
	Violations []Violation `json:"violations,omitempty"`
}

// A Violation is a rule of the schema that was broken, with its first example.
type Violation struct {
	Rule    string `json:"rule"` // A JSON Pointer into the schema, after "FILE#" if it is in another file.
	Count   int    `json:"count"`
	Message int    `json:"message"` // Which message has the first example, counted from 1.
	Path    string `json:"path"`
	What    string `json:"what"`
}

// Place returns the path for a person.
func (v Violation) Place() string { return cmp.Or(display.Excerpt(v.Path), "the top") }

const mostViolations = 20

// Validate adds one message to the tally.
func (s *Schema) Validate(data []byte, tally *Validation) {
	tally.Messages++
	err := lab.Safely(func() error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return s.compiled.Validate(value)
	})
	if err == nil {
		return
	}
	tally.Invalid++
	found := []Violation{{What: "cannot be validated: " + display.Excerpt(err.Error())}}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		found = violationsOf(invalid, s.address)
	}
	for _, v := range found {
		if i := slices.IndexFunc(tally.Violations, func(known Violation) bool { return known.Rule == v.Rule }); i >= 0 {
			tally.Violations[i].Count++
		} else if len(tally.Violations) < mostViolations {
			v.Count, v.Message = 1, tally.Messages
			tally.Violations = append(tally.Violations, v)
		}
	}
}

var english = message.NewPrinter(language.English)

// violationsOf returns the leaves of an error's tree, in an order that does not change from run to run.
func violationsOf(err *jsonschema.ValidationError, main string) []Violation {
	var all []Violation
	for _, cause := range err.Causes {
		all = append(all, violationsOf(cause, main)...)
	}
	slices.SortStableFunc(all, func(x, y Violation) int { return strings.Compare(x.Path, y.Path) })
	switch err.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		// Every branch failed. The one that got furthest is the one that was meant.
		if len(all) > 0 {
			return []Violation{slices.MaxFunc(all, func(x, y Violation) int { return strings.Count(x.Path, "/") - strings.Count(y.Path, "/") })}
		}
	case *kind.Group, *kind.Schema, *kind.Reference, *kind.AllOf:
		if len(all) > 0 {
			return all
		}
	}
	file, rule, _ := strings.Cut(err.SchemaURL, "#")
	if folder, _ := path.Split(main); file != main {
		rule = strings.TrimPrefix(file, folder) + "#" + rule
	}
	return []Violation{{
		Rule: rule + pointer(err.ErrorKind.KeywordPath()), Path: pointer(err.InstanceLocation),
		What: display.Excerpt(err.ErrorKind.LocalizedString(english)),
	}}
}

func pointer(steps []string) (text string) {
	for _, step := range steps {
		text += display.PointerStep(step)
	}
	return text
}
