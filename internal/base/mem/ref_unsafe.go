//go:build !nounsafe

package mem

import (
	"reflect"
	"time"
	"unsafe"
)

// This file assumes three things about Go's runtime, which a test checks:
//
//   - An interface is a type word and a data word. The data word is the value itself
//     if that is pointer-shaped, and otherwise points at it.
//   - A pointer, slice, map or interface is nil exactly when its first word is.
//   - The collector needs to know only which words of an allocation are pointers, so
//     memory made as one type can hold another with pointers in the same places.

// A Ref is the place of a Go value. The caller knows the value's type, and calls only
// the methods that suit it.
type Ref struct{ p unsafe.Pointer }

type interfaceWords struct{ typ, data unsafe.Pointer }

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// A Type is what is needed to make and reach values of one Go type.
type Type struct {
	Go   reflect.Type
	Size uintptr

	pointerType unsafe.Pointer
	class       class
}

type class uint8

const (
	mixed class = iota
	pointerFree
	stringShaped
	pointerShaped
	anyShaped
)

// TypeOf describes t.
func TypeOf(t reflect.Type) Type {
	pointer := reflect.Zero(reflect.PointerTo(t)).Interface()
	described := Type{Go: t, Size: t.Size(), pointerType: (*interfaceWords)(unsafe.Pointer(&pointer)).typ}
	switch {
	case !HasPointers(t):
		described.class = pointerFree
	case t.Kind() == reflect.String:
		described.class = stringShaped
	case t.Kind() == reflect.Interface && t.NumMethod() == 0:
		described.class = anyShaped
	case t.Size() == unsafe.Sizeof(uintptr(0)):
		described.class = pointerShaped
	}
	return described
}

// TypeID returns a number that is the same for values of the same dynamic type only.
func TypeID(v any) uintptr { return uintptr((*interfaceWords)(unsafe.Pointer(&v)).typ) }

// Target returns what the pointer in v points at, and false if it is nil.
func Target(v any) (Ref, bool) {
	p := (*interfaceWords)(unsafe.Pointer(&v)).data
	return Ref{p}, p != nil
}

// IsAny reports whether the type is an interface without methods.
func (t *Type) IsAny() bool { return t.class == anyShaped }

// Content returns the place of the value in v, which has type t. It must not be written to.
// It returns false if the value has no place, because it is the interface's own word.
func Content(v any, t *Type) (Ref, bool) {
	return Ref{(*interfaceWords)(unsafe.Pointer(&v)).data}, t.class != pointerShaped
}

// SetContent copies the value in v, which has type t.
func (r Ref) SetContent(t *Type, v any) {
	if kind := t.Go.Kind(); kind == reflect.Map || kind == reflect.Pointer {
		r.Point(Ref{(*interfaceWords)(unsafe.Pointer(&v)).data})
		return
	}
	r.Value(t).Set(reflect.ValueOf(v))
}

// NewArray returns n new zero values, as Elements would.
func NewArray(t *Type, n int) Ref {
	return Ref{reflect.MakeSlice(reflect.SliceOf(t.Go), n, n).UnsafePointer()}
}

// ClearArray sets the first n values of an array to zero.
func (r Ref) ClearArray(t *Type, n int) {
	switch t.class {
	case pointerFree:
		clear(unsafe.Slice((*byte)(r.p), uintptr(n)*t.Size))
	case stringShaped:
		clearEach(unsafe.Slice((*string)(r.p), n))
	case pointerShaped:
		clearEach(unsafe.Slice((*unsafe.Pointer)(r.p), n))
	case anyShaped:
		clearEach(unsafe.Slice((*any)(r.p), n))
	default:
		for i := range n {
			r.Index(i, t.Size).Value(t).SetZero()
		}
	}
}

// clearEach is clear for a few values. The compiler would turn a loop that counts up into a call of the runtime.
func clearEach[T any](values []T) {
	var zero T
	for i := len(values) - 1; i >= 0; i-- {
		values[i] = zero
	}
}

