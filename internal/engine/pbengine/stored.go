package pbengine

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Version 1 of yard's messages has two kinds of generated value as their JSON, in a message with the field json_text:
// a proto2 enum, and a message with JSON methods, such as structpb's. No other library reads that, so yard does not
// write it. This file reads what is stored.

// onlyField returns the contents of a message's field 1, if that is length-delimited and the message has no other.
func onlyField(message []byte) (contents []byte, ok bool) {
	if len(message) == 0 || !holdsOnlyJSON(message) {
		return nil, false
	}
	from, to := pbwire.ReadLength(message, 1)
	return message[from:to], true
}

// holdsStoredEnum reports whether the length-delimited value at i is the JSON of the enum f.
func (d *decoder) holdsStoredEnum(f *field, i, end int) bool {
	if f.asJSON == nil {
		return false
	}
	from, to := pbwire.ReadLength(d.data[:end], i)
	if from < 0 {
		return false
	}
	text, _ := onlyField(d.data[from:to])
	isJSON := jsonwire.IsNumber(string(text)) || len(text) > 0 && text[0] == '"'
	if isJSON && f.packed && !f.writesUnpacked {
		// The same bytes are a packed list too. They are taken for one if the enum declares each number in it.
		return slices.ContainsFunc(d.data[from:to], func(number byte) bool { return !declares(f.t.Go, number) })
	}
	return isJSON
}

// declares reports whether a generated enum has a name for a number.
func declares(enum reflect.Type, number byte) bool {
	return fmt.Sprint(reflect.ValueOf(number).Convert(enum)) != strconv.Itoa(int(number))
}

// entryHoldsStoredEnum is holdsStoredEnum for the value f of the map entry at i, which follows its key.
func (d *decoder) entryHoldsStoredEnum(f *field, i, end int) bool {
	const valueTag = 2<<3 | byte(pbwire.Delimited)
	number, wireType, i, err := pbwire.ReadTag(d.data[:end], i)
	if err == nil {
		i, err = pbwire.Skip(d.data[:end], i, number, wireType, 0, 0)
	}
	return err == nil && i < end && d.data[i] == valueTag && d.holdsStoredEnum(f, i+1, end)
}

// storedMessage decodes a message from its JSON, if that is what the data has. Otherwise it returns false and changes nothing.
func (d *decoder) storedMessage(m *message, r mem.Ref, from, to int, wasWrapped bool) (next int, isStored bool) {
	if m.t.Kind != typeinfo.Custom {
		return 0, false
	}
	depth := 1
	text, ok := onlyField(d.data[from:to])
	if wasWrapped {
		depth++
		text, ok = onlyField(text)
	}
	if !ok {
		return 0, false
	}
	decoded := mem.New(&m.t.Type)
	if d.json.UnmarshalWithin(&d.slab.Budget, text, decoded.Pointer(&m.t.Type)) != nil {
		return 0, false
	}
	if m.runtime.CanHoldTextFirst(depth) {
		// The text may as well be a string in the message, which is harmless only if that comes to the same value.
		native, err := m.runtime.Append(nil, decoded.Pointer(&m.t.Type), &d.options, d.levels)
		if err != nil || !bytes.Equal(native, d.data[from:to]) {
			cause := "the bytes may be the fields of " + m.t.Go.String() + " or its JSON"
			hint := "decode what protobuf-go or this version of yard wrote with compat/proto, and older data into a json.RawMessage"
			return d.Fail(fault.At(from, fault.New(pbwire.Format, fault.ErrKind, cause, hint))), true
		}
	}
	r.Value(&m.t.Type).Set(decoded.Value(&m.t.Type))
	return to, true
}
