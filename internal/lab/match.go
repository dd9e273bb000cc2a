package lab

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
)

// compareBytes finds out whether a peer that still uses the reference codec would notice this one.
// If their bytes differ, each must read what the other writes, and JSON must have the same values.
// It lowers c.match accordingly, and keeps the first example in c.mismatch.
func (c *check) compareBytes(out trip, ref reference) {
	theirs, err := ref.trip()
	if err != nil {
		return
	}
	c.match = cmp.Or(c.match, SameBytes)
	if bytes.Equal(out.data, theirs.data) {
		return
	}
	c.match = SameMeaning
	mismatch := func(format string, args ...any) {
		if c.match != OtherBytes {
			c.match, c.mismatch = OtherBytes, display.Printable(fmt.Sprintf(format, args...))
		}
	}
	if c.codec.ContentType() == mediatype.JSON {
		want, _ := fidelity.Tree(theirs.data)
		got, err := fidelity.Tree(out.data)
		if err != nil {
			mismatch("it writes malformed JSON: %v", err)
		}
		fidelity.Trees(want, got, func(d fidelity.Difference) {
			if d.Kind.Lossy() {
				mismatch("it writes %s, not %s, at %s", d.Got, d.Want, describePath(d.Path))
			}
		})
	}
	if _, ok := ref.value(); !ok {
		return
	}
	for _, pair := range [][2]trip{{out, theirs}, {theirs, out}} {
		writer, reader := pair[0], pair[1]
		got, err := reader.decode(writer.data)
		if err != nil {
			mismatch("%s cannot read what %s writes: %v", reader.codec.Name(), writer.codec.Name(), err)
			continue
		}
		c.compare(out.original, got, ref, func(d fidelity.Difference) {
			if c.lossy(d.Kind) {
				mismatch("%s reads %s, not %s, at %s of what %s writes", reader.codec.Name(), d.Got, d.Want, describePath(d.Path), writer.codec.Name())
			}
		})
	}
}

func describePath(path string) string { return cmp.Or(display.Excerpt(path), "the top") }