// New returns a new zero value.
func New(t *Type) Ref {
	switch {
	case t.class == stringShaped:
		return Ref{unsafe.Pointer(new(string))}
	case t.class == pointerFree && t.Size <= 8:
		return Ref{unsafe.Pointer(new(uint64))}
	}
	return Ref{reflect.New(t.Go).UnsafePointer()}
}

// Pointer returns a pointer to the value.
func (r Ref) Pointer(t *Type) (pointer any) {
	*(*interfaceWords)(unsafe.Pointer(&pointer)) = interfaceWords{t.pointerType, r.p}
	return pointer
}

// Value returns the value, settable.
func (r Ref) Value(t *Type) reflect.Value { return reflect.ValueOf(r.Pointer(t)).Elem() }

// Clear sets the value to zero.
func (r Ref) Clear(t *Type) {
	// Reading it costs less than the runtime's clearing, and a target is often new.
	if !r.isZero(int(t.Size)) {
		r.Value(t).SetZero()
	}
}

// isZero reports whether all size bytes of the value are zero. For one larger than zeros, it
// reports false without looking.
func (r Ref) isZero(size int) bool {
	if size < 16 || size > 256 {
		return size <= len(zeros) && unsafe.String((*byte)(r.p), size) == unsafe.String(&zeros[0], size)
	}
	// The runtime's wider loads would stall on the stores that have just zeroed it.
	in := Bytes{r.p}
	all := in.Uint64(size-16) | in.Uint64(size-8)
	for i := 0; i < size-16; i += 16 {
		all |= in.Uint64(i) | in.Uint64(i+8)
	}
	return all == 0
}

var zeros [2048]byte

// An Offset leads from a struct to a field. The zero Offset stays at the struct.
type Offset uintptr

// OffsetOf follows field indexes, through no pointer.
func OffsetOf(t reflect.Type, index []int) (offset Offset) {
	for _, i := range index {
		offset, t = offset+Offset(t.Field(i).Offset), t.Field(i).Type
	}
	return offset
}

// Field returns a field of a struct.
func (r Ref) Field(o Offset) Ref { return Ref{unsafe.Add(r.p, o)} }

// Bytes returns the offset for the kernel of package program.
func (o Offset) Bytes() int64 { return int64(o) }

// Index returns an element of an array, or of the result of Elements.
func (r Ref) Index(i int, size uintptr) Ref { return Ref{unsafe.Add(r.p, uintptr(i)*size)} }

// From returns the rest of an array, from an element on.
func (r Ref) From(i int, size uintptr) Ref { return r.Index(i, size) }

// AsArray returns an array whose one element is the value.
func (r Ref) AsArray() Ref { return r }

// IsNil reports whether a pointer, slice, map or interface is nil.
func (r Ref) IsNil() bool { return *(*unsafe.Pointer)(r.p) == nil }

// Deref follows a pointer that is not nil.
func (r Ref) Deref() Ref { return Ref{*(*unsafe.Pointer)(r.p)} }

// Address returns a number that tells the place from any other.
func (r Ref) Address() uintptr { return uintptr(r.p) }

// Point sets a pointer.
func (r Ref) Point(to Ref) { *(*unsafe.Pointer)(r.p) = to.p }

// Elements returns the array behind a slice.
func (r Ref) Elements() Ref { return Ref{(*sliceHeader)(r.p).data} }

// Len returns the length of a slice or a string.
func (r Ref) Len() int { return len(*(*string)(r.p)) }

// Cap returns the capacity of a slice.
func (r Ref) Cap() int { return (*sliceHeader)(r.p).cap }

// HasZeroBits reports whether every bit of a number or a bool is zero.
func (r Ref) HasZeroBits(size uint8) bool { return r.Uint(size) == 0 }

// Strings returns an array of n values of a string kind. The result must not be written to.
func (r Ref) Strings(n int) []string { return unsafe.Slice((*string)(r.p), n) }

// Time returns the place of a time.Time.
func (r Ref) Time() *time.Time { return (*time.Time)(r.p) }

