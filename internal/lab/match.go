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
// Each must read what the other writes, and JSON must have the same values. It lowers c.match and
// c.exchange accordingly. lost says that the codec lost something of the message in its own round trip.
func (c *check) compareBytes(out trip, ref reference, lost bool) {
	theirs, err := ref.trip()
	if err != nil {
		return
	}
	c.match = cmp.Or(c.match, c.bestMatch())
	if c.exchange == nil {
		c.exchange = &Compatibility{ReadsBaseline: true, BaselineReads: true}
	}
	identical := bytes.Equal(out.data, theirs.data)
	if identical && !lost {
		return
	}
	if !identical && c.match != OtherBytes {
		c.match = SameMeaning
		if mediatype.Syntax(c.codec.ContentType()) == mediatype.JSON {
			c.noteMismatch(compareJSON(theirs.data, out.data))
		}
	}
	if _, ok := ref.value(); !ok {
		return
	}
	if c.exchange.BaselineReads {
		if example := c.misreading(theirs, out, ref); example != "" {
			c.exchange.failWriting(example)
		}
	}
	if c.exchange.ReadsBaseline {
		if example := c.misreading(out, theirs, ref); example != "" {
			c.exchange.failReading(example)
		}
	}
	if !identical {
		c.noteMismatch(cmp.Or(c.exchange.WriteFailure, c.exchange.ReadFailure))
	}
}

// bestMatch returns the most that equal bytes can show. protojson adds spaces in about half of all builds,
// so another codec that has its bytes in this program may not have them in the user's.
func (c *check) bestMatch() Match {
	const unstable = "protojson"
	if (c.codec.Name() == unstable) != (c.Reference.Name() == unstable) {
		return SameMeaning
	}
	return SameBytes
}

// noteMismatch keeps the first example of OtherBytes. It ignores an empty one.
func (c *check) noteMismatch(example string) {
	if example != "" && c.match != OtherBytes {
		c.match, c.mismatch = OtherBytes, example
	}
}

// compareJSON returns an example of a value in which ours differs from theirs, or "".
func compareJSON(theirs, ours []byte) (example string) {
	want, _ := fidelity.Tree(theirs)
	got, err := fidelity.Tree(ours)
	if err != nil {
		return display.Printable(fmt.Sprintf("it writes malformed JSON: %v", err))
	}
	fidelity.Trees(want, got, func(d fidelity.Difference) {
		if d.Kind.Lossy() && example == "" {
			example = fmt.Sprintf("it writes %s, not %s, at %s", d.Got, d.Want, describePath(d.Path))
		}
	})
	return display.Printable(example)
}

// misreading returns an example of how one codec fails to read what the other wrote, or "".
func (c *check) misreading(reader, writer trip, ref reference) (example string) {
	readerName, writerName := reader.codec.Name(), writer.codec.Name()
	got, err := reader.decode(writer.data)
	if err != nil {
		return display.Printable(fmt.Sprintf("%s cannot read what %s writes: %v", readerName, writerName, err))
	}
	c.compare(writer.original, got, ref, func(d fidelity.Difference) {
		if c.lossy(d.Kind) && example == "" {
			example = fmt.Sprintf("%s cannot read what %s writes: it gets %s, not %s, at %s", readerName, writerName, d.Got, d.Want, describePath(d.Path))
		}
	})
	return display.Printable(example)
}

func describePath(path string) string { return cmp.Or(display.Excerpt(path), "the top") }
