package dom

import "github.com/marshalyard/yard/internal/wire/tape"

// A Value is a small handle on part of a document. Pass it by value.
//
// Scalars never change. An array or object is shared like a Go map: every handle on
// it sees every edit. A Value that was not found, or whose arena has been reset, is
// Invalid. Looking further from it gives it back, and its other methods return the
// reason, so a chain of calls needs only one check at its end.
type Value struct {
	d          *document
	generation uint64
	// e is the value's entry. A wide value takes several entries on the tape, so for one of
	// those, e has its index on the tape as the offset, and a size of 0. Nodes hold their
	// children likewise.
	e tape.Entry
}

// A Kind is the type of a Value.
type Kind uint8

// The kinds.
const (
	Invalid Kind = iota
	Null
	Bool
	Number
	String
	Bytes     // Bytes is a byte string of CBOR or MessagePack.
	Extension // Extension is a time, or a tag, simple value or extension that only its own format has.
	Array
	Object
)

var kindNames = [...]string{"invalid", "null", "bool", "number", "string", "byte string", "extension", "array", "object"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		k = Invalid
	}
	return kindNames[k]
}

var kinds = [16]Kind{
	tape.Null: Null, tape.Bool: Bool,
	tape.ShortNumber: Number, tape.Number: Number, tape.OwnNumber: Number,
	tape.String: String, tape.Escaped: String, tape.OwnString: String, tape.OwnEscaped: String,
	tape.OwnBytes: Bytes, tape.OwnExtension: Extension,
	tape.Array: Array, tape.OwnArray: Array,
	tape.Object: Object, tape.OwnObject: Object,
}

// Kind returns the value's type, or Invalid if Err would return an error.
func (v Value) Kind() Kind {
	if v.d == nil || v.d.generation != v.generation {
		return Invalid
	}
	return kinds[v.e&15]
}

// is reports whether v is valid and has the tag, which must not be None.
func (v Value) is(tag tape.Tag) bool {
	return tape.Tag(v.e&15) == tag && v.d.generation == v.generation
}

// Exists reports whether the value is valid. A null exists.
func (v Value) Exists() bool { return v.Kind() != Invalid }

// Err returns why the value is Invalid, or nil if it is not.
func (v Value) Err() error {
	switch {
	case v.d == nil:
		return newError(ErrNotFound, "use of the zero Value", "check the error of the call that returned it")
	case v.d.generation != v.generation:
		return ErrReleased
	case v.d.miss != nil:
		return v.d.miss.err()
	}
	return nil
}

// Bool returns the value of true or false.
func (v Value) Bool() (bool, error) {
	if !v.is(tape.Bool) {
		return false, v.notA("true or false")
	}
	return v.e.Size() == len("true")-1, nil
}

// Len returns the number of elements of an array or members of an object, and 0 for any other value.
func (v Value) Len() int {
	if v.Kind() < Array {
		return 0
	}
	if n := v.d.node(v.e); n != nil {
		return n.len()
	}
	return v.d.detail(v.e).Count()
}

func (d *document) detail(wide tape.Entry) tape.Detail { return tape.Detail(d.Tape[wide.Offset()+1]) }

// token returns the JSON of a scalar. See own.go for those that have none.
func (d *document) token(e tape.Entry) []byte {
	switch e.Tag() {
	case tape.Null:
		return nullText
	case tape.Bool:
		if e.Size() == len("true")-1 {
			return trueText
		}
		return falseText
	case tape.OwnNumber, tape.OwnString, tape.OwnEscaped, tape.OwnBytes, tape.OwnExtension:
		return d.edits.text[e.Offset():e.End()]
	default:
		start, end := d.extent(e)
		return d.Text[start:end]
	}
}

var nullText, trueText, falseText = []byte("null"), []byte("true"), []byte("false")

// extent returns where a parsed value lies in the input.
func (d *document) extent(e tape.Entry) (start, end int) {
	if e.Wide() {
		return d.Tape[e.Offset()].Offset(), d.detail(e).End()
	}
	return e.Start(), e.End()
}

// inInput reports whether e was parsed, rather than made by an edit. A parsed root
// scalar may count as either, as it shares offset 0 with the nulls and bools of edits.
func inInput(e tape.Entry) bool { return e.Wide() || e.Tag() <= tape.String && e.Offset() > 0 }
