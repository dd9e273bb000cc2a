package staging

import (
	"fmt"
	"slices"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/input"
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
	if err != nil || summary.Messages > 1 || options.At != "" || options.ListDepth > 0 {
		return nil
	}
	if root.Kind() == dom.Array && root.Len() > 1 {
		return []string{"To measure each element as a message, add --split always."}
	}
	half := len(root.String()) / 2
	for key, member := range root.Members() {
		listsObjects := member.Index(0).Kind() == dom.Object && member.Len() > 1
		if listsObjects && len(member.String()) > half {
			return []string{fmt.Sprintf("To measure the %d elements of its largest array as messages, add --at %s.",
				member.Len(), display.Excerpt(dom.Pointer(string(key))))}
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
