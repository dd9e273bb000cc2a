package edgecases

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab"
)

// A subject is a codec for Message, or for a generator's mirror of it.
type subject struct {
	codec.Codec
	format format
}

func (s subject) mirrored() bool {
	_, ok := s.Codec.(lab.Mirrored)
	return ok
}

// own returns a pointer to m in the form that the codec works on.
func (s subject) own(m Message) any {
	mirrored, ok := s.Codec.(lab.Mirrored)
	if !ok {
		return &m
	}
	own, err := mirrored.Mirror(&m)
	if err != nil {
		panic(err) // A Message always has a mirror.
	}
	return own
}

// restore is the reverse of own.
func (s subject) restore(own any) (m Message) {
	mirrored, ok := s.Codec.(lab.Mirrored)
	if !ok {
		return *own.(*Message)
	}
	if err := mirrored.Restore(own, &m); err != nil {
		panic(err)
	}
	return m
}

// field returns a field of what own returned. A case uses it where copying to a mirror would hide
// what the case is about.
func field(own any, name string) reflect.Value { return reflect.ValueOf(own).Elem().FieldByName(name) }

// read decodes into a message that starts as m.
func (s subject) read(data []byte, m Message) (Message, error) {
	own := s.own(m)
	if err := s.Unmarshal(data, own); err != nil {
		return Message{}, err
	}
	return s.restore(own), nil
}

// A view prints the part of a message that a case is about.
type view func(Message) string

// roundTrip returns a case that encodes m and decodes the result.
func roundTrip(m Message, show view, known changes) func(subject) Cell {
	return writing(m, func(s subject, data []byte) Cell {
		got, err := s.read(data, Message{})
		if err != nil {
			return cell(Unreadable, "encoded it, and then could not decode: %s", excerpt(err))
		}
		return known.judge(show(m), show(got))
	})
}

// writing returns a case that encodes m and judges the bytes.
func writing(m Message, judge func(subject, []byte) Cell) func(subject) Cell {
	return func(s subject) Cell {
		data, err := s.Marshal(s.own(m))
		if err != nil {
			return refused(err)
		}
		return judge(s, data)
	}
}

// reading returns a case that decodes a prepared message. known names each result that it expects.
func reading(v value, show view, known changes) func(subject) Cell {
	return readingInto(func() Message { return Message{} }, v, show, known)
}

// readingInto is like reading, but decodes into the message that start returns.
func readingInto(start func() Message, v value, show view, known changes) func(subject) Cell {
	return func(s subject) Cell {
		data, ok := v.message(s.format)
		if !ok {
			return s.lacks(v.what)
		}
		got, err := s.read(data, start())
		if err != nil {
			return refused(err)
		}
		return known.judge("", show(got))
	}
}

func (s subject) lacks(what string) Cell { return notApplicable(s.format.String() + " has no " + what) }

// needs limits a case to the given formats. For any other, the cell says that the format has no what.
func needs(what string, formats []format, run func(subject) Cell) func(subject) Cell {
	return func(s subject) Cell {
		if !slices.Contains(formats, s.format) {
			return s.lacks(what)
		}
		return run(s)
	}
}

// usesAny wraps a case about the field Any, to skip generated Protobuf code, which has no such field.
func usesAny(run func(subject) Cell) func(subject) Cell {
	return func(s subject) Cell {
		if s.format == protobuf && s.mirrored() {
			return notApplicable("a generated message has no field of type any")
		}
		return run(s)
	}
}
