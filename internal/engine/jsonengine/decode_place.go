package jsonengine

import (
	std "encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A decoder keeps no path. It works out an error's place from the tape, once there is one.

// start returns the offset in the input of the value at i.
func (d *decoder) start(i int) int64 { return int64(d.Lead + d.Tape[i].Start()) }

// readUpTo returns how many bytes encoding/json has read when it refuses the value at i: a container's bracket, or all of a scalar.
func (d *decoder) readUpTo(i int) int64 {
	if d.Tape[i].Tag() >= tape.Array {
		return d.start(i) + 1
	}
	return d.start(i) + int64(len(d.raw(i)))
}

// child finds the child of a container that holds the tape index target. It returns the tape
// indexes of that child's key and value, and its position among the children. In an array, key is
// -1.
func (d *decoder) child(container, target int) (key, value, number int) {
	key, value = -1, container+tape.ContainerLen
	for ; ; number++ {
		if d.Tape[container].Tag() == tape.Object {
			key, value = value, d.skip(value)
		}
		if target < d.skip(value) {
			return key, value, number
		}
		value = d.skip(value)
	}
}

// pointerTo returns the JSON Pointer of the value at a tape index, or of a key's value.
func (d *decoder) pointerTo(target int) string {
	var path strings.Builder
	for at := 0; at < target; {
		key, value, number := d.child(at, target)
		if key < 0 {
			path.WriteString("/" + strconv.Itoa(number))
		} else {
			path.WriteString(display.PointerStep(d.borrow(key)))
		}
		at = value
	}
	return path.String()
}

// addField is called when a struct ends after a failure. If that lies in one of its fields, it records the field, as Go 1.26 does.
func (d *decoder) addField(t *typeinfo.Type, start int) {
	f := d.failure
	if release.V2 || f.at <= start || f.at >= d.skip(start) {
		return
	}
	key, _, _ := d.child(start, f.at)
	field := t.Lookup(d.borrow(key))
	if field == nil {
		return
	}
	if f.fields == nil {
		f.structName = t.Go.Name()
	}
	f.fields = append(f.fields, field.Name)
	for _, embedded := range slices.Backward(field.GoPath[:len(field.GoPath)-1]) {
		f.fields = append(f.fields, embedded)
	}
}

// blameOuter is called after the value at i was decoded through a pointer or an interface of type
// t. If that value has failed in a way for which encoding/json names the outer type, it puts t in
// the error.
func (d *decoder) blameOuter(t *typeinfo.Type, i int) {
	if f := d.failure; f != nil && f.namesOuterType && f.at == i {
		f.standard = withType(f.standard, t.Go)
	}
}

// dotted returns a JSON Pointer as Go 1.27 has it in an UnmarshalTypeError.
func dotted(pointer string) string {
	return strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", ".")
}

// finalError returns the failure in the options' dialect. root is the type of the target.
func (d *decoder) finalError(root *typeinfo.Type) error {
	f := d.failure
	path := d.pointerTo(f.at)
	if release.V2 {
		f.addPath(root, path)
	} else {
		f.addFields(d.options.Dialect)
	}
	if mismatch, ok := typeError(f.standard); ok && !f.fromMethod && mismatch.Offset > 0 {
		mismatch.Offset += d.options.SpaceBefore
	}
	if d.options.Dialect == typeinfo.Standard && f.standard != nil {
		return f.standard
	}
	f.err.Path = path
	fault.SetStandard(f.err, f.standard)
	return fault.Position{}.Advance(d.input[:d.start(f.at)]).Mark(f.err)
}

// addPath completes an UnmarshalTypeError as Go 1.27 does, which leaves alone one that has no offset or comes from a method.
func (f *failure) addPath(root *typeinfo.Type, path string) {
	mismatch, ok := typeError(f.standard)
	isLeftAlone := !ok || f.fromMethod || mismatch.Offset <= 0
	if !isLeftAlone && path != "" {
		mismatch.Struct, mismatch.Field = root.Go.Name(), dotted(path)
	}
}

// addFields completes an UnmarshalTypeError as Go 1.26 does, which also puts its path before that in a method's error.
func (f *failure) addFields(dialect typeinfo.Dialect) {
	mismatch, ok := typeError(f.standard)
	if dialect != typeinfo.Standard {
		// A method that calls codec/json gets its error wrapped. Adding to that at every level would take quadratic memory.
		const longestField = 1 << 10
		mismatch, ok = errors.AsType[*std.UnmarshalTypeError](f.standard)
		ok = ok && mismatch != nil && len(mismatch.Field) < longestField
	}
	if !ok || f.fields == nil {
		return
	}
	slices.Reverse(f.fields)
	if mismatch.Field != "" {
		f.fields = append(f.fields, mismatch.Field)
	}
	mismatch.Struct, mismatch.Field = f.structName, strings.Join(f.fields, ".")
}
