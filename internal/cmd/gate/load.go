package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
)

const remedy = "name the report.json of yard bench --out, or what yard bench --json printed"

// load reads the report in a file, or the one that --out wrote to a folder.
func load(name string) (*report.Report, error) {
	if name == "" || name == "-" {
		return nil, errors.New(remedy)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, "report.json")
	}
	var values [][]byte
	_, err := input.Read([]string{name}, input.Options{Split: input.SplitNever}, func(m input.Message) error {
		if len(values) < 2 {
			values = append(values, bytes.Clone(m.Data))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w\nA whole report in JSON is needed: %s", err, remedy)
	}
	loaded, err := decode(values[0])
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s %w", name, err)
	case len(values) > 1:
		return nil, fmt.Errorf("%s holds more than one report", name)
	}
	return loaded, nil
}

// decode returns the report in valid JSON. Its errors read on from a file's name.
func decode(data []byte) (*report.Report, error) {
	var head struct {
		Version int
		Mode    report.Mode
		Results json.RawMessage
	}
	err := json.Unmarshal(data, &head)
	switch {
	case err == nil && head.Version > report.Version && head.Mode != "":
		return nil, fmt.Errorf("is a report of version %d, and this yard reads version %d: upgrade yard", head.Version, report.Version)
	case err != nil || head.Version < 1 || head.Mode == "" || head.Results == nil:
		return nil, errors.New("is JSON, but not a report of yard bench: " + remedy)
	case !slices.Contains([]report.Mode{report.TypedMode, report.DocumentMode, report.BothModes}, head.Mode):
		return nil, fmt.Errorf("is a report of the mode %q, not of yard bench: %s", head.Mode, remedy)
	}
	r := new(report.Report)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("is a damaged report: %w", err)
	}
	return r, validate(r)
}

// validate refuses a report that would let anything pass.
func validate(r *report.Report) error {
	all := subjects(r, r.Typed == nil)
	if !slices.ContainsFunc(all, func(s subject) bool { return slices.ContainsFunc(s.results, ran) }) {
		return errors.New("has no codec that ran, and so nothing to compare with")
	}
	for _, s := range all {
		for _, result := range s.results {
			if result.Timing != nil && !plausible(result.Timing) {
				return fmt.Errorf("is a damaged report: the times of %q at %q are not all above zero", result.Codec, result.Task)
			}
		}
	}
	return nil
}

func ran(r lab.Result) bool { return r.Status == lab.OK }

func plausible(t *lab.Timing) bool {
	return !slices.ContainsFunc(slices.Concat(t.Rounds, t.Yardsticks), func(ns float64) bool { return ns <= 0 })
}
