package dom

import (
	"math/bits"
	"slices"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
)

// AppendJSON appends the value as JSON without white space. It may use dst's spare
// capacity as scratch. On an error it returns dst as it was.
func (v Value) AppendJSON(dst []byte) ([]byte, error) {
	if !v.Exists() {
		return dst, v.Err()
	}
	w := writer{d: v.d, nextMoved: -1}
	if v.e.Wide() {
		w.tapeEnd = v.e.Offset() + v.d.Tape[v.e.Offset()].Size()
	}
	out := w.value(v.d.apartFromInput(dst), v.e, 0)
	if w.tooDeep {
		return dst, fault.TooDeep(format)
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

// A writer copies the longest stretches of the input that no edit has touched.
type writer struct {
	d       *document
	tooDeep bool

	// nextMoved is the first edited container at or after the last one asked about.
	// Edits keep parsed containers in their order, so it only moves forward.
	nextMoved, tapeEnd int
}

func (w *writer) value(dst []byte, e tape.Entry, depth int) []byte {
	switch {
	case kinds[e.Tag()] < Array:
		return append(dst, w.d.token(e)...)
	case w.untouched(e):
		start, end := w.d.extent(e)
		return w.copy(dst, start, end)
	case depth == MaxDepth:
		w.tooDeep = true
		return dst
	}
	return w.container(dst, e, depth+1)
}

func (w *writer) container(dst []byte, e tape.Entry, depth int) []byte {
	// Keys and values alike have a separator before them. Flipping it with toggle
	// alternates the comma and the colon of an object.
	opener, after, toggle := byte('['), byte(','), byte(0)
	if kinds[e.Tag()] == Object {
		opener, after, toggle = '{', ':', ':'^','
	}
	text, separator := w.d.Text, opener
	var runStart, runEnd int // input that is yet to be copied
	for entries, i := w.d.children(e); i < len(entries); {
		if e, i = child(entries, i); e == deleted {
			i++
			continue
		}
		if inInput(e) && (e.Tag() < tape.Array || w.untouched(e)) {
			start, end := w.d.extent(e)
			follows := runEnd > 0 && (start == runEnd+1 && text[runEnd] == separator || w.d.Spaced && between(text, runEnd, start, separator))
			if !follows {
				dst, runStart = append(w.copy(dst, runStart, runEnd), separator), start
			}
			runEnd = end
		} else {
			dst = w.value(append(w.copy(dst, runStart, runEnd), separator), e, depth)
			runStart, runEnd = 0, 0
		}
		separator, after = after, after^toggle
	}
	if separator == opener {
		dst = append(dst, opener)
	}
	return append(w.copy(dst, runStart, runEnd), opener+2)
}

// between reports whether text[from:to] is just the separator and white space.
func between(text []byte, from, to int, separator byte) bool {
	i := json.SkipSpace(text, from)
	return text[i] == separator && json.SkipSpace(text, i+1) == to
}

func (w *writer) copy(dst []byte, start, end int) []byte {
	if w.d.Spaced && start < end {
		return simd.AppendMinified(dst, w.d.Text[start:end])
	}
	return append(dst, w.d.Text[start:end]...)
}

// untouched reports whether a container was parsed, and nothing in it edited since.
func (w *writer) untouched(container tape.Entry) bool {
	if !container.Wide() {
		return false
	}
	at := container.Offset()
	if w.nextMoved < at {
		w.nextMoved = w.d.firstMoved(at, w.tapeEnd)
	}
	return w.nextMoved >= at+w.d.Tape[at].Size()
}

// firstMoved returns the first tape index from from on whose container is edited,
// or one that is at least limit.
func (d *document) firstMoved(from, limit int) int {
	if d.edits == nil || d.edits.moved == nil {
		return limit
	}
	for ; from < limit; from = from&^63 + 64 {
		if rest := d.edits.moved[from/64] >> (from % 64); rest != 0 {
			return from + bits.TrailingZeros64(rest)
		}
	}
	return limit
}
