package jsonx

import (
	"errors"
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/trust"
)

// foreign is the backend for a third-party codec, which has a guard around it.
type foreign struct {
	codec        codec.Codec
	wrapsNumbers bool // The codec may decode an integer that does not fit its field as another, with no error.
}

func newForeign(c codec.Codec) foreign {
	return foreign{codec: trust.Guarded(c, codec.Limits{}), wrapsNumbers: trust.WrapsNumbers(c)}
}

func (f foreign) Name() string   { return f.codec.Name() }
func (foreign) standIn() Library { return Yard() }

func (f foreign) Append(dst []byte, v any) ([]byte, error) {
	out, err := f.codec.Append(dst, v)
	if err != nil {
		return appendAgain(Yard(), err, dst, v)
	}
	return out, nil
}

func (f foreign) decode(data []byte, v any, options decoderOptions) error {
	target := pointee(v)
	if !target.IsValid() {
		return options.decodeWith(Yard(), data, v) // This words the error for a bad target.
	}
	// Libraries differ in what they keep of a target's defaults: some let a null erase them.
	isPlain := options.areOff() && target.IsZero()
	mayWrap := f.wrapsNumbers && hasLongNumber(data)
	if isPlain && !mayWrap {
		if err := f.codec.Unmarshal(data, v); err != nil {
			target.SetZero()
			return decodeAgain(Yard(), err, data, v, options)
		}
		return nil
	}
	// The codec cannot give the result, but may have rules of its own. So it still gets to refuse the message.
	if err := f.codec.Unmarshal(data, reflect.New(target.Type()).Interface()); err != nil {
		return decodeAgain(Yard(), err, data, v, options)
	}
	return options.decodeWith(Yard(), data, v)
}

// hasLongNumber reports whether data has enough digits in a row to pass 32 bits, which is where a library can first wrap around.
func hasLongNumber(data []byte) bool {
	const enough = len("4294967296")
	digits := 0
	for _, b := range data {
		if b < '0' || b > '9' {
			digits = 0
			continue
		}
		digits++
		if digits == enough {
			return true
		}
	}
	return false
}

// appendAgain finishes an encode that has failed, by repeating it with a library that has encoding/json's errors.
func appendAgain(library Library, failure error, dst []byte, v any) ([]byte, error) {
	data, err := library.Marshal(v)
	if err = verdict(failure, err); err != nil {
		return dst, err
	}
	return append(dst, data...), nil
}

// decodeAgain is appendAgain for a decode. It also leaves in v what encoding/json leaves there after an error.
func decodeAgain(library Library, failure error, data []byte, v any, options decoderOptions) error {
	if errors.Is(failure, codec.ErrTooLarge) {
		return failure // The limit is there so that nothing decodes such a message.
	}
	return verdict(failure, options.decodeWith(library, data, v))
}

// verdict returns the error of a call, given a codec's failure and the result of repeating the call.
// A refusal that is the codec's alone stands, since it may be a rule of the user's. But a codec that needs generated
// methods has no say on a type without them, such as the map in which a framework reports an error.
func verdict(failure, repeated error) error {
	if repeated != nil || errors.Is(failure, adapterutil.ErrNotGenerated) {
		return repeated
	}
	return failure
}
