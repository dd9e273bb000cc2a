package dom

import (
	"sync"
	"sync/atomic"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A document is what the Values of one tree share. It lives in the arena, whose Reset clears it; a
// later document in the same place has a later generation.
//
// Parsing JSON produces a tape, a flat list of entries that point into the input (see package
// tape). The input is never changed. The first edit of a container copies the entries of its
// children to a node (node.go), and a new scalar is stored as JSON text beside the input (own.go).
// Writing copies the input and splices those edits into it (write.go). A document that is built, or
// parsed from CBOR or MessagePack, has no tape and consists only of nodes and new scalars.
//
// Readers speed up repeated look-ups in a large container with a view (view.go) and a hash table of
// its keys (keytable.go).
type document struct {
	generation uint64
	jsonwire.Document
	arena *arena.Arena

	// Readers fill these in on demand.
	unescaped []byte
	mu        sync.Mutex // It guards writes to unescaped.
	views     atomic.Pointer[viewTable]

	root  tape.Entry // It is absent if the document holds only what a Picker returned.
	edits *edits     // It is nil until the first edit.

	picked bool // It says that the tape has only what a Picker returned, and so no root.

	// miss is set only in the stand-in document of a Value that was not found.
	miss *miss
}

func newDocument(a *arena.Arena) (*document, error) {
	if a == nil {
		a = arena.New()
	} else if a.Released() {
		return nil, ErrReleased
	}
	d := &arena.Of[document](a).Take(1)[0]
	d.generation, d.arena = a.Generation(), a
	return d, nil
}

// ParseJSON returns a document that borrows data: neither may the caller change
// data, nor reset a, while the document is in use. A nil arena stands for a new one.
//
// data must be exactly one value as RFC 8259 defines it, in valid UTF-8, within
// MaxSize and MaxDepth. If it is not, the error is an *Error that gives the place.
func ParseJSON(a *arena.Arena, data []byte) (Value, error) {
	d, err := newDocument(a)
	if err != nil {
		return Value{}, err
	}
	if err := d.Parse(arena.Of[tape.Entry](d.arena), data); err != nil {
		return Value{}, err
	}
	if d.Escaped > 0 {
		d.unescaped = arena.Of[byte](d.arena).Take(d.Escaped)
	}
	root, _ := child(d.Tape, 0)
	return d.top(root), nil
}

// UnmarshalJSON makes v a copy of data in an arena of its own, so that a Value can
// stand in a struct that is decoded.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	a := arena.New()
	*v, err = ParseJSON(a, a.Copy(data))
	return err
}

// ValidateJSON returns the error that ParseJSON would, without building a document.
func ValidateJSON(data []byte) error { return jsonwire.Validate(data) }

// New returns a new document that holds a copy of x, which is converted as by Set.
func New(a *arena.Arena, x any) (Value, error) {
	d, err := newDocument(a)
	if err != nil {
		return Value{}, err
	}
	e, err := d.fromGo(x, 0)
	if err != nil {
		return Value{}, err
	}
	return d.top(e), nil
}

// NewObject returns a new document that is an empty object.
func NewObject(a *arena.Arena) Value { return newContainer(a, tape.OwnObject) }

// NewArray returns a new document that is an empty array.
func NewArray(a *arena.Arena) Value { return newContainer(a, tape.OwnArray) }

func newContainer(a *arena.Arena, tag tape.Tag) Value {
	d, err := newDocument(a)
	if err != nil {
		return Value{d: new(document), generation: 1} // The generations differ, so it reports ErrReleased.
	}
	e, _ := d.ownContainer(tag, 0)
	return d.top(e)
}

// top makes e the document's root, and returns it.
func (d *document) top(e tape.Entry) Value {
	d.root = e
	return d.value(e)
}

func (d *document) value(e tape.Entry) Value { return Value{d, d.generation, e} }
