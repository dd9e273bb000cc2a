//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package release

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"reflect"
)

// V2 is whether encoding/json runs on encoding/json/v2.
const V2 = true

// MarshalerTo and UnmarshalerFrom are json/v2's interfaces. They are nil unless V2 is set.
var (
	MarshalerTo     = reflect.TypeFor[jsonv2.MarshalerTo]()
	UnmarshalerFrom = reflect.TypeFor[jsonv2.UnmarshalerFrom]()
)

// A host stands in for one value before json/v2, since only that package can make the encoder that MarshalJSONTo takes.
// When the value's method returns errors.ErrUnsupported, json/v2 goes on to the host's older method, which records that.
type host struct {
	receiver any
	declined bool
}

func (h *host) MarshalJSONTo(e *jsontext.Encoder) error {
	return h.receiver.(jsonv2.MarshalerTo).MarshalJSONTo(e)
}

func (h *host) MarshalJSON() ([]byte, error) {
	h.declined = true
	return []byte("null"), nil
}

// A quotedHost passes the string option on to the method.
type quotedHost struct {
	V host `json:",string"`
}

const quotedStart, quotedEnd = `{"V":`, `}`

// MarshalTo returns the compact JSON that the receiver's MarshalJSONTo writes, or reports that
// the method has declined. An error is a *json.MarshalerError, whose Type the caller must set.
func MarshalTo(receiver any, s Settings) (text []byte, declined bool, err error) {
	quoted := &quotedHost{host{receiver: receiver}}
	var value any = &quoted.V
	if s.Quoted {
		value = quoted
	}
	text, err = jsonv2.Marshal(value, json.DefaultOptionsV1(), jsontext.EscapeForHTML(!s.RawHTML), jsontext.AllowInvalidUTF8(!s.RefuseInvalidUTF8))
	if err == nil && s.Quoted {
		text = text[len(quotedStart) : len(text)-len(quotedEnd)]
	}
	return text, quoted.V.declined, err
}

// StopsDecoding reports whether encoding/json leaves the rest of its input unread after this error from an unmarshaler.
func StopsDecoding(err error) bool {
	_, malformed := err.(*jsontext.SyntacticError) //nolint:errorlint // json/v2 does not unwrap it either.
	return malformed
}

// NotAName words the refusal of a map's key that is not written as a string, at a place in the output.
func NotAName(pointer string, offset int64) string {
	return (&jsontext.SyntacticError{JSONPointer: jsontext.Pointer(pointer), ByteOffset: offset, Err: jsontext.ErrNonStringName}).Error()
}

// SetCause sets the error's Err, which is new in Go 1.27.
func SetCause(err *json.UnmarshalTypeError, cause error) { err.Err = cause }

// StringWriter returns a value whose only way to give the text is MarshalJSONTo.
func StringWriter(text string) any { return &stringWriter{text} }

type stringWriter struct{ text string }

func (w stringWriter) MarshalJSONTo(e *jsontext.Encoder) error {
	return e.WriteToken(jsontext.String(w.text))
}
