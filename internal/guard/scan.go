// Package guard finds, before a library sees them, the inputs and values that would
// make it exhaust the stack or the memory, which no recover survives.
package guard

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Scan returns an error unless data is one whole value that nests no deeper than limit.
// format is a result of mediatype.Syntax. Data in any but yard's four formats passes.
func Scan(format string, data []byte, limit int) error {
	var err *fault.Error
	switch format {
	case mediatype.JSON:
		if err := jsonwire.ValidateLeniently(data); err != nil {
			return err
		}
		if limit != fault.MaxDepth { // Validation has enforced the default limit.
			err = jsonDepth(data, limit)
		}
	case mediatype.CBOR:
		err = scanBinary(binwire.CBOR, data, limit)
	case mediatype.MsgPack:
		err = scanBinary(binwire.MsgPack, data, limit)
	case mediatype.Protobuf:
		err = scanFields(data, limit)
		if err == nil && !shallow(data, limit-1) {
			err = fault.TooDeep(pbwire.Format, limit)
		}
	}
	if err != nil {
		return err
	}
	return nil // A nil *fault.Error would not be a nil error.
}

// WellFormed reports whether data passes Scan with the default limit. JSON must also be valid UTF-8.
func WellFormed(format string, data []byte) bool {
	if format == mediatype.JSON {
		return jsonwire.Validate(data) == nil
	}
	return Scan(format, data, fault.MaxDepth) == nil
}

// jsonDepth returns an error if data nests deeper than limit. data must be valid JSON, since strings are skipped unchecked.
func jsonDepth(data []byte, limit int) *fault.Error {
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			for i++; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
			if depth > limit {
				return fault.At(i, fault.TooDeep(jsonwire.Format, limit))
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}

func scanBinary(f binwire.Format, data []byte, limit int) *fault.Error {
	end, err := f.Skip(data, 0, limit, limit)
	if err == nil && end < len(data) {
		return f.Trailing(data, end)
	}
	return err
}

// scanFields checks a message's own fields.
func scanFields(data []byte, limit int) (err *fault.Error) {
	for i := 0; i < len(data) && err == nil; {
		number, kind, next, malformed := pbwire.ReadTag(data, i)
		if malformed != nil {
			return malformed
		}
		i, err = pbwire.Skip(data, next, number, kind, limit-1, limit)
	}
	return err
}

// shallow reports whether no library could find more than room levels below a message.
// The wire does not say which fields are messages, so it goes into any that is long
// enough. It reads on wherever the most lenient library would.
func shallow(data []byte, room int) bool {
	for groups := 0; len(data) > room-groups; { // Each level takes at least a byte, so a short rest is safe.
		tag, rest, ok := lenientVarint(data)
		size := uint64(0)
		switch pbwire.WireType(tag & 7) {
		case pbwire.Varint:
			_, rest, ok = lenientVarint(rest)
		case pbwire.Fixed64:
			size = 8
		case pbwire.Fixed32:
			size = 4
		case pbwire.Delimited:
			size, rest, ok = lenientVarint(rest)
		case pbwire.StartGroup:
			groups++
		case pbwire.EndGroup:
			groups = max(groups-1, 0)
		default:
			return true
		}
		if !ok || size > uint64(len(rest)) {
			return true // No library reads past a malformed field.
		}
		if groups > room {
			return false
		}
		mayBeMessage := pbwire.WireType(tag&7) == pbwire.Delimited && size > 0
		if mayBeMessage && !shallow(rest[:size], room-groups-1) {
			return false
		}
		data = rest[size:]
	}
	return true
}

// lenientVarint reads a varint. It drops the bits past 64, where a strict reader refuses them.
func lenientVarint(data []byte) (x uint64, rest []byte, ok bool) {
	for i := 0; i < len(data) && i < 10; i++ {
		x |= uint64(data[i]&0x7F) << (7 * i)
		if data[i] < 0x80 {
			return x, data[i+1:], true
		}
	}
	return 0, nil, false
}
