package convert

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/input"
)

// DefaultRedaction is the JSON that takes the place of a redacted value.
const DefaultRedaction = `"[REDACTED]"`

// A recipe is what the flags ask for, parsed and checked before any input is read. Its fields are in
// the order in which they apply to a message.
type recipe struct {
	conditions []*jsonpath.Filter

	redactions  *jsonpath.Query // It is nil if there are none.
	replacement any             // It is a dom.Value, which is put in the interface once and not for each message.
	// idle has the queries of --redact that have selected nothing so far.
	idle []*jsonpath.Query

	patches, merges []patchFile

	query *jsonpath.Query // It is nil without --query.
	picks []pick
}

type patchFile struct {
	flag  string // This is the flag with its argument, for errors.
	patch dom.Value
}

func newRecipe(o Options) (r recipe, err error) {
	for _, text := range o.Where {
		condition, err := jsonpath.ParseFilter(text)
		if err != nil {
			return r, queryError("--where", text, err)
		}
		o.warnOfPatterns("--where", text, condition.CheckPatterns())
		r.conditions = append(r.conditions, condition)
	}
	if err := r.addRedactions(o); err != nil {
		return r, err
	}
	if err := r.addPatches(o); err != nil {
		return r, err
	}
	queries, err := parseQueries("--query", o.Query)
	if err != nil {
		return r, err
	}
	for _, q := range queries {
		o.warnOfPatterns("--query", q.String(), q.CheckPatterns())
	}
	if len(queries) > 0 {
		r.query = jsonpath.Union(queries...)
	}
	r.picks, err = parsePicks(o.Pick)
	return r, err
}

func parseQueries(flag string, texts []string) ([]*jsonpath.Query, error) {
	var queries []*jsonpath.Query
	for _, text := range texts {
		q, err := jsonpath.Parse(text)
		if err != nil {
			return nil, queryError(flag, text, err)
		}
		queries = append(queries, q)
	}
	return queries, nil
}

// spell returns a flag with its argument, for a message.
func spell(flag, argument string) string { return flag + " '" + display.Excerpt(argument) + "'" }

// queryError names the flag and its argument as the source of a new error.
func queryError(flag, text string, err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Format = spell(flag, text)
	}
	return err
}

func (o Options) warnOfPatterns(flag, text string, err error) {
	if err != nil {
		o.warn("%v", queryError(flag, text, err))
	}
}

func (r *recipe) addRedactions(o Options) (err error) {
	r.idle, err = parseQueries("--redact", o.Redact)
	if err != nil || len(r.idle) == 0 {
		return err
	}
	for _, q := range r.idle {
		// An edit refuses some queries whatever the document is.
		if _, err := q.Delete(dom.NewObject(nil)); err != nil {
			return queryError("--redact", q.String(), err)
		}
	}
	r.redactions = jsonpath.Union(r.idle...)
	text := DefaultRedaction
	if len(o.RedactWith) > 0 {
		text = o.RedactWith[0]
	}
	r.replacement, err = dom.ParseJSON(nil, []byte(text))
	if err != nil {
		return fmt.Errorf(`--redact-with takes JSON, such as null or '"***"': %w`, err)
	}
	return nil
}

func (r *recipe) addPatches(o Options) error {
	for _, name := range o.Patch {
		file, err := readPatch("--patch", name)
		if err != nil {
			return err
		}
		if file.patch.Kind() == dom.Object && !file.patch.Has("op") {
			return fmt.Errorf("%s: a JSON Patch is an array of operations: for a merge patch, use --merge", file.flag)
		}
		if err := dom.ValidatePatch(file.patch); err != nil {
			return fmt.Errorf("%s: %w", file.flag, err)
		}
		r.patches = append(r.patches, file)
	}
	for _, name := range o.Merge {
		file, err := readPatch("--merge", name)
		if err != nil {
			return err
		}
		if file.patch.Kind() == dom.Array && file.patch.Has("0.op") {
			o.warn("%s is an array, which replaces each message: for a JSON Patch, use --patch", file.flag)
		}
		r.merges = append(r.merges, file)
	}
	return nil
}

func readPatch(flag, name string) (patchFile, error) {
	if name == "" || name == "-" {
		return patchFile{}, fmt.Errorf("%s needs the name of a file", flag)
	}
	text, err := input.ReadText(name)
	if err != nil {
		if strings.HasPrefix(name, "{") || strings.HasPrefix(name, "[") {
			return patchFile{}, fmt.Errorf("%s takes the name of a file, and not the patch itself", flag)
		}
		return patchFile{}, fmt.Errorf("%s: %w", flag, err)
	}
	patch, err := dom.ParseJSON(nil, []byte(text))
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.File = name
	}
	return patchFile{flag: flag + " " + display.Printable(name), patch: patch}, err
}
