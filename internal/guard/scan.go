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
		err = scanFields(data, 0, limit-1, limit)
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
				return fault.TooDeep(json.Format, limit).Near(i)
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

// scanFields checks the message that runs from i to the end of data. The wire does not
// say which fields are messages, so it goes into any that is long enough to nest too
// deeply, and there takes only depth for a fault.
func scanFields(data []byte, i, room, limit int) *fault.Error {
	const shortestLevel = 2 // a tag and a length
	for i < len(data) {
		number, kind, next, err := wire.ReadTag(data, i)
		if err == nil {
			i, err = wire.Skip(data, next, number, kind, max(room, 0), limit)
		}
		if err != nil {
			return err
		}
		if room < 0 {
			return fault.TooDeep(wire.Format, limit).Near(next)
		}
		if kind == wire.Delimited && i-next > shortestLevel*room {
			start, end := wire.ReadLength(data, next)
			if err := scanFields(data[:end], start, room-1, limit); err != nil && err.Err == fault.ErrTooDeep { //nolint:errorlint // A class is never wrapped.
				return err
			}
		}
	}
	return nil
}
