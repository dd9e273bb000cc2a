package engine

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// The limit on depth alone would stop a cycle, but only after writing its contents thousands of times.
// So past a depth that ordinary values do not reach, an encoder records the references on its path.

const unwatchedLevels = 100

// A visit is an operation that is following a reference. If it starts again before it has ended, it never will end.
type visit struct {
	op      *program.Op
	address uintptr
}

// An Executor is an engine's Go executor.
type Executor func(ops []program.Op, base mem.Ref, n int) int

// ExecuteWatched runs operations one at a time. It calls onCycle with the type of a reference that leads back to itself.
func (o *Output) ExecuteWatched(execute Executor, ops []program.Op, base mem.Ref, n int, onCycle func(reflect.Type) int) int {
	if o.onPath == nil {
		o.onPath = map[visit]bool{}
	}
	for i := 0; i < len(ops) && n >= 0; i++ {
		op := &ops[i]
		via, address := reference(op, base)
		here := visit{op, address}
		switch {
		case via == nil:
			n = execute(ops[i:i+1], base, n)
		case o.onPath[here]:
			o.OnCycle = referenceValue(op, base)
			onCycle(via)
			return op.Within(&o.Trail)
		default:
			o.onPath[here] = true
			n = execute(ops[i:i+1], base, n)
			delete(o.onPath, here)
		}
	}
	return n
}

// reference returns the type of the reference that an operation follows, or nil, and an address that identifies it.
// A map is known by its own address, since its values are encoded from copies, which are in a new place each time.
func reference(op *program.Op, base mem.Ref) (via reflect.Type, address uintptr) {
	t, place := op.Type, base.Field(op.Offset)
	switch {
	case t == nil:
		return nil, 0
	case op.Code == program.Rest:
		rest, contents, ok := t.Rest.Contents(place)
		if !ok || rest.Kind != typeinfo.Map || contents.IsNil() {
			return nil, 0
		}
		t, place = rest, contents
	case op.Flags&program.Indirect != 0 && place.IsNil():
		return nil, 0
	case op.Flags&program.Indirect != 0:
		return reflect.PointerTo(t.Go), place.Deref().Address()
	}
	switch t.Kind {
	case typeinfo.Map:
		return t.Go, place.Value(&t.Type).Pointer()
	case typeinfo.Slice:
		return t.Go, place.Address()
	case typeinfo.Interface:
		return reflect.TypeOf(t.Dynamic(place)), place.Address()
	default:
		return nil, 0
	}
}

// referenceValue returns a copy of the reference that an operation follows.
func referenceValue(op *program.Op, base mem.Ref) reflect.Value {
	t, place := op.Type, base.Field(op.Offset)
	switch {
	case op.Code == program.Rest:
		t, place, _ = t.Rest.Contents(place)
	case op.Flags&program.Indirect != 0:
		return reflect.ValueOf(place.Deref().Pointer(&t.Type))
	}
	return reflect.ValueOf(place.Value(&t.Type).Interface())
}

// Cycle returns the error for a value that holds itself.
func Cycle(format string, via reflect.Type) *fault.Error {
	return fault.New(format, fault.ErrTooDeep, "a cycle through "+via.String(), `break it, or tag the field that closes it json:"-"`)
}