// Resize gives a slice the length n and makes it not nil. It keeps the elements up
// to the old capacity, and at least doubles one that it must replace.
func (r Ref) Resize(slice, element *Type, n int) {
	s := (*sliceHeader)(r.p)
	switch {
	case s.data != nil && n <= s.cap:
	case s.cap == 0 && (element.class == pointerFree || n == 0):
		s.data, s.cap = unsafe.Pointer(unsafe.SliceData(make([]uint64, (uintptr(n)*element.Size+7)/8))), n
	case s.cap == 0 && element.class == stringShaped:
		s.data, s.cap = unsafe.Pointer(unsafe.SliceData(make([]string, n))), n
	default:
		r.Value(slice).Grow(max(n, 2*s.cap) - s.len)
	}
	s.len = n
}

// SetEmpty makes a slice of type t empty, with no capacity, and not nil.
func (r Ref) SetEmpty(*Type) { *(*[]struct{})(r.p) = []struct{}{} }

// CanCarve reports whether Carve and At may be used for values of this type. They may if it holds
// no pointers, since the collector does not scan memory that was made as bytes.
func (t *Type) CanCarve() bool { return t.class == pointerFree }

// Carve makes a slice of the n elements at the start of memory, which is aligned to 8 bytes.
func (r Ref) Carve(memory []byte, n int) {
	*(*sliceHeader)(r.p) = sliceHeader{unsafe.Pointer(unsafe.SliceData(memory)), n, n}
}

// At returns the place of a value at the start of memory, which must be aligned to 8 bytes.
// CanCarve must be true for the value's type.
func At(memory []byte) Ref { return Ref{unsafe.Pointer(unsafe.SliceData(memory))} }

// PointAtText makes the pointer at r point at text. The type is that of its target, whose kind must
// be string.
func (r Ref) PointAtText(_ *Type, text *string) { *(**string)(r.p) = text }

// Any returns the value of an empty interface.
func (r Ref) Any() any { return *(*any)(r.p) }

// SetAny sets an empty interface.
func (r Ref) SetAny(v any) { *(*any)(r.p) = v }

// Int returns a signed integer of the given size in bytes.
func (r Ref) Int(size uint8) int64 {
	switch size {
	case 8:
		return *(*int64)(r.p)
	case 4:
		return int64(*(*int32)(r.p))
	case 2:
		return int64(*(*int16)(r.p))
	}
	return int64(*(*int8)(r.p))
}

// Uint returns an unsigned integer of the given size in bytes.
func (r Ref) Uint(size uint8) uint64 {
	switch size {
	case 8:
		return *(*uint64)(r.p)
	case 4:
		return uint64(*(*uint32)(r.p))
	case 2:
		return uint64(*(*uint16)(r.p))
	}
	return uint64(*(*uint8)(r.p))
}

// SetInteger stores the low bytes of x in a signed or unsigned integer.
func (r Ref) SetInteger(size uint8, x uint64) {
	switch size {
	case 8:
		*(*uint64)(r.p) = x
	case 4:
		*(*uint32)(r.p) = uint32(x)
	case 2:
		*(*uint16)(r.p) = uint16(x)
	default:
		*(*uint8)(r.p) = uint8(x)
	}
}

// The rest read and write the kind that they name.

func (r Ref) Bool() bool           { return *(*bool)(r.p) }
func (r Ref) SetBool(b bool)       { *(*bool)(r.p) = b }
func (r Ref) Float32() float32     { return *(*float32)(r.p) }
func (r Ref) SetFloat32(f float32) { *(*float32)(r.p) = f }
func (r Ref) Float64() float64     { return *(*float64)(r.p) }
func (r Ref) SetFloat64(f float64) { *(*float64)(r.p) = f }
func (r Ref) Text() string         { return *(*string)(r.p) }
func (r Ref) SetText(s string)     { *(*string)(r.p) = s }
func (r Ref) Bytes() []byte        { return *(*[]byte)(r.p) }
func (r Ref) SetBytes(b []byte)    { *(*[]byte)(r.p) = b }

// ByteArray returns an array of n bytes as a slice of it.
func (r Ref) ByteArray(n int) []byte { return unsafe.Slice((*byte)(r.p), n) }
