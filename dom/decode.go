package dom

import (
	"errors"
	"time"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/base/fault"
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
	var (
		data      []byte
		err       error
		unmarshal = json.Unmarshal
	)
	switch edits := v.d.edits; {
	case edits == nil && v.d.Tape != nil:
		data = v.d.token(v.e) // Nothing is edited, so the input itself serves.
	case edits == nil || !edits.binary:
		data, err = v.AppendJSON(nil)
	default:
		unmarshal = cbor.Unmarshal
		if edits.format == binwire.MsgPack {
			unmarshal = msgpack.Unmarshal
		}
		data, err = v.appendBinary(nil, edits.format, binwire.Digits)
	}
	if err == nil {
		err = unmarshal(data, target)
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		// The position would be in bytes that the caller has never seen.
		failure.Offset, failure.Line, failure.Column = fault.NoOffset, 0, 0
	}
	return err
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
