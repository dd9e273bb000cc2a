package rollout

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/guard"
)

// This file decides whether a failure is the codec's fault or the input's. A client must
// not be able to cause a rollback, so a codec is blamed only for what an honest client
// would meet too. No caller sees the calls that are made here.

// write encodes v, and turns a panic into an error.
func (m *member) write(v any) ([]byte, error) { return m.encodeRecovering(nil, v, true) }

// read decodes a copy of data into a new value of the type that like points at, and turns a panic into an error.
func (m *member) read(data []byte, like any) (any, error) {
	v := newLike(like)
	return v, m.decodeRecovering(bytes.Clone(data), v)
}

// newLike returns a pointer to a zero value of the type that v points at, or of v's own type if v is no pointer.
// For a dynamic message, it returns an empty one with the same descriptor.
func newLike(v any) any {
	t := reflect.TypeOf(v)
	if protomsg.IsDynamic(v) {
		// A type that only passes its methods on to a message would give that message's type.
		if empty := protomsg.Registered.New(v); reflect.TypeOf(empty) == t {
			return empty
		}
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return reflect.New(t).Interface()
}

// isRefusal reports whether an error is one with which yard's codecs and the guard refuse a
// message or a value for cause. Any other error may be a fault in the codec.
func isRefusal(err error) bool {
	_, isTyped := errors.AsType[*codec.Error](err)
	return isTyped && !errors.Is(err, codec.ErrType) && !isPanic(err)
}

// breaksRule reports whether an error is a refusal by a rule of the user's: a limit, a required field,
// a validation or a type's own method. The others may only mean that two codecs spell a value differently.
func breaksRule(err error) bool {
	spellings := []error{codec.ErrSyntax, codec.ErrKind, codec.ErrRange, codec.ErrUnsupported, codec.ErrUnknownField}
	return isRefusal(err) && !slices.ContainsFunc(spellings, func(class error) bool { return errors.Is(err, class) })
}

// encoderAtFault reports whether m is to blame for its failure to encode a value that the stable codec encodes.
func encoderAtFault(m *member, failure error, v any) bool {
	switch {
	case isPanic(failure):
		return true
	case hasBadText(v), holdsOddType(v):
		return false
	case isRefusal(failure) && v != nil:
		// The value is beyond the format, unless no value of the type will do.
		_, err := m.write(newLike(v))
		return err != nil && !breaksRule(err)
	case m.refereeFor(v) == nil:
		return true
	}
	_, err := m.refereeFor(v).write(v)
	return !isRefusal(err)
}

// A reading is a message that one codec has decoded, and that another has refused or decoded differently.
type reading struct {
	by    *member
	data  []byte
	value any // It points at what was decoded.
}

// isMalformed reports whether the message has something that its format forbids and a lenient codec lets through.
func (r reading) isMalformed() bool {
	return !guard.WellFormed(mediatype.Syntax(r.by.format), r.data) || hasBadText(r.value)
}

// isOdd reports whether the disagreement with the other codec lies in how this one message is written,
// as with a number that is too large or a repeated key. It does if the message is malformed, or if the
// other codec agrees as soon as the value is written out afresh.
func (r reading) isOdd(other *member) bool {
	if r.isMalformed() {
		return true
	}
	afresh, err := r.by.write(r.value)
	if err != nil {
		return true // No codec would have written such a message.
	}
	if bytes.Equal(afresh, r.data) || !r.agree(other, afresh) {
		return false
	}
	// A codec that fails only now and then would pass the test above as well.
	got, err := other.read(r.data, r.value)
	return err != nil || !isSame(r.value, got)
}

// agree reports whether the two codecs decode data alike. If the first cannot read its own bytes, nothing is held against the other.
func (r reading) agree(other *member, data []byte) bool {
	want, err := r.by.read(data, r.value)
	if err != nil {
		return true
	}
	got, err := other.read(data, r.value)
	if breaksRule(err) {
		return r.sharesDialect(other)
	}
	return err == nil && isSame(want, got)
}

// sharesDialect reports whether the value survives being written by the other codec. If it does not,
// the two name fields differently, and so a field that the other codec misses may well be there.
func (r reading) sharesDialect(other *member) bool {
	data, err := other.write(r.value)
	if err != nil {
		return true
	}
	got, err := r.by.read(data, r.value)
	return err == nil && isSame(r.value, got)
}

// isSame reports whether got has lost nothing of want. Comparing calls the types' own methods, and a panic there is a no.
func isSame(want, got any) (same bool) {
	defer func() { same = recover() == nil && same }()
	same = true
	fidelity.Values(want, got, func(d fidelity.Difference) {
		same = same && !d.Kind.IsLoss(false)
	})
	return same
}

// decoderAtFault reports whether m is to blame for its failure to decode a message that is not odd, and that another codec has decoded.
func (r reading) decoderAtFault(m *member, failure error) bool {
	if !isRefusal(failure) {
		return true
	}
	if breaksRule(failure) {
		return false
	}
	// The value is beyond the codec, unless no message of the type will do.
	return m.failsOnZero(r.by, r.value)
}

// failsOnZero reports whether m cannot even decode what writer makes of the zero value of the type that like points at.
func (m *member) failsOnZero(writer *member, like any) bool {
	data, err := writer.write(newLike(like))
	if err != nil {
		return false
	}
	_, err = m.read(data, like)
	return err != nil && !breaksRule(err)
}

// panickedOnGoodInput reports whether a codec's failure is a panic on a message that the format's referee decodes.
func (m *member) panickedOnGoodInput(failure error, c *call) bool {
	referee := m.refereeFor(c.v)
	if !isPanic(failure) || referee == nil {
		return false
	}
	_, err := referee.read(c.data, c.v)
	return err == nil
}

// lacksRequired reports whether a message of m's, for the type of like, lacks a field that is tagged as required.
func (m *member) lacksRequired(data []byte, like any) bool {
	if m.referee == nil {
		return false
	}
	_, err := m.referee.read(data, like)
	return errors.Is(err, codec.ErrRequired)
}

// asReferee returns a codec as a member that is in no switch. It returns nil for nil.
func asReferee(c codec.Codec) *member {
	if c == nil {
		return nil
	}
	return &member{Codec: c, name: c.Name(), format: c.ContentType()}
}

// refereeFor returns the codec that gives a second opinion on a value in m's format, or nil if there is none.
func (m *member) refereeFor(v any) *member {
	if m.messageReferee != nil && protomsg.Is(v) {
		return m.messageReferee
	}
	return m.referee
}

// distance says how far the message is from what the codec would write for its value. It is 0 if the two are the same.
func (r reading) distance() int {
	afresh, err := r.by.write(r.value)
	switch {
	case err != nil:
		return len(r.data) + 1
	case bytes.Equal(afresh, r.data):
		return 0
	}
	return 1 + max(len(afresh)-len(r.data), len(r.data)-len(afresh))
}
