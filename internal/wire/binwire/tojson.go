package binwire

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// AppendScalarJSON appends as JSON an item that is no container, and returns the index after it. The item starts at i,
// and its head ends at next. As for a Go value, bytes become base64 and a time becomes RFC 3339.
func (f Format) AppendScalarJSON(dst, data []byte, h Head, i, next int) ([]byte, int, *fault.Error) {
	x := math.Float64frombits(h.N)
	switch {
	case h.Kind == Text || h.Kind == Bytes:
		return f.appendStringJSON(dst, data, h, next)
	case h.Kind == Float && x-x != 0:
		return dst, i, fault.At(i, NotInJSON(fmt.Sprint(x)))
	case h.IsNumber():
		return f.AppendNumeral(dst, data, h, next)
	case h.IsTime():
		return f.AppendTimeJSON(dst, data, h, next)
	case h.IsNull():
		return append(dst, "null"...), next, nil
	case h.Kind == Bool:
		return strconv.AppendBool(dst, h.N == 1), next, nil
	}
	return dst, i, fault.At(i, NotInJSON(h.Describe()))
}

// NotInJSON returns the error for converting a value that JSON lacks.
func NotInJSON(what string) *fault.Error {
	return fault.New(jsonwire.Format, fault.ErrUnsupported, what, "JSON cannot hold it")
}

// Describe names an item for an error.
func (h Head) Describe() string {
	switch {
	case h.IsTime():
		return "a time"
	case h.Kind == Tag:
		return fmt.Sprintf("CBOR's tag %d", h.N)
	case h.Kind == Simple && h.N == Undefined:
		return "CBOR's undefined"
	case h.Kind == Simple:
		return fmt.Sprintf("CBOR's simple value %d", h.N)
	case h.Kind == Extension:
		return fmt.Sprintf("MessagePack's extension type %d", h.Type)
	}
	return h.Kind.String()
}

// AppendTimeJSON appends as a JSON string an item that CanBeTime, whose head ends at i.
func (f Format) AppendTimeJSON(dst, data []byte, h Head, i int) ([]byte, int, *fault.Error) {
	when, next, err := f.Time(data, h, i)
	if err != nil {
		return dst, i, err
	}
	dst, err = AppendRFC3339(append(dst, '"'), when, jsonwire.Format)
	return append(dst, '"'), next, err
}

func (f Format) appendStringJSON(dst, data []byte, h Head, i int) ([]byte, int, *fault.Error) {
	content, next, err := f.Content(data, h, i)
	if err != nil {
		return dst, i, err
	}
	if h.Kind == Bytes {
		dst = base64.StdEncoding.AppendEncode(append(dst, '"'), content)
		return append(dst, '"'), next, nil
	}
	if _, valid := jsonwire.QuotedLen(content); !valid {
		return dst, i, fault.At(i, fault.InvalidUTF8(jsonwire.Format, fault.ErrUnsupported))
	}
	return jsonwire.AppendQuoted(dst, content), next, nil
}
