package dom

import (
	"slices"
	"sync"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A retaper writes an edited value as compact JSON, together with a tape for that text. The decoder
// needs both, and this spares it a parse. A container must come from input without white space.
type retaper struct {
	d       *document
	text    []byte
	entries []tape.Entry
	usage   buffers.Usage
}

var retapers = sync.Pool{New: func() any { return new(retaper) }}

func (r *retaper) release() {
	const entryBytes = 8
	if r.usage.Keep(len(r.text)+entryBytes*len(r.entries), cap(r.text)+entryBytes*cap(r.entries)) {
		r.d, r.text, r.entries = nil, r.text[:0], r.entries[:0]
		retapers.Put(r)
	}
}

// value writes e, in which room more levels may nest. It reports false if e nests more deeply.
func (r *retaper) value(e tape.Entry, room int) bool {
	d := r.d
	switch {
	case kinds[e.Tag()] < Array:
		r.scalar(e)
		return true
	case room == 0:
		return false
	case e.Wide() && d.Tape[e.Offset()].Size() <= room*tape.ContainerLen && !d.hasEdits(e):
		r.unedited(e) // It has too few entries to nest too deeply.
		return true
	}
	tag, brackets := tape.Array, "[]"
	if kinds[e.Tag()] == Object {
		tag, brackets = tape.Object, "{}"
	}
	at, start, count := len(r.entries), len(r.text), 0
	r.entries = append(r.entries, absent, absent)
	r.text = append(r.text, brackets[0])
	for entries, i := d.children(e); i < len(entries); {
		if entries[i] == deleted {
			i += 2
			continue
		}
		if count > 0 {
			r.text = append(r.text, ',')
		}
		if tag == tape.Object {
			e, i = child(entries, i)
			r.key(e)
		} else if run := scalarRun(entries[i:]); len(run) > 0 {
			r.scalars(run)
			i, count = i+len(run), count+len(run)
			continue
		}
		e, i = child(entries, i)
		if !r.value(e, room-1) {
			return false
		}
		count++
	}
	r.entries[at] = tape.Make(tag, start, len(r.entries)-at)
	r.entries[at+1] = tape.MakeDetail(len(r.text), count)
	r.text = append(r.text, brackets[1])
	return true
}

func (r *retaper) key(e tape.Entry) {
	if e.Tag() == tape.OwnNumber {
		start := len(r.text)
		r.text = r.d.appendKey(r.text, e)
		r.entries = append(r.entries, tape.Make(tape.String, start+1, len(r.text)-start-len(`""`)))
	} else {
		r.scalar(e)
	}
	r.text = append(r.text, ':')
}

func (r *retaper) scalar(e tape.Entry) {
	start := len(r.text)
	r.text = append(r.text, r.d.token(e)...)
	last := len(r.text) - 1
	switch tag := e.Tag(); tag {
	case tape.Null, tape.Bool, tape.ShortNumber, tape.Number:
		r.entries = append(r.entries, tape.Make(tag, start, e.Size()))
	case tape.OwnNumber:
		r.entries = append(r.entries, tape.Make(tape.Number, start, e.Size()))
	case tape.Escaped, tape.OwnEscaped:
		r.entries = append(r.entries, tape.Make(tape.Escaped, start, tape.EscapedLen), tape.MakeDetail(last, 0), 0)
	default: // A byte string or a time is a plain string in JSON too.
		r.entries = append(r.entries, tape.Make(tape.String, start+1, last-start-1))
	}
}

// scalarRun returns the elements at the start of entries that take one entry each, and are still
// neighbours in the input.
func scalarRun(entries []tape.Entry) []tape.Entry {
	for i, e := range entries {
		if e.Wide() || !inInput(e) || i > 0 && e.Start() != entries[i-1].End()+len(",") {
			return entries[:i]
		}
	}
	return entries
}

// scalars copies a result of scalarRun in one piece.
func (r *retaper) scalars(run []tape.Entry) {
	start, end := run[0].Start(), run[len(run)-1].End()
	step := tape.Entry(len(r.text)-start) * offsetUnit
	r.text = append(r.text, r.d.Text[start:end]...)
	for _, e := range run {
		r.entries = append(r.entries, e+step)
	}
}

// offsetUnit is what adds one to an entry's offset.
var offsetUnit = tape.Make(tape.None, 1, 0)

// unedited copies a parsed container and its entries, whose offsets it shifts.
func (r *retaper) unedited(container tape.Entry) {
	start, end := r.d.extent(container)
	shift := tape.Entry(len(r.text) - start) // It wraps around if it is negative, and so do the sums.
	r.text = append(r.text, r.d.Text[start:end]...)

	from := r.d.entriesOf(container)
	r.entries = slices.Grow(r.entries, len(from))[:len(r.entries)+len(from)]
	to := r.entries[len(r.entries)-len(from):]
	step := shift * offsetUnit
	for i := 0; i < len(from); i++ {
		e := from[i]
		to[i] = e + step
		if e.Wide() {
			i++
			to[i] = from[i] + shift
		}
		if e.Tag() == tape.Escaped {
			i++
			to[i] = 0 // Other readers may be filling this entry of the original.
		}
	}
}
