package dom

import (
	"errors"
	"unicode/utf8"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// ParseOptions change what ParseJSON accepts. The zero value changes nothing.
type ParseOptions struct {
	// ReplaceInvalidUTF8 puts U+FFFD in place of each byte of a string or key that is not UTF-8, as
	// encoding/json does. The original bytes are then lost to the document, which holds a repaired
	// copy of the input in its arena. Valid input costs nothing more.
	ReplaceInvalidUTF8 bool
}

// ParseJSON is the package's function with these options. It never changes data.
func (o ParseOptions) ParseJSON(a *arena.Arena, data []byte) (Value, error) {
	v, err := ParseJSON(a, data)
	if !o.ReplaceInvalidUTF8 || !errors.Is(err, ErrSyntax) || utf8.Valid(data) {
		return v, err
	}
	// Any other fault is looked for before the repair, which would shift its offset.
	if other := jsonwire.ValidateLeniently(data); other != nil {
		if offsetOf(other) == offsetOf(err) {
			return Value{}, err // This one names the byte as it is in data.
		}
		return Value{}, other
	}
	if a == nil {
		a = arena.New()
	}
	room := arena.Of[byte](a).Take(repairedLen(data))
	return ParseJSON(a, jsonwire.AppendRepaired(room[:0], data))
}

func offsetOf(err error) int64 {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Offset
	}
	return -1
}

// repairedLen returns the length of data with U+FFFD for each byte that is not UTF-8.
func repairedLen(data []byte) (n int) {
	for _, r := range string(data) {
		n += utf8.RuneLen(r)
	}
	return n
}
