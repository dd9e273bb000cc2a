package dom

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// fromGo copies x into the document. depth counts the containers around it in the copy.
func (d *document) fromGo(x any, depth int) (tape.Entry, error) {
	switch x := x.(type) {
	case nil:
		return ownNull, nil
	case bool:
		return ownBool(x), nil
	case string:
		return d.ownString(mem.FromString(x))
	case int, int8, int16, int32, int64:
		return d.ownInt(reflect.ValueOf(x).Int())
	case uint, uint8, uint16, uint32, uint64:
		return d.ownUint(reflect.ValueOf(x).Uint())
	case float32:
		return d.ownFloat(float64(x), 32)
	case float64:
		return d.ownFloat(x, 64)
	case []byte:
		if x != nil {
			return d.ownBytes(x)
		}
	case Value:
		return d.fromValue(x, depth)
	case []any:
		if x != nil {
			return d.fromSlice(x, depth+1)
		}
	case map[string]any:
		if x != nil {
			return d.fromMap(x, depth+1)
		}
	}
	return d.fromMarshal(x, depth)
}

func (d *document) fromSlice(s []any, depth int) (tape.Entry, error) {
	if depth > MaxDepth {
		return absent, fault.TooDeep(format, fault.MaxDepth)
	}
	array, n := d.ownContainer(tape.OwnArray, len(s))
	for i, x := range s {
		e, err := d.fromGo(x, depth)
		if err != nil {
			return absent, withinChild(strconv.Itoa(i), err)
		}
		n.entries = append(n.entries, e)
	}
	return array, nil
}

func (d *document) fromMap(m map[string]any, depth int) (tape.Entry, error) {
	if depth > MaxDepth {
		return absent, fault.TooDeep(format, fault.MaxDepth)
	}
	object, n := d.ownContainer(tape.OwnObject, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		k, err := d.ownString(mem.FromString(key))
		if err != nil {
			return absent, withinChild(key, err)
		}
		e, err := d.fromGo(m[key], depth)
		if err != nil {
			return absent, withinChild(key, err)
		}
		n.entries = append(n.entries, k, e)
	}
	return object, nil
}

// withinChild adds a step to err's path, unless that would spell out a cycle.
func withinChild(step string, err error) error {
	if errors.Is(err, ErrTooDeep) {
		return err
	}
	return within(Pointer(step), err)
}

func (d *document) fromValue(v Value, depth int) (tape.Entry, error) {
	if err := v.Err(); err != nil {
		// Wrapping keeps the source's path apart from the one that is being set.
		return absent, newError(err, "no value to copy", err.Error())
	}
	return d.fromEntry(v.d, v.e, depth)
}

// fromEntry copies the value e of the document from, with all its children, into d.
func (d *document) fromEntry(from *document, e tape.Entry, depth int) (tape.Entry, error) {
	tag := tape.OwnArray
	switch kind := kinds[e.Tag()]; {
	case kind < Array:
		return d.ownToken(from, e)
	case depth >= MaxDepth:
		return absent, fault.TooDeep(format, fault.MaxDepth)
	case kind == Object:
		tag = tape.OwnObject
	}
	container, n := d.ownContainer(tag, from.value(e).Len())
	for entries, i := from.children(e); i < len(entries); {
		e, i = child(entries, i)
		if e == deleted {
			i++ // Skip the deleted member's value.
			continue
		}
		copied, err := d.fromEntry(from, e, depth+1)
		if err != nil {
			return absent, err
		}
		n.entries = append(n.entries, copied)
	}
	return container, nil
}

// scratch lends the arenas in which fromMarshal parses.
var scratch arena.Pool

var marshalling = jsonengine.Passing(codec.Options{})

// fromMarshal copies any other Go value as codec/json writes it.
func (d *document) fromMarshal(x any, depth int) (tape.Entry, error) {
	text, err := marshalling.Append(nil, x)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Format, failure.Err = format, errors.Join(ErrUnsupported, failure.Err)
		return absent, failure
	}
	a := scratch.Get()
	defer a.Release() //nolint:errcheck // This is its only Release.
	parsed, err := ParseJSON(a, text)
	if err != nil {
		return absent, err
	}
	return d.fromEntry(parsed.d, parsed.e, depth)
}
