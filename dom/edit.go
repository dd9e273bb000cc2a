package dom

import (
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Set stores a copy of x at path. x may be a Value, from this document or another,
// or anything that encoding/json can marshal. A string that is not UTF-8, a NaN or
// an infinity is an error.
//
// In an object, Set replaces the member, removing any earlier ones with its key, or
// adds it at the end. In an array it replaces the element, or appends if the index
// is "-" or the array's length. Missing objects on the way are created, but not
// before a step that looks like an index, which could mean an array or an object.
//
// An edit that returns an error has changed nothing. Replaced values take up
// their space in the arena until its Reset.
func (v Value) Set(path string, x any) error { return v.putGo(newRoute(path), x, replacing) }

// SetField is Set for the member of an object whose key is exactly key.
func (v Value) SetField(key string, x any) error { return v.putGo(keyRoute(key), x, replacing) }

// Insert is Set for a path that ends at an index of an array. The elements from
// there on move up by one.
func (v Value) Insert(path string, x any) error { return v.putGo(newRoute(path), x, inserting) }

// Append adds a copy of x to the end of the array at path.
func (v Value) Append(path string, x any) error {
	array := v.Get(path)
	if array.Kind() != Array {
		return array.notA("an array")
	}
	if err := array.Set(afterLast, x); err != nil {
		return within(newRoute(path).pointer(), err)
	}
	return nil
}

// SetString is Set for a string. Like the other typed setters, it does not allocate.
func (v Value) SetString(path, s string) error { return v.SetBytes(path, mem.FromString(s)) }

// SetBytes is Set for a string whose UTF-8 text is b, such as a result of Bytes.
func (v Value) SetBytes(path string, b []byte) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.ownString(b)
	return v.put(newRoute(path), e, err, replacing)
}

// SetInt64 is Set for an int64.
func (v Value) SetInt64(path string, n int64) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.ownInt(n)
	return v.put(newRoute(path), e, err, replacing)
}

// SetUint64 is Set for a uint64.
func (v Value) SetUint64(path string, n uint64) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.ownUint(n)
	return v.put(newRoute(path), e, err, replacing)
}

// SetFloat64 is Set for a float64.
func (v Value) SetFloat64(path string, f float64) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.ownFloat(f, 64)
	return v.put(newRoute(path), e, err, replacing)
}

// SetBool is Set for a bool.
func (v Value) SetBool(path string, b bool) error {
	return v.put(newRoute(path), ownBool(b), nil, replacing)
}

// SetNull is Set for a null.
func (v Value) SetNull(path string) error { return v.put(newRoute(path), ownNull, nil, replacing) }

// SetValue is Set for a Value. Later edits to x do not reach the copy.
func (v Value) SetValue(path string, x Value) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.fromValue(x, 0)
	return v.put(newRoute(path), e, err, replacing)
}

// SetObject sets an empty object at path and returns it, to be filled in place.
func (v Value) SetObject(path string) (Value, error) { return v.setContainer(path, tape.OwnObject) }

// SetArray sets an empty array at path and returns it, to be filled in place.
func (v Value) SetArray(path string) (Value, error) { return v.setContainer(path, tape.OwnArray) }

func (v Value) setContainer(path string, tag tape.Tag) (Value, error) {
	if err := v.Err(); err != nil {
		return v, err
	}
	e, _ := v.d.ownContainer(tag, 0)
	if err := v.put(newRoute(path), e, nil, replacing); err != nil {
		return Value{}, err
	}
	return v.d.value(e), nil
}

// Delete removes the element at path, or every member with that key. It returns
// ErrNotFound if there is none.
func (v Value) Delete(path string) error { return v.put(newRoute(path), absent, nil, deleting) }

// DeleteField is Delete for the member of an object whose key is exactly key.
func (v Value) DeleteField(key string) error { return v.put(keyRoute(key), absent, nil, deleting) }
