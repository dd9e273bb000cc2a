package pbengine

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// This file has the integers that are not plain varints: Protobuf's sint, fixed and sfixed.

// isWide reports whether an integer travels as one of 64 bits. An int does on every processor, whatever its size there.
func isWide(t *typeinfo.Type) bool {
	kind := t.Go.Kind()
	return t.Size == 8 || kind == reflect.Int || kind == reflect.Uint || kind == reflect.Uintptr
}

// setEncoding makes a field of kindInt or kindUint travel in an encoding.
func (f *field) setEncoding(encoding typeinfo.IntegerEncoding) {
	switch {
	case encoding == typeinfo.Zigzag:
		f.kind = kindZigzag
	case encoding == typeinfo.Fixed && isWide(f.t):
		f.kind, f.wire = kindFixed, pbwire.Fixed64
	case encoding == typeinfo.Fixed:
		f.kind, f.wire = kindFixed, pbwire.Fixed32
	}
}

// integerCode returns the code that writes a value of kindZigzag or kindFixed.
func (f *field) integerCode() program.Code {
	switch f.wire {
	case pbwire.Fixed32:
		return program.Fixed32
	case pbwire.Fixed64:
		return program.Fixed64
	default:
		return program.Zigzag
	}
}

// putInteger runs an operation that has an integerCode. The caller must have reserved room.
func putInteger(out mem.Bytes, n int, op *program.Op, r mem.Ref) int {
	var x uint64
	if op.Type.Kind == typeinfo.Int {
		x = uint64(r.Int(op.Size))
	} else {
		x = r.Uint(op.Size)
	}
	switch op.Code {
	case program.Fixed32:
		out.PutUint32(n, uint32(x))
		return n + 4
	case program.Fixed64:
		out.PutUint64(n, x)
		return n + 8
	default:
		return pbwire.PutVarint(out, n, x<<1^uint64(int64(x)>>63))
	}
}

// packedIntegers writes a list of such integers in one loop, since the kernel would hand back each of them.
func (e *encoder) packedIntegers(op *program.Op, r mem.Ref, n int) int {
	element := &op.Routine.Ops[0]
	array, length := op.Elements(r)
	for i := range length {
		e.Reserve(n)
		n = putInteger(mem.View(e.Buffer), n, element, array.Index(i, op.Stride))
	}
	return n
}

// fixed decodes a value of kindFixed.
func (d *decoder) fixed(f *field, r mem.Ref, i, end int) int {
	in := mem.View(d.data)
	switch {
	case f.wire == pbwire.Fixed64 && i+8 <= end:
		return d.setInteger(f, r, in.Uint64(i), i, i+8)
	case f.wire == pbwire.Fixed64 || i+4 > end:
		return d.pastEnd(i)
	case f.t.Kind == typeinfo.Int:
		return d.setInteger(f, r, uint64(int32(in.Uint32(i))), i, i+4)
	default:
		return d.setInteger(f, r, uint64(in.Uint32(i)), i, i+4)
	}
}

// unzigzag returns the integer that a zigzag varint stands for: 0, -1, 1, -2 and so on.
func unzigzag(x uint64) uint64 { return x>>1 ^ -(x & 1) }
