// Package guard finds, before a library sees them, the inputs and values that would
// make it exhaust the stack or the memory, which no recover survives.
package guard

import (
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/media"
	"github.com/marshalyard/yard/internal/syntax/binary"
	"github.com/marshalyard/yard/internal/syntax/json"
	wire "github.com/marshalyard/yard/internal/syntax/protobuf"
)

// Scan returns an error unless data is one whole value that nests no deeper than limit.
// format is a result of media.Format; one that is not among its four passes.
func Scan(format string, data []byte, limit int) error {
	var err *fault.Error
	switch format {
	case media.JSON:
		if err := json.ValidateLeniently(data); err != nil || limit == fault.MaxDepth {
			return err
		}
		err = jsonDepth(data, limit)
	case media.CBOR:
		err = scanBinary(binary.CBOR, data, limit)
	case media.MsgPack:
		err = scanBinary(binary.MsgPack, data, limit)
	case media.Protobuf:
		if err = scanFields(data, limit); err == nil && !shallow(data, limit-1) {
			err = fault.TooDeep(wire.Format, limit)
		}
	}
	if err != nil {
		return err
	}
	return nil
}

// WellFormed is Scan, but also holds JSON to UTF-8.
func WellFormed(format string, data []byte) bool {
	if format == media.JSON {
		return json.Validate(data) == nil
	}
	return Scan(format, data, fault.MaxDepth) == nil
}

// jsonDepth takes valid JSON.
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
			if depth++; depth > limit {
				return fault.At(i, fault.TooDeep(json.Format, limit))
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}

func scanBinary(f binary.Format, data []byte, limit int) *fault.Error {
	end, err := f.Skip(data, 0, limit, limit)
	if err == nil && end < len(data) {
		return f.Trailing(data, end)
	}
	return err
}

// scanFields checks a message's own fields.
func scanFields(data []byte, limit int) (err *fault.Error) {
	for i := 0; i < len(data) && err == nil; {
		number, kind, next, malformed := wire.ReadTag(data, i)
		if err = malformed; err == nil {
			i, err = wire.Skip(data, next, number, kind, limit-1, limit)
		}
	}
	return err
}

// shallow reports whether no library could find more than room levels below a message.
// The wire does not say which fields are messages, so it goes into any that is long
// enough. It reads on wherever the most lenient library would.
func shallow(data []byte, room int) bool {
	for groups := 0; len(data) > room-groups; { // a level takes a byte at least
		tag, rest, ok := lenientVarint(data)
		size := uint64(0)
		switch wire.WireType(tag & 7) {
		case wire.Varint:
			_, rest, ok = lenientVarint(rest)
		case wire.Fixed64:
			size = 8
		case wire.Fixed32:
			size = 4
		case wire.Delimited:
			size, rest, ok = lenientVarint(rest)
		case wire.StartGroup:
			groups++
		case wire.EndGroup:
			groups = max(groups-1, 0)
		default:
			return true
		}
		switch {
		case !ok || size > uint64(len(rest)):
			return true
		case groups > room || wire.WireType(tag&7) == wire.Delimited && size > 0 && !shallow(rest[:size], room-groups-1):
			return false
		}
		data = rest[size:]
	}
	return true
}

// lenientVarint drops the bits past 64, where a strict reader refuses them.
func lenientVarint(data []byte) (x uint64, rest []byte, ok bool) {
	for i := 0; i < len(data) && i < 10; i++ {
		if x |= uint64(data[i]&0x7F) << (7 * i); data[i] < 0x80 {
			return x, data[i+1:], true
		}
	}
	return 0, nil, false
}
