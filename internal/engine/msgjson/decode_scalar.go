package msgjson

import (
	"bytes"
	"encoding/base64"
	"math"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// word returns the value at i as a bool, a number or an enum lies in memory, and false if it is not of the kind.
// values is needed only for an enum.
func (d *decoder) word(k kind, values *enum, i int) (uint64, bool) {
	e := d.Tape[i]
	switch k {
	case kindBool:
		if isTrue(e) {
			return 1, e.Tag() == tape.Bool
		}
		return 0, e.Tag() == tape.Bool
	case kindFloat:
		x, ok := d.float(i)
		return uint64(math.Float32bits(x)), ok
	case kindDouble:
		x, ok := d.double(i)
		return math.Float64bits(x), ok
	case kindEnum:
		switch e.Tag() {
		case tape.String:
			number, ok := values.numbers.find(d.Text, e.Offset(), e.Size())
			return uint64(number), ok
		case tape.Escaped:
			name := mem.FromString(d.borrow(i))
			number, ok := values.numbers.find(name, 0, len(name))
			return uint64(number), ok
		case tape.Null:
			return 0, values.isNull
		default:
		}
	default:
	}
	return d.integer(i, k)
}

// dropOrRefuse drops the value at i if it is an enum's unknown name and the options allow that. Otherwise it fails.
func (d *decoder) dropOrRefuse(i int, fd protoreflect.FieldDescriptor) int {
	if d.DiscardUnknown && fd.Kind() == protoreflect.EnumKind && isString(d.Tape[i]) {
		return d.skip(i)
	}
	return d.invalid(i, fd)
}

// wordKey is word for the text of a map's key. Unlike a value, that may have a plus sign and leading zeros.
func wordKey(k kind, text string) (uint64, bool) {
	switch k {
	case kindBool:
		if text == "true" {
			return 1, true
		}
		return 0, text == "false"
	case kindInt32, kindInt64:
		x, err := strconv.ParseInt(text, 10, 64)
		return uint64(x), err == nil && (k == kindInt64 || x == int64(int32(x)))
	default:
		x, err := strconv.ParseUint(text, 10, 64)
		return x, err == nil && (k == kindUint64 || x <= math.MaxUint32)
	}
}

// bytes returns the value of the base64 at i, which may have either alphabet and may lack its padding.
// The result is not nil, and has no spare capacity.
func (d *decoder) bytes(i int) ([]byte, bool) {
	if !isString(d.Tape[i]) {
		return nil, false
	}
	text := mem.FromString(d.borrow(i))
	if len(text) < 2 {
		// Line breaks count for nothing.
		return []byte{}, len(text) == 0 || text[0] == '\n' || text[0] == '\r'
	}
	isPadded := len(text)%4 == 0
	room := d.memory.Take(len(text)/4*3 + len(text)%4)
	if isPadded {
		if n := decodeBase64(room, text); n >= 0 {
			return room[:n:n], true
		}
	}
	standard, url := base64.RawStdEncoding, base64.RawURLEncoding
	if isPadded {
		standard, url = base64.StdEncoding, base64.URLEncoding
	}
	encoding := standard
	if bytes.ContainsAny(text, "-_") {
		encoding = url
	}
	n, err := encoding.Decode(room, text)
	return room[:n:n], err == nil
}
