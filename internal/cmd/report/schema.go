package report

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/display"
)

// schemaAnswers says whose output the user's JSON Schema allows, if there is one.
func (r *Report) schemaAnswers() []answer {
	if r.Options.Schema == "" {
		return nil
	}
	var valid, invalid []string
	for _, result := range r.Results {
		switch tally := result.Schema; {
		case tally == nil:
		case tally.Invalid == 0:
			valid = append(valid, result.Codec)
		default:
			invalid = append(invalid, fmt.Sprintf("%s (%d of %s)", result.Codec, tally.Invalid, counted(tally.Messages, "message")))
		}
	}
	a := answer{Headline: fmt.Sprintf("%d of %s wrote only what %s allows.", len(valid), counted(len(valid)+len(invalid), "JSON codec"), display.Printable(r.Options.Schema))}
	if len(invalid) > 0 {
		a.Detail = "Invalid: " + list(invalid) + "."
	}
	return []answer{a}
}

// violations returns a line for each rule of that schema that a codec's output broke.
func (r *Report) violations(codec string) (lines []string) {
	for _, result := range r.Results {
		if result.Codec != codec || result.Schema == nil {
			continue
		}
		for _, v := range result.Schema.Violations {
			lines = append(lines, fmt.Sprintf("breaks the schema, %s: %s at %s of message %d", counted(v.Count, "time"), v.What, v.Place(), v.Message))
		}
	}
	return lines
}
