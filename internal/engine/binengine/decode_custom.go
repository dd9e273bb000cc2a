package binengine

import (
	"bytes"
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"unicode"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A type's own method gets a copy of its bytes, so that one which keeps them cannot alias the input.
// The functions here take the index of a value as i, and the index at which its head ends as next.

var bigIntType = reflect.TypeFor[big.Int]()

// custom decodes into a type that has methods. It prefers the format's own unmarshaler, then JSON's, then UnmarshalText.
// A byte string, which JSON and text lack, may go to UnmarshalBinary.
func (d *decoder) custom(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	readsJSON := t.Methods.HasJSON() && t.Plain.Kind != typeinfo.Interface
	readsText := t.Methods.Has(typeinfo.UnmarshalText)
	// A type that reads text but does not write it has been written as its plain kind.
	expectsText := readsText && t.Methods.Has(typeinfo.MarshalText)
	// Such a type takes a byte string as its own bytes, with no method for them.
	isOwnBytes := readsJSON && t.Plain.Kind == typeinfo.Bytes || !readsJSON && !expectsText && takesBytes(t.Plain)
	switch {
	case t.Methods.Has(d.unmarshaler):
		return d.ownUnmarshaler(t, r, i)
	case t.Go == bigIntType && (h.IsInteger() || h.IsBignum()):
		return d.bigInt(t, r, h, next) // Its decimal digits would take more than linear time.
	case h.Kind == binwire.Bytes && (t.ReadsBinary || readsText) && !isOwnBytes:
		return d.fromBytes(t, r, h, i, next)
	case readsJSON:
		return d.throughJSON(t, r, i)
	case !readsText || h.IsNull():
		return d.value(t.Plain, r, i)
	case h.Kind == binwire.Text:
		return d.unmarshalText(t, r, h, i, next)
	case h.Kind == binwire.Tag && (expectsText || !h.IsNumber() && !h.IsTime()):
		return d.taggedText(t, r, h, i, next)
	case !expectsText:
		return d.value(t.Plain, r, i)
	}
	return d.mismatch(h, t.Go.String(), i)
}

// callUnmarshaler calls one of t's methods. If that is promoted through an embedded pointer that is nil, it
// panics, and any input could cause that. So for a type that embeds one, a panic becomes an error.
func callUnmarshaler(t *typeinfo.Type, call func() error) (err error) {
	if t.EmbedsReference {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%w: %v; is the method promoted from an embedded pointer that is nil?", fault.ErrPanic, cause)
			}
		}()
	}
	return call()
}

// called returns end, unless one of t's methods has failed on the value at i.
func (d *decoder) called(t *typeinfo.Type, method string, err error, i, end int) int {
	if err != nil {
		return d.Fail(fault.At(i, engine.MethodFailed(d.format.String(), t.Go, method, err)))
	}
	return end
}

// ownUnmarshaler gives the whole value to UnmarshalCBOR or UnmarshalMsgpack.
func (d *decoder) ownUnmarshaler(t *typeinfo.Type, r mem.Ref, i int) int {
	end := d.skip(i)
	if end < 0 {
		return end
	}
	receiver, item := t.Receiver(r), d.data[i:end]
	if d.format == binwire.CBOR {
		err := callUnmarshaler(t, func() error {
			return d.slab.Lend(receiver.(typeinfo.CBORUnmarshaler).UnmarshalCBOR, item, d.data)
		})
		return d.called(t, "UnmarshalCBOR", err, i, end)
	}
	err := callUnmarshaler(t, func() error {
		return d.slab.Lend(receiver.(typeinfo.MsgPackUnmarshaler).UnmarshalMsgpack, item, d.data)
	})
	return d.called(t, "UnmarshalMsgpack", err, i, end)
}

func (d *decoder) unmarshalText(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	text, end := d.content(h, next)
	return d.giveText(t, r, text, i, end)
}

// giveText calls UnmarshalText and returns end. It passes on an end of -1.
func (d *decoder) giveText(t *typeinfo.Type, r mem.Ref, text []byte, i, end int) int {
	if end < 0 {
		return end
	}
	err := callUnmarshaler(t, func() error {
		return t.Receiver(r).(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(text))
	})
	return d.called(t, "UnmarshalText", err, i, end)
}

