package msgengine

import (
	"slices"
	"sync"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

const (
	segmentSize = 32 << 10
	// longestCopied is the length past which a string is not copied to a segment, but only to the result.
	longestCopied = 1 << 10
	// margin is the room that any one value needs, with its length, its tag, and the words that are stored in front of those.
	margin = longestCopied + 64
)

type segment = [segmentSize]byte

var segments = sync.Pool{New: func() any { return new(segment) }}

// An output is written from its end to its start. Its functions pass along pos, which is the index in the segment of
// the first byte so far. They store whole words, which spill into the unwritten bytes in front of pos.
//
// Nothing is moved as the output grows. A full segment and a long string each become a piece.
type output struct {
	segment *segment
	view    mem.Bytes // It is a view of segment.
	end     int       // It is where the part of the segment ends that is in no piece.
	base    int       // The output has base-pos bytes.
	pieces  [][]byte  // They follow the segment's part, and the last one comes first.
	full    []*segment
}

func (o *output) length(pos int) int { return o.base - pos }

// room returns a position that has margin bytes in front of it.
func (o *output) room(pos int) int {
	if pos < margin {
		return o.nextSegment(pos)
	}
	return pos
}

//go:noinline
func (o *output) nextSegment(pos int) int {
	o.pieces, o.full = append(o.pieces, o.segment[pos:o.end]), append(o.full, o.segment)
	o.segment = segments.Get().(*segment)
	o.view, o.end = mem.View(o.segment[:]), segmentSize
	o.base += segmentSize - pos
	return segmentSize
}

// raw writes bytes that stay as they are until the encoding ends. pos must have the margin.
func (o *output) raw(data []byte, pos int) int {
	if len(data) <= longestCopied {
		copy(o.segment[pos-len(data):], data)
		return pos - len(data)
	}
	if pos < o.end {
		o.pieces = append(o.pieces, o.segment[pos:o.end])
	}
	o.pieces, o.end = append(o.pieces, data), pos
	o.base += len(data)
	return pos
}

// appendTo adds the whole output to dst.
func (o *output) appendTo(dst []byte, pos int) []byte {
	dst = append(dst, o.segment[pos:o.end]...)
	for _, piece := range slices.Backward(o.pieces) {
		dst = append(dst, piece...)
	}
	return dst
}

// dropPieces makes the output empty again, after it has had pieces.
func (o *output) dropPieces() {
	for i, full := range o.full {
		segments.Put(full)
		o.full[i] = nil
	}
	// There are nearly always so few that a call of clear would cost more.
	for i := range slices.Backward(o.pieces) {
		o.pieces[i] = nil
	}
	o.full, o.pieces, o.end, o.base = o.full[:0], o.pieces[:0], segmentSize, segmentSize
}

// putTag writes an operation's tag.
func putTag(out mem.Bytes, pos int, op *writeOp) int {
	out.PutUint64(pos-8, op.tag)
	return pos - int(op.tagLength)
}

// putTagged writes an operation's tag and a varint, which may be a length.
func putTagged(out mem.Bytes, pos int, op *writeOp, x uint64) int {
	switch {
	case x < 1<<7:
		pos--
		out.Put(pos, byte(x))
	case x < 1<<14:
		pos -= 2
		out.Put(pos, byte(x)|0x80)
		out.Put(pos+1, byte(x>>7))
	default:
		pos = putSpread(out, pos, x, spread(x), pbwire.VarintLen(x))
	}
	return putTag(out, pos, op)
}

// spread returns the first eight bytes of x's varint, without the bits that say that another follows.
// It and putSpread are halves that are small enough to inline. They have no branch for mixed sizes to mispredict.
func spread(x uint64) uint64 {
	w := x&0x0FFFFFFF | x&(0x0FFFFFFF<<28)<<4
	w = w&0x00003FFF00003FFF | w&0x0FFFC0000FFFC000<<2
	return w + w&0x3F803F803F803F80
}

// putSpread writes x as a varint of the given length. The last two bytes are stored first, as for the longest
// varints. For a shorter one, the word then covers them.
func putSpread(out mem.Bytes, pos int, x, spread uint64, length int) int {
	shape := &varintShapes[length&15]
	out.Put(pos-1, 1)
	out.Put(pos-1-int(x>>63), byte(x>>56))
	out.PutUint64(pos-int(shape.wordStart), spread*shape.scale|shape.continuations)
	return pos - length
}

// A varintShape says how to store the first eight bytes of a varint of some length.
type varintShape struct {
	scale         uint64 // It moves a short varint to the word's high end.
	continuations uint64 // They are the bits that say that another byte follows.
	wordStart     uint64 // It is how far the word starts before the varint's end.
	_             uint64
}

var varintShapes = func() (shapes [16]varintShape) {
	var continuations uint64
	for length := 1; length <= pbwire.MaxVarintLen; length++ {
		scale := uint64(1) << (8 * max(8-length, 0))
		shapes[length] = varintShape{scale: scale, continuations: continuations * scale, wordStart: uint64(max(length, 8))}
		continuations = continuations<<8 | 0x80
	}
	return shapes
}()
