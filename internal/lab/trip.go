package lab

import (
	"fmt"
	"reflect"

	"github.com/marshalyard/yard/codec"
)

// A Mirrored codec works on a type of its own, such as a generated Protobuf message.
// The lab converts each value to that type and back, and does not time the conversion.
type Mirrored interface {
	codec.Codec
	// Mirror returns a pointer to the codec's own form of what v points at.
	Mirror(v any) (any, error)
	// Restore is the reverse of Mirror. It copies mirror into what v points at.
	Restore(mirror, v any) error
}

// message returns the pointer to give a codec for *v. That is v, or *v if T is a pointer already.
func message[T any](v *T) any {
	if reflect.TypeFor[T]().Kind() == reflect.Pointer {
		return *v
	}
	return v
}

// messageType returns the type that message points at.
func messageType[T any]() reflect.Type { return reflect.TypeOf(message(new(T))).Elem() }

// newLike returns a pointer to a new zero value of the type that v points at.
func newLike(v any) any { return reflect.New(reflect.TypeOf(v).Elem()).Interface() }

// ownForm returns v in the form that the codec works on, which is v itself unless the codec is Mirrored.
func ownForm(c codec.Codec, v any) (any, error) {
	if m, ok := c.(Mirrored); ok {
		return m.Mirror(v)
	}
	return v, nil
}

// A trip is one message on its way through a codec.
type trip struct {
	codec    codec.Codec
	original any    // original is the message.
	own      any    // own is the message in the codec's own form.
	data     []byte // data is what Marshal returned.
}

// startTrip encodes v. It returns a panic in the codec as an error.
func startTrip(c codec.Codec, v any) (trip, error) {
	t := trip{codec: c, original: v}
	err := Safely(func() (err error) {
		if t.own, err = ownForm(c, v); err == nil {
			t.data, err = c.Marshal(t.own)
		}
		return err
	})
	return t, during("encoding", err)
}

// decode returns data as a value of the original's type.
func (t trip) decode(data []byte) (any, error) {
	return t.decodeWith(func(into any) error { return t.codec.Unmarshal(data, into) })
}

// decodeWith has read fill a value of the codec's own form, and returns that as a value of the original's type.
func (t trip) decodeWith(read func(into any) error) (got any, err error) {
	got = newLike(t.own)
	err = Safely(func() error {
		m, mirrored := t.codec.(Mirrored)
		if err := read(got); err != nil || !mirrored {
			return err
		}
		own := got
		got = newLike(t.original)
		return m.Restore(own, got)
	})
	return got, during("decoding", err)
}

// during adds the step's name to an error. It returns nil if err is nil.
func during(step string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}
