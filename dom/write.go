package dom

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// AppendJSON appends the value as JSON without white space. It may use dst's spare
// capacity as scratch. On an error it returns dst as it was.
func (v Value) AppendJSON(dst []byte) ([]byte, error) {
	if err := v.checkJSON(); err != nil {
		return dst, err
	}
	w := writer{d: v.d, editedStart: math.MaxInt}
	if v.e.Wide() && v.d.edits != nil && v.d.edits.moved != nil {
		w.tapeEnd = v.e.Offset() + v.d.Tape[v.e.Offset()].Size()
		w.findEdited(v.e.Offset())
	}
	out := w.value(v.d.apartFromInput(dst), v.e)
	if w.tooDeep {
		return dst, fault.TooDeep(format, fault.MaxDepth)
	}
	return out, nil
}

// MarshalJSON lets a Value stand in a struct or map that encoding/json marshals.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil) }

// String returns the value as JSON, or why it is Invalid, for printing. Text
// returns the contents of a string.
func (v Value) String() string {
	out, err := v.AppendJSON(nil)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return string(out)
}

// apartFromInput keeps AppendJSON(data[:0]) from overwriting the input that it reads.
func (d *document) apartFromInput(dst []byte) []byte {
	if mem.Overlap(dst[len(dst):cap(dst)], d.Text) {
		return slices.Clip(dst)
	}
	return dst
}

// A writer copies the input and splices the edits into it, so its work beyond
// copying grows with the edits and not with the document.
type writer struct {
	d       *document
	depth   int // It counts only the containers that edits have made or changed.
	tooDeep bool

	// edited is the tape index of the next edited container, and editedStart its offset in the
	// input, or math.MaxInt if none is left. Both only move forward, since parsed values
	// keep their order. If a patch has moved any, changes starts a new search for each piece.
	edited, editedStart int
	tapeEnd             int // The value that is being written ends at this tape index.
}

func (w *writer) value(dst []byte, e tape.Entry) []byte {
	switch e.Tag() {
	case tape.Array, tape.Object:
		start, end := w.d.extent(e)
		return w.input(dst, start, end)
	case tape.OwnArray:
		return append(w.changes(append(dst, '['), w.d.node(e)), ']')
	case tape.OwnObject:
		return append(w.changes(append(dst, '{'), w.d.node(e)), '}')
	default:
		return append(dst, w.d.token(e)...)
	}
}

// input writes the input from start to end, which must hold whole tokens, with the edits of any
// containers in it.
func (w *writer) input(dst []byte, start, end int) []byte {
	for w.editedStart < end {
		detail, open := tape.Detail(w.d.Tape[w.edited+1]), w.editedStart
		if open < start {
			// The container was deleted, replaced or already written, and so was all that is inside it.
			w.findEdited(w.edited + w.d.Tape[w.edited].Size())
			continue
		}
		w.findEdited(w.edited + 1)
		n, headEnd := w.d.edits.nodes[detail.Count()], open+1
		if n.head > 0 {
			_, headEnd = w.d.extent(n.entries[n.head-1])
		}
		dst = w.input(dst, start, headEnd)
		dst = w.changes(dst, n)
		// Go on from the unchanged tail, or from the closing bracket if there is none.
		start = detail.End() - 1
		if first := n.firstOfTail(); first < len(n.entries) {
			start = w.d.start(n.entries[first])
		}
	}
	if w.d.Spaced {
		return simd.AppendMinified(dst, w.d.Text[start:end])
	}
	return append(dst, w.d.Text[start:end]...)
}

func (n *node) firstOfTail() int { return max(n.head, len(n.entries)-n.tail) }

// separator returns the byte that comes before entry i, unless that is the first.
func (n *node) separator(i int) byte {
	if n.object && i&1 == 1 {
		return ':'
	}
	return ','
}

// changes writes what lies between a node's head and its tail, with the separators.
func (w *writer) changes(dst []byte, n *node) []byte {
	if w.depth == MaxDepth {
		w.tooDeep = true
		return dst
	}
	w.depth++
	first, tail := n.head == 0, n.firstOfTail()
	for i := n.head; i < tail; i++ {
		e := n.entries[i]
		if e == deleted {
			i++ // Skip the deleted member's value.
			continue
		}
		if !first {
			dst = append(dst, n.separator(i))
		}
		first = false
		isKey := n.object && i&1 == 0
		if isKey && e.Tag() == tape.OwnNumber {
			dst = w.d.appendKey(dst, e)
			continue
		}
		if !inInput(e) {
			dst = w.value(dst, e)
			continue
		}
		// Entries that are still neighbours in the input are copied in one piece.
		start, end := w.d.extent(e)
		from := i
		for ; i+1 < tail && inInput(n.entries[i+1]); i++ {
			next, nextEnd := w.d.extent(n.entries[i+1])
			if !onlySeparator(w.d.Text, end, next, n.separator(i+1)) {
				break
			}
			end = nextEnd
		}
		if w.d.edits.reordered {
			dst = w.inputOutOfOrder(dst, n.entries[from:i+1], start, end)
		} else {
			dst = w.input(dst, start, end)
		}
	}
	w.depth--
	if !first && tail < len(n.entries) {
		dst = append(dst, n.separator(tail))
	}
	return dst
}

// inputOutOfOrder is input for a piece that may come from anywhere in the document. It holds the
// given entries.
func (w *writer) inputOutOfOrder(dst []byte, piece []tape.Entry, start, end int) []byte {
	inner := writer{d: w.d, depth: w.depth}
	first := math.MaxInt
	for _, e := range piece {
		if e.Wide() {
			first = min(first, e.Offset())
			inner.tapeEnd = e.Offset() + w.d.Tape[e.Offset()].Size()
		}
	}
	inner.findEdited(first)
	dst = inner.input(dst, start, end)
	w.tooDeep = w.tooDeep || inner.tooDeep
	return dst
}

// appendKey appends a key as JSON. It quotes an integer, as encoding/json does.
func (d *document) appendKey(dst []byte, key tape.Entry) []byte {
	if key.Tag() == tape.OwnNumber {
		return append(append(append(dst, '"'), d.token(key)...), '"')
	}
	return append(dst, d.token(key)...)
}

// onlySeparator reports whether text[from:to] is just the separator and white space.
func onlySeparator(text []byte, from, to int, separator byte) bool {
	i := jsonwire.SkipSpace(text, from)
	return text[i] == separator && jsonwire.SkipSpace(text, i+1) == to
}

// findEdited moves on to the first edited container from a tape index on.
func (w *writer) findEdited(from int) {
	for at := uint(from); at < uint(w.tapeEnd); at = at&^63 + 64 {
		if rest := w.d.edits.moved[at/64] >> (at % 64); rest != 0 {
			w.edited = int(at) + bits.TrailingZeros64(rest)
			w.editedStart = w.d.Tape[w.edited].Offset()
			return
		}
	}
	w.editedStart = math.MaxInt
}
