package lab

import (
	"encoding"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// The methods that types have for fxamacker/cbor, vmihailenco/msgpack and msgp.
type (
	cborMarshaler      interface{ MarshalCBOR() ([]byte, error) }
	cborUnmarshaler    interface{ UnmarshalCBOR([]byte) error }
	msgpackMarshaler   interface{ MarshalMsgpack() ([]byte, error) }
	msgpackUnmarshaler interface{ UnmarshalMsgpack([]byte) error }
	msgpMarshaler      interface{ MarshalMsg([]byte) ([]byte, error) }
	msgpUnmarshaler    interface{ UnmarshalMsg([]byte) ([]byte, error) }
)

// An ownTrip sends a value through one pair of its own methods, if it has them. Its arguments are pointers.
type ownTrip func(from, to any) error

var ownTrips = []ownTrip{
	through(json.Marshaler.MarshalJSON, json.Unmarshaler.UnmarshalJSON),
	through(encoding.TextMarshaler.MarshalText, encoding.TextUnmarshaler.UnmarshalText),
	through(encoding.BinaryMarshaler.MarshalBinary, encoding.BinaryUnmarshaler.UnmarshalBinary),
	through(gob.GobEncoder.GobEncode, gob.GobDecoder.GobDecode),
	through(cborMarshaler.MarshalCBOR, cborUnmarshaler.UnmarshalCBOR),
	through(msgpackMarshaler.MarshalMsgpack, msgpackUnmarshaler.UnmarshalMsgpack),
	through(
		func(m msgpMarshaler) ([]byte, error) { return m.MarshalMsg(nil) },
		func(u msgpUnmarshaler, data []byte) error {
			_, err := u.UnmarshalMsg(data)
			return err
		},
	),
}

func through[Marshaler, Unmarshaler any](marshal func(Marshaler) ([]byte, error), unmarshal func(Unmarshaler, []byte) error) ownTrip {
	return func(from, to any) error {
		marshaler, ok := from.(Marshaler)
		if !ok {
			return nil
		}
		data, err := marshal(marshaler)
		unmarshaler, ok := to.(Unmarshaler)
		if err != nil || !ok {
			return err
		}
		return unmarshal(unmarshaler, data)
	}
}

// refusal finds out whether a codec's failure on the made-up value v only repeats an error of the type's own methods.
// The value is then invalid, and the codec is not at fault. It returns that error, or else nil.
//
// Libraries wrap such an error in their own ways, and some keep only its text, so the texts are compared.
func refusal(v any, failure error) (refused error) {
	eachPart(v, func(part reflect.Value, _ bool) {
		if refused != nil || !part.CanInterface() || reflect.PointerTo(part.Type()).NumMethod() == 0 {
			return
		}
		from := reflect.New(part.Type())
		from.Elem().Set(part)
		for _, send := range ownTrips {
			err := Safely(func() error { return send(from.Interface(), reflect.New(part.Type()).Interface()) })
			if err != nil && strings.Contains(failure.Error(), err.Error()) {
				refused = fmt.Errorf("a method of %v refuses a made-up value: %w", part.Type(), err)
				return
			}
		}
	})
	return refused
}
