// Package tape defines a parsed document: a flat list of 64-bit entries, in source
// order, that point into the input by offset and so hold nothing for the
// collector to scan.
//
// An entry has three fields:
//
//	63        34 33         4 3   0
//	|   size    |   offset   | tag |
//
// Most scalars take one entry. The offset is that of the scalar's first byte, and the size is
// the distance from there to its last, except as String and ShortNumber say.
//
// An array, an object or a string with escapes is "wide": it takes several entries. The size of
// the first counts them all, nested values included, so a reader skips the value in one step.
// The second is a Detail. A container's children follow its Detail, and in an object keys and
// values alternate. The tape of {"a":[1,true]} is:
//
//	0  Object       offset 0, size 7
//	1  Detail       last byte 13, count 1
//	2  String       offset 2, size 1
//	3  Array        offset 5, size 4
//	4  Detail       last byte 12, count 2
//	5  ShortNumber  offset 6
//	6  Bool         offset 8, size 3
//
// The assembly generator in tools/gen reads these constants, and a test compares the
// tapes of all the scanners entry by entry.
package tape

// A Tag says what an entry is.
type Tag uint8

// The tags. Those that start with Own are made by edits and for the binary formats, never by a scanner.
const (
	None Tag = iota
	Null
	Bool
	ShortNumber // A ShortNumber has at most ShortDigits digits and no exponent; see MakeShortNumber.
	Number
	String // A String has no escapes. Its offset and size are those of the text between the quotes.

	OwnNumber
	OwnString
	OwnEscaped
	OwnArray
	OwnObject
	OwnBytes
	OwnExtension
)

// The wide tags.
const (
	// Escaped is a string with escapes. Its third entry starts as zero, and is the
	// reader's to fill.
	Escaped Tag = 13 + iota
	Array
	Object
)

// ShortDigits is the most decimal digits that always fit a uint64.
const ShortDigits = 19

// The number of entries that a wide value takes, without nested values.
const (
	ContainerLen = 2
	EscapedLen   = 3
)

// An Entry is one word of a tape.
type Entry uint64

const (
	offsetShift = 4
	sizeShift   = 34
	fieldMask   = 1<<30 - 1
)

// Make packs an entry.
func Make(tag Tag, offset, size int) Entry {
	return Entry(size)<<sizeShift | Entry(offset)<<offsetShift | Entry(tag)
}

// Tag returns what the entry is.
func (e Entry) Tag() Tag { return Tag(e & 15) }

// Offset returns the middle field.
func (e Entry) Offset() int { return int(e >> offsetShift & fieldMask) }

// Size returns the high field.
func (e Entry) Size() int { return int(e >> sizeShift) }

// Wide reports whether the value takes more than this entry.
func (e Entry) Wide() bool { return e&15 >= Entry(Escaped) }

// MakeShortNumber packs a number of length bytes, with fraction digits after its
// point and a sign of 0 or 1 bytes. Knowing the shape spares the reader a second scan.
func MakeShortNumber(offset, length, fraction, sign int) Entry {
	return Make(ShortNumber, offset, length-1|fraction<<8|sign<<16)
}

// Shape returns the length, fraction and sign that MakeShortNumber packed.
func (e Entry) Shape() (length, fraction, sign int) {
	return int(uint8(e>>sizeShift)) + 1, int(uint8(e >> (sizeShift + 8))), int(e >> (sizeShift + 16))
}

// Start returns the offset of a scalar's first byte.
func (e Entry) Start() int {
	if e.Tag() == String {
		return e.Offset() - 1
	}
	return e.Offset()
}

// End returns the offset just past a scalar.
func (e Entry) End() int {
	if e.Tag() == ShortNumber {
		return e.Offset() + int(uint8(e>>sizeShift)) + 1
	}
	return e.Offset() + e.Size() + 1
}

// A Detail is the second entry of a wide value.
type Detail Entry

const editedBit = 1 << 31

// MakeDetail packs the offset of a wide value's last byte and its Count.
func MakeDetail(last, count int) Entry { return Entry(count)<<32 | Entry(last) }

// End returns the offset just past the value.
func (d Detail) End() int { return int(d&fieldMask) + 1 }

// Count returns the number of members or elements of a container. For an escaped
// string, it is the combined length of the escaped strings before it.
func (d Detail) Count() int { return int(d >> 32) }

// Edited reports whether the container's children have moved to the node
// whose number Count now returns.
func (d Detail) Edited() bool { return d&editedBit != 0 }

// MovedTo returns the detail of a container whose children have moved to a node.
func (d Detail) MovedTo(node int) Entry { return MakeDetail(d.End()-1, node) | editedBit }
