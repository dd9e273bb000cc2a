package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// A finding is all that there is to say against some codecs, or against the type.
type finding struct {
	Name, Grade string
	Lines       []string
	Bad         bool // Bad reports whether the finding rules the codecs out.
}

// checks returns one result for each codec whose fidelity is reported apart from its speed.
func (r *Report) checks() []lab.Result {
	if r.Mode == PipelineMode || r.Mode == SoakMode {
		return r.Typed.Checks
	}
	if r.Recommendation == nil {
		return slices.Concat(r.results(TypedMode, ""), r.results(DocumentMode, ""))
	}
	checks := r.results(TypedMode, lab.Encode)
	for i, check := range checks {
		for _, task := range []string{lab.EncodeReuse, lab.Decode} {
			if other := r.typed(check.Codec, task); other.Status == lab.Failed {
				checks[i] = other
			}
		}
	}
	for _, decoder := range r.results(TypedMode, lab.Decode) {
		if decoder.ReadOnly {
			checks = append(checks, decoder)
		}
	}
	return checks
}

const lostBeforeCodecs = "loses this before any codec sees it"

// findings lists what the checks found, with up to limit examples for each codec.
func (r *Report) findings(limit int) []finding {
	all := r.serviceLosses(limit)
	if t := r.Typed; t != nil && len(t.Losses) > 0 {
		f := finding{Name: "The type " + display.Printable(t.Type), Grade: lostBeforeCodecs, Lines: examples(t.Losses, limit)}
		if t.Inferred {
			f.Name = "Inference"
		}
		all = append(all, f)
	}
	for _, check := range r.checks() {
		f := finding{Name: check.Codec, Grade: qualifiedGrade(check), Lines: examples(check.Differences, limit)}
		f.Bad = check.Fidelity == lab.Lossy || check.Status == lab.Failed
		if check.Status != lab.OK {
			f.Grade, f.Lines = string(check.Status), []string{display.Printable(check.Error)}
		}
		if r.migrates() && !check.Compatible() {
			f.Bad = true
			f.Grade += ", and cannot exchange messages with the baseline"
			f.Lines = append(f.Lines, check.Compatibility.Failures()...)
		} else if check.Mismatch != "" && check.Fidelity != lab.Lossy {
			f.Lines = append(f.Lines, "no drop-in: "+display.Printable(check.Mismatch))
		}
		f.Lines = append(f.Lines, r.violations(check.Codec)...)
		if len(check.Caveats) > 0 && (len(check.Probes) == 0 || limit < allExamples) {
			f.Lines = append(f.Lines, "on probes: "+strings.Join(check.Caveats, "; "))
		} else {
			for _, probe := range check.Probes {
				f.Lines = append(f.Lines, "on a probe: "+what(probe)+example(probe))
			}
		}
		alike := slices.IndexFunc(all, func(other finding) bool { return other.Grade == f.Grade && slices.Equal(other.Lines, f.Lines) })
		if alike >= 0 {
			all[alike].Name += ", " + f.Name
		} else if len(f.Lines) > 0 {
			all = append(all, f)
		}
	}
	return all
}

// qualifiedGrade returns the heading for a codec's findings. A grade is only about the user's messages, so it
// says that much wherever the lines below it would seem to contradict it.
func qualifiedGrade(check lab.Result) string {
	switch {
	case check.Fidelity == lab.Exact && len(check.Caveats) > 0:
		return "kept your messages, but has caveats for other values of the type"
	case check.Fidelity == lab.Exact && check.Mismatch != "":
		return "kept your messages, but writes other bytes"
	case check.Fidelity == lab.Equivalent && len(check.Caveats) > 0:
		return "changed nothing that counts as a loss, but has caveats for other values of the type"
	case check.Fidelity == lab.Equivalent:
		return "equivalent, since none of this counts as a loss"
	}
	return string(check.Fidelity)
}

// allExamples is more than the lab keeps.
const allExamples = 1000

func examples(differences []lab.Difference, limit int) []string {
	var lines []string
	for i, d := range differences {
		// In a short list, one example is enough for the differences that lose nothing.
		needless := limit < allExamples && i > 0 && !d.Lossy
		if i == limit || needless {
			return append(lines, fmt.Sprintf("and %d more, which yard check lists", len(differences)-i))
		}
		where := ""
		if d.Field != "" && d.Field != d.Path {
			where = " in " + display.Excerpt(d.Field)
		}
		lines = append(lines, fmt.Sprintf("%s, %s%s%s", what(d), counted(d.Count, "time"), where, example(d)))
	}
	return lines
}

// what says what a codec did, and to which type if there are several.
func what(d lab.Difference) string {
	if d.Type == "" {
		return d.What
	}
	return "for " + display.Printable(d.Type) + ", " + d.What
}

func example(d lab.Difference) string {
	switch {
	case d.Want != "":
		return display.Printable(fmt.Sprintf(": %s became %s at %s", d.Want, d.Got, cmp.Or(display.Excerpt(d.Path), "the top")))
	case d.Got != "" && d.Path != "":
		return display.Printable(fmt.Sprintf(": %s at %s", d.Got, display.Excerpt(d.Path)))
	case d.Got != "":
		return ": " + display.Printable(d.Got)
	}
	return ""
}
