package gate

import (
	"slices"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

// A subject is what a report holds about one Go type, or about the messages as documents.
type subject struct {
	// id is the same in every report on the subject, and name is for people.
	id, name string
	// unmeasured says why a service's type has no results, if it has none.
	unmeasured string
	losses     []lab.Difference
	results    []lab.Result
}

// isSame reports whether two subjects are one type. The report of a single type has only the short
// name, which a service's report has beside the whole one.
func (s subject) isSame(other subject) bool {
	return s.id == other.id || s.id == other.name || s.name == other.id
}

// subjects returns the types of a report, or its documents.
func subjects(r *report.Report, documents bool) []subject {
	switch {
	case documents:
		return []subject{{name: "documents", results: resultsOf(r, report.DocumentMode)}}
	case r.Service != nil:
		var all []subject
		for _, t := range r.Service.Types {
			all = append(all, subject{id: t.Type, name: t.Name, unmeasured: t.Unmeasured, losses: t.Losses, results: t.Results})
		}
		return all
	case r.Typed == nil:
		return nil
	}
	only := subject{id: r.Typed.Type, name: r.Typed.Type, losses: r.Typed.Losses, results: resultsOf(r, report.TypedMode)}
	if r.Typed.Inferred {
		// An inferred type is named after its file, which may have been renamed.
		only.id = ""
	}
	return []subject{only}
}

func resultsOf(r *report.Report, mode report.Mode) []lab.Result {
	var results []lab.Result
	for _, result := range r.Results {
		if result.Mode == mode {
			results = append(results, result.Result)
		}
	}
	return results
}

// codecs returns the names of the subject's codecs, in order.
func (s subject) codecs() []string {
	var names []string
	for _, r := range s.results {
		if !slices.Contains(names, r.Codec) {
			names = append(names, r.Codec)
		}
	}
	return names
}

// judged returns a codec's results that the gate looks at. The others are of the same code, called another way.
func (s subject) judged(codec string) []lab.Result {
	others := []string{lab.EncodeReuse, lab.EncodeAny, lab.DecodeAny, lab.EncodeStream, lab.DecodeStream, lab.WritePrint, lab.WriteEncoder, lab.WritePool}
	return slices.DeleteFunc(slices.Clone(s.results), func(r lab.Result) bool { return r.Codec != codec || slices.Contains(others, r.Task) })
}
