package binengine

import (
	"encoding"
	"math/big"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// foreignCustom encodes a builtin, or a value through the one marshaler that its plan has, in a foreign dialect.
func (e *encoder) foreignCustom(op *program.Op, r mem.Ref, n int) int {
	t := op.Type
	receiver := t.Receiver(r)
	switch {
	case receiver == nil || e.isNilWithValueMethod(op, r):
		return e.null(n)
	case t.Builtin == typeinfo.BigInt:
		return e.Keep(binwire.AppendBigInt(e.Buffer[:n], receiver.(*big.Int)))
	case t.Builtin == typeinfo.CBORTag:
		return e.tag(t, r, n)
	case t.Builtin == typeinfo.ErrorText:
		return e.text(receiver.(error).Error(), n)
	case t.Builtin == typeinfo.RawItem && r.Len() == 0:
		return e.null(n)
	case t.Builtin == typeinfo.RawItem:
		return e.encoded(t, "EncodeMsgpack", r.Bytes(), nil, n)
	case t.Methods.Has(typeinfo.MarshalBinary):
		data, err := receiver.(encoding.BinaryMarshaler).MarshalBinary()
		return e.marshaledBytes(t, "MarshalBinary", data, err, n)
	case t.Methods.Has(typeinfo.MarshalText):
		data, err := receiver.(encoding.TextMarshaler).MarshalText()
		return e.marshaledBytes(t, "MarshalText", data, err, n)
	}
	return e.ownMarshaler(t, receiver, n)
}

// isNilWithValueMethod reports whether the value is a nil map or slice whose marshaler vmihailenco/msgpack does not call.
// That library does call it through a pointer.
func (e *encoder) isNilWithValueMethod(op *program.Op, r mem.Ref) bool {
	if op.Flags&program.Indirect != 0 {
		return false
	}
	t := op.Type
	kind := t.Plain.Kind
	canBeNil := kind == typeinfo.Map || kind == typeinfo.Slice || kind == typeinfo.Bytes
	return canBeNil && e.dialect.IsVmihailenco() && t.ValueMethods.HasMarshaler() && r.IsNil()
}

// marshaledBytes writes what a binary or a text marshaler has returned, as a byte string.
func (e *encoder) marshaledBytes(t *typeinfo.Type, method string, data []byte, err error, n int) int {
	switch {
	case err != nil:
		return e.Fail(engine.MethodFailed(e.format.String(), t.Go, method, err))
	case data == nil && e.dialect.IsVmihailenco():
		return e.null(n)
	}
	return e.bytes(data, n)
}

// tag writes a CBORTag. Its zero value is null.
func (e *encoder) tag(t *typeinfo.Type, r mem.Ref, n int) int {
	fields := r.Value(&t.Type)
	number, content := fields.Field(0).Uint(), fields.Field(1).Interface()
	if number == 0 && content == nil {
		return e.null(n)
	}
	if e.Levels == 0 {
		return e.tooDeep()
	}
	e.Levels--
	n = e.dynamic(content, e.head(n, binwire.Tag, number))
	e.Levels++
	return n
}

// fxamackerTime writes a time as that library does by default: in whole seconds, with no tag, and null for the zero time.
func (e *encoder) fxamackerTime(r mem.Ref, n int) int {
	if r.Time().IsZero() {
		return e.null(n)
	}
	return e.putInt(e.Room(n, 0), n, r.Time().Unix())
}
