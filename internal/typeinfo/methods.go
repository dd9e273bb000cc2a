package typeinfo

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/marshalyard/yard/internal/base/release"
)

// Methods is a set of the custom methods that a type, or a pointer to it, has.
type Methods uint16

// The methods.
const (
	MarshalJSON Methods = 1 << iota
	UnmarshalJSON
	MarshalText
	UnmarshalText
	MarshalCBOR
	UnmarshalCBOR
	MarshalMsgPack
	UnmarshalMsgPack

	// These three count only where encoding/json calls them, which is from Go 1.27.

	MarshalJSONTo
	UnmarshalJSONFrom
	AppendText

	// A plan has these two only in a foreign dialect.

	MarshalBinary
	UnmarshalBinary
)

// Groups of methods.
const (
	// TextMarshalers give a value's text.
	TextMarshalers = MarshalText | AppendText
	// JSONMarshalers are the marshalers that encoding/json calls.
	JSONMarshalers = MarshalJSON | MarshalJSONTo | TextMarshalers
	// JSONMethods are all the methods that encoding/json calls.
	JSONMethods = JSONMarshalers | UnmarshalJSON | UnmarshalJSONFrom | UnmarshalText
	// V2Methods are those that Go 1.27 has added.
	V2Methods = MarshalJSONTo | UnmarshalJSONFrom | AppendText

	marshalers = JSONMarshalers | MarshalCBOR | MarshalMsgPack | MarshalBinary
)

// Has reports whether m has all of some methods.
func (m Methods) Has(some Methods) bool { return m&some == some }

// HasAny reports whether m has at least one of some methods.
func (m Methods) HasAny(some Methods) bool { return m&some != 0 }

// HasMarshaler reports whether m has any method that encodes.
func (m Methods) HasMarshaler() bool { return m.HasAny(marshalers) }

// first returns the first of some methods that m has, or 0.
func (m Methods) first(preferred ...Methods) Methods {
	for _, method := range preferred {
		if m.Has(method) {
			return method
		}
	}
	return 0
}

// HasJSON reports whether m has a method that writes or reads JSON itself. Such a type passes through JSON both
// ways in the binary formats, so that the method that it has sees the same text as under encoding/json.
func (m Methods) HasJSON() bool {
	return m.HasAny(MarshalJSON | UnmarshalJSON | MarshalJSONTo | UnmarshalJSONFrom)
}

// TextOnly reports whether every release's encoding/json both writes and reads the type as text.
func (m Methods) TextOnly() bool { return m&JSONMethods&^AppendText == MarshalText|UnmarshalText }

// TextMethod returns the name of the method that AppendText calls.
func (m Methods) TextMethod() string {
	if m.Has(AppendText) {
		return "AppendText"
	}
	return "MarshalText"
}

// Text returns the receiver's text, by the method in m that encoding/json prefers.
// The result may lie in the capacity of room, which must be empty.
func (m Methods) Text(receiver any, room []byte) ([]byte, error) {
	if m.Has(AppendText) {
		return receiver.(encoding.TextAppender).AppendText(room)
	}
	return receiver.(encoding.TextMarshaler).MarshalText()
}

// The CBOR methods are those of fxamacker/cbor, and the MessagePack ones those of vmihailenco/msgpack.
type (
	CBORMarshaler      interface{ MarshalCBOR() ([]byte, error) }
	CBORUnmarshaler    interface{ UnmarshalCBOR([]byte) error }
	MsgPackMarshaler   interface{ MarshalMsgpack() ([]byte, error) }
	MsgPackUnmarshaler interface{ UnmarshalMsgpack([]byte) error }
)

var interfaces = func() map[Methods]reflect.Type {
	all := map[Methods]reflect.Type{
		MarshalJSON:      reflect.TypeFor[json.Marshaler](),
		UnmarshalJSON:    reflect.TypeFor[json.Unmarshaler](),
		MarshalText:      reflect.TypeFor[encoding.TextMarshaler](),
		UnmarshalText:    reflect.TypeFor[encoding.TextUnmarshaler](),
		MarshalCBOR:      reflect.TypeFor[CBORMarshaler](),
		UnmarshalCBOR:    reflect.TypeFor[CBORUnmarshaler](),
		MarshalMsgPack:   reflect.TypeFor[MsgPackMarshaler](),
		UnmarshalMsgPack: reflect.TypeFor[MsgPackUnmarshaler](),
	}
	if release.V2 {
		maps.Copy(all, map[Methods]reflect.Type{
			MarshalJSONTo:     release.MarshalerTo,
			UnmarshalJSONFrom: release.UnmarshalerFrom,
			AppendText:        reflect.TypeFor[encoding.TextAppender](),
		})
	}
	return all
}()

// allMethodsOf is methodsOf with the binary marshalers, which encoding/json ignores.
func allMethodsOf(t reflect.Type) Methods {
	m := methodsOf(t)
	if t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		m |= MarshalBinary
	}
	if t.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) {
		m |= UnmarshalBinary
	}
	return m
}

func methodsOf(t reflect.Type) (m Methods) {
	if t == numberType || t == reflect.PointerTo(numberType) {
		return 0 // The engines know a Number, whether or not the release gives it methods.
	}
	for method, face := range interfaces {
		if t.Implements(face) {
			m |= method
		}
	}
	return m
}
