package lab

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fidelity"
)

// A ReadOnly codec stands for a library that only parses, into a form of its own. The lab times only
// Parse, as the task Decode, and so never ranks or recommends it.
//
// Marshal and Append are another library's, and supply the input. Unmarshal parses and then copies
// the result into its target, which lets the lab check what the library read.
type ReadOnly interface {
	codec.Codec
	// Parse reads a message into new memory.
	Parse(data []byte) error
}

func isReadOnly(c codec.Codec) bool {
	_, ok := c.(ReadOnly)
	return ok
}

// compareMessages is compare for generated messages.
func (c *check) compareMessages(want, got any, ref reference, report func(fidelity.Difference)) {
	if c.Equal(want, got) {
		return
	}
	usual, ok := ref.value()
	if ok && c.Equal(usual, got) {
		return
	}
	for _, d := range locate(want, got) {
		report(d)
	}
}

// recordSharedMessageLosses records what a message lost that the reference codec loses too, such as unknown fields in JSON.
func (c *check) recordSharedMessageLosses(want, got any) {
	if c.Equal(want, got) {
		return
	}
	for _, d := range locate(want, got) {
		c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String() + SharedLoss, Want: d.Want, Got: d.Got})
	}
}

// locate returns at least one lossy difference between two messages that are known to differ.
func locate(want, got any) []fidelity.Difference {
	var found []fidelity.Difference
	fidelity.Values(want, got, func(d fidelity.Difference) {
		if d.Kind.Lossy() {
			found = append(found, d)
		}
	})
	if len(found) == 0 {
		return []fidelity.Difference{wholeChange(want, got)}
	}
	return found
}
