package bench

import (
	"fmt"
	"slices"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
)

// inputNotes points out the other way to read the input.
func inputNotes(summary input.Summary, first []byte, options input.Options) []string {
	if options.Split != input.SplitAuto {
		return nil
	}
	if slices.ContainsFunc(summary.Files, func(f input.File) bool { return f.Split }) {
		return []string{"To measure the array as one message, add --split never."}
	}
	root, err := dom.ParseJSON(nil, first)
	if err != nil || summary.Messages > 1 || options.At != "" {
		return nil
	}
	if root.Kind() == dom.Array && root.Len() > 1 {
		return []string{"To measure each element as a message, add --split always."}
	}
	half := len(root.String()) / 2
	for key, member := range root.Members() {
		if member.Index(0).Kind() == dom.Object && member.Len() > 1 && len(member.String()) > half {
			return []string{fmt.Sprintf("To measure the %d elements of its largest array as messages, add --at %s.",
				member.Len(), display.Excerpt(dom.Pointer(string(key))))}
		}
	}
	return nil
}

// fewRounds is where a 95% interval stops being possible.
const fewRounds = 6

func roundsNotes(results []report.Result) []string {
	if slices.ContainsFunc(results, func(r report.Result) bool { return r.Timing != nil && len(r.Rounds) < fewRounds }) {
		return []string{"There were too few rounds for a 95% interval, so the spread is their range. Raise --time."}
	}
	return nil
}

func roundingNotes(results []lab.Result) []string {
	for _, r := range results {
		if i := slices.IndexFunc(r.Differences, func(d lab.Difference) bool { return d.Want != "" && d.What == docbench.RoundsNumbers }); i >= 0 {
			d, place := r.Differences[i], ""
			if d.Path != "" {
				place = " at " + display.Excerpt(d.Path)
			}
			return []string{fmt.Sprintf("An example of rounding in a document: %s made %s of %s%s. --json lists more.", r.Codec, d.Got, d.Want, place)}
		}
	}
	return nil
}

const (
	rawWarning = "No Go type holds these messages but json.RawMessage, so the codecs carried their values as JSON text. " +
		"That says little of their speed or fidelity on real fields: write the type yourself, and name it with --type."
	renumberedNote = "Fields without a yard number were numbered in order for this run. Before you use Protobuf, " +
		"give each a lasting one with yard schema --write-tags."
	workspaceNote = "Your package was built in a private workspace with yard's libraries, and its init functions ran. " +
		"That can raise your dependencies' versions, changes GODEBUG defaults, and bypasses vendor/."
	mirrorNote = "The generators worked on a copy of the type with its embedded structs flattened, its json:\"-\" fields left out, " +
		"and its custom types kept. They may need more from you for the type itself."
)
