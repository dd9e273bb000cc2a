package dom

import (
	"errors"
	"math"
	"time"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Decode fills what target points at, as Unmarshal of the format that the document was
// parsed from would, or of JSON if it was built. The result shares no memory with
// the document. An error's path starts from v.
func (v Value) Decode(target any) error {
	if !v.Exists() {
		return v.Err()
	}
	err := v.decode(target)
	if failure, ok := errors.AsType[*Error](err); ok {
		// The position would be in bytes that the caller has never seen.
		failure.Offset, failure.Line, failure.Column = fault.NoOffset, 0, 0
	}
	return err
}

var unmarshalling jsonengine.Options

func (v Value) decode(target any) error {
	d := v.d
	switch {
	case d.edits != nil && d.edits.binary:
		return v.decodeBinary(target)
	case d.edits != nil && d.Spaced:
		// Once a document is edited, a json.RawMessage gets compact text. The kernels strip the white
		// space and parse what is left faster than the tape could be rewritten.
		return v.decodeText(target)
	case !v.e.Wide() || d.edits != nil && d.hasEdits(v.e):
		return v.decodeCopy(target)
	default:
		return unmarshalling.UnmarshalParsed(d.Text, d.entriesOf(v.e), target)
	}
}

// decodeCopy decodes from a new text and tape that hold only v.
func (v Value) decodeCopy(target any) error {
	if err := v.checkJSON(); err != nil {
		return err
	}
	r := retapers.Get().(*retaper)
	defer r.release()
	r.d = v.d
	if !r.value(v.e, MaxDepth) || len(r.text) > MaxSize {
		return v.decodeText(target) // It says which limit is passed, and where.
	}
	return unmarshalling.UnmarshalParsed(r.text, r.entries, target)
}

func (v Value) decodeText(target any) error {
	buffer := buffers.GetOutput()
	text, err := v.AppendJSON(buffer.Empty)
	defer buffer.Release(text)
	if err != nil {
		return err
	}
	return unmarshalling.Unmarshal(text, target)
}

// decodeBinary goes through the format's own bytes, since those are what its unmarshalers take.
func (v Value) decodeBinary(target any) error {
	buffer := buffers.GetOutput()
	data, err := v.appendBinary(buffer.Empty, v.d.edits.format, binwire.Digits)
	defer buffer.Release(data)
	switch {
	case err != nil:
		return err
	case v.d.edits.format == binwire.MsgPack:
		return msgpack.Unmarshal(data, target)
	default:
		return cbor.Unmarshal(data, target)
	}
}

// entriesOf returns the part of the tape that a wide value takes.
func (d *document) entriesOf(wide tape.Entry) []tape.Entry {
	entries := d.Tape[wide.Offset():]
	return entries[:entries[0].Size()]
}

// hasEdits reports whether a wide value, or any container inside it, has been edited.
func (d *document) hasEdits(wide tape.Entry) bool {
	if d.edits.moved == nil {
		return false
	}
	at := wide.Offset()
	w := writer{d: d, tapeEnd: at + d.Tape[at].Size()}
	w.findEdited(at)
	return w.editedStart != math.MaxInt && w.edited < w.tapeEnd
}

// Time returns the value of a CBOR or MessagePack time, or parses a string as RFC 3339.
func (v Value) Time() (t time.Time, err error) {
	if v.is(tape.OwnExtension) {
		from, item := v.d.encoded(v.e)
		if h, next, _ := from.Head(item, 0); h.IsTime() {
			if t, _, failure := from.Time(item, h, next); failure == nil {
				return t, nil
			}
		}
	} else if v.Kind() == String && t.UnmarshalText(v.d.text(v.e)) == nil {
		return t, nil
	}
	return time.Time{}, v.notA("a time")
}