func (d *decoder) unmarshalBinary(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	data, end := d.content(h, next)
	if end < 0 {
		return end
	}
	err := callUnmarshaler(t, func() error {
		return d.slab.Lend(t.Receiver(r).(encoding.BinaryUnmarshaler).UnmarshalBinary, data, d.data)
	})
	return d.called(t, "UnmarshalBinary", err, i, end)
}

// taggedText decodes a tagged value into a type that reads text. A UUID and a number are given as their usual text.
func (d *decoder) taggedText(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	switch {
	case h.IsTag(binwire.TagUUID):
		text, end := d.uuidText(next)
		return d.giveText(t, r, []byte(text), i, end)
	case h.IsNumber():
		text, end, err := d.format.AppendNumeral(nil, d.data, h, next)
		return d.giveText(t, r, text, i, d.after(end, err))
	}
	return d.ignoringTag(t, r, h, i, next)
}

// fromBytes decodes a byte string into a type that has UnmarshalBinary or UnmarshalText. Libraries send either form as bytes.
// So where both methods take the bytes, they must agree.
func (d *decoder) fromBytes(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	content, end := d.content(h, next)
	switch {
	case end < 0:
		return end
	case !t.ReadsBinary && takesBytes(t.Plain) && !isPrintable(content):
		return d.value(t.Plain, r, i) // fxamacker/cbor ignores text methods, and writes a net.IP as its own bytes.
	case !t.ReadsBinary:
		text, end := d.bytesAsText(t, h, i, next)
		return d.giveText(t, r, text, i, end)
	case !t.Methods.Has(typeinfo.UnmarshalText) || !utf8.Valid(content):
		return d.unmarshalBinary(t, r, h, i, next)
	}
	asText, asBinary := reflect.New(t.Go), reflect.New(t.Go)
	textErr := callUnmarshaler(t, func() error {
		return asText.Interface().(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(content))
	})
	if textErr != nil {
		return d.unmarshalBinary(t, r, h, i, next)
	}
	binaryErr := callUnmarshaler(t, func() error {
		return asBinary.Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(d.slab.ForMethod(content))
	})
	if binaryErr == nil && !reflect.DeepEqual(asText.Interface(), asBinary.Interface()) {
		cause := "a byte string that is both the text and the binary form of a " + t.Go.String()
		hint := "the two give different values; send text as a string, or use the compat package of the library that wrote it"
		return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, cause, hint)))
	}
	r.Value(&t.Type).Set(asText.Elem())
	return end
}

func isPrintable(text []byte) bool {
	return utf8.Valid(text) && !bytes.ContainsFunc(text, unicode.IsControl)
}

// bignum is binwire's BigInt, within the limit on memory.
func (d *decoder) bignum(h binwire.Head, i int) (*big.Int, int, *fault.Error) {
	if h.IsBignum() {
		content, _, _ := d.format.Head(d.data, i)
		size := min(content.N, uint64(len(d.data)))
		if !d.slab.Spend(size) {
			return new(big.Int), i, fault.At(i, d.slab.Refusal(d.format.String()))
		}
	}
	return d.format.BigInt(d.data, h, i)
}

// bigInt decodes an integer or a bignum, whose head ends at i, into a big.Int.
func (d *decoder) bigInt(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	n, next, err := d.bignum(h, i)
	if err != nil {
		return d.Fail(err)
	}
	*t.Receiver(r).(*big.Int) = *n
	return next
}

// throughJSON converts the value at i to JSON, and lets the JSON engine decode that.
func (d *decoder) throughJSON(t *typeinfo.Type, r mem.Ref, i int) int {
	end := d.skip(i)
	if end < 0 {
		return end
	}
	p := jsonBuffers.Get().(*jsonBuffer)
	defer p.release()
	p.text, end = d.appendJSON(p.text[:0], t, i)
	if end < 0 {
		return end
	}
	if err := d.json.UnmarshalWithin(&d.slab.Budget, p.text, r.Pointer(&t.Type)); err != nil {
		return d.Fail(fault.At(i, engine.Nested(d.format.String(), err)))
	}
	return end
}
