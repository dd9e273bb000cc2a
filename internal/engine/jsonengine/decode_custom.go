package jsonengine

import (
	"encoding"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// custom decodes into a type with methods. quoted is set only from Go 1.27, for a field with the string option.
func (d *decoder) custom(t *typeinfo.Type, r mem.Ref, i int, quoted bool) int {
	fallback := t.Plain // It is the type to decode as if no method takes the value.
	switch e := d.Tape[i]; {
	case t.Methods.Has(typeinfo.UnmarshalJSONFrom):
		next, declined := d.callFrom(t, r, i, quoted)
		if !declined {
			return next
		}
		fallback = t.Older
	case t.Methods.Has(typeinfo.UnmarshalJSON):
		return d.callJSON(t, r, i, d.raw(i))
	case !t.Methods.Has(typeinfo.UnmarshalText):
	case isString(e):
		return d.callText(t, r, i, d.borrow(i))
	case e.Tag() != tape.Null:
		d.notText(t, i)
		return d.skip(i)
	case release.V2:
		return d.skip(i)
	}
	if quoted {
		return d.quotedV2(fallback, r, i)
	}
	return d.value(fallback, r, i)
}

// The call functions blame an error on the value at i, and return the index after that.

func (d *decoder) callJSON(t *typeinfo.Type, r mem.Ref, i int, text []byte) int {
	var err error
	target := t.Receiver(r).(std.Unmarshaler)
	switch _, copies := target.(*std.RawMessage); {
	case copies:
		err = target.UnmarshalJSON(text)
	case engine.IsMostOf(text, d.input):
		err = d.callWithMost(target.UnmarshalJSON, text, i)
	default:
		err = target.UnmarshalJSON(d.textForMethod(text))
	}
	if err != nil {
		return d.methodFailed(t, "UnmarshalJSON", err, i)
	}
	return d.skip(i)
}

func (d *decoder) callText(t *typeinfo.Type, r mem.Ref, i int, text string) int {
	if err := t.Receiver(r).(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(mem.FromString(text))); err != nil {
		return d.methodFailed(t, "UnmarshalText", err, i)
	}
	return d.skip(i)
}

// textForMethod returns the bytes to hand to an unmarshaler. Unless the options share the input,
// they are a copy, so that a method which keeps them does not alias the input.
func (d *decoder) textForMethod(text []byte) []byte {
	if d.options.SharesInput {
		return text[:len(text):len(text)]
	}
	return d.slab.ForMethod(text)
}

// callWithMost calls an unmarshaler for text that is most of a large input. In a recursive type, a
// copy of the text and a tape at each level would multiply the memory, so it avoids both where it
// can.
func (d *decoder) callWithMost(unmarshal func([]byte) error, text []byte, i int) (err error) {
	call := func() {
		if d.options.SharesInput {
			err = unmarshal(d.textForMethod(text))
		} else {
			err = d.slab.Lend(unmarshal, text, d.input)
		}
	}
	if d.Tape[i].Tag() >= tape.Array && d.tapes != nil {
		d.withoutTape(i, call)
	} else {
		call()
	}
	return err
}
