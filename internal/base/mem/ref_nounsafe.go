//go:build nounsafe

package mem

import (
	"math"
	"reflect"
	"time"
)

// The declarations here are documented in ref_unsafe.go.

type Ref struct {
	v reflect.Value
	// alone marks a value that stands for an array of just itself.
	alone bool
}

type Type struct {
	Go   reflect.Type
	Size uintptr
}

func TypeOf(t reflect.Type) Type { return Type{Go: t, Size: t.Size()} }

func TypeID(v any) uintptr {
	if v == nil {
		return 0
	}
	return reflect.ValueOf(reflect.TypeOf(v)).Pointer()
}

func Target(v any) (Ref, bool) {
	target := reflect.ValueOf(v).Elem()
	return Ref{v: target}, target.IsValid()
}

func (t *Type) IsAny() bool { return t.Go.Kind() == reflect.Interface && t.Go.NumMethod() == 0 }

func Content(any, *Type) (Ref, bool) { return Ref{}, false }

func (r Ref) SetContent(_ *Type, v any) { r.v.Set(reflect.ValueOf(v)) }

func NewArray(t *Type, n int) Ref { return Ref{v: reflect.MakeSlice(reflect.SliceOf(t.Go), n, n)} }

func (r Ref) ClearArray(_ *Type, n int) {
	for i := range n {
		r.Index(i, 0).v.SetZero()
	}
}

func (r Ref) From(i int, _ uintptr) Ref { return Ref{v: r.v.Slice(i, r.v.Len())} }

func (r Ref) HasZeroBits(uint8) bool {
	if r.v.CanFloat() {
		return math.Float64bits(r.v.Float()) == 0
	}
	return r.v.IsZero()
}

func (r Ref) Strings(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = r.v.Index(i).String()
	}
	return texts
}

func (r Ref) Time() *time.Time { return r.v.Addr().Interface().(*time.Time) }

func New(t *Type) Ref                   { return Ref{v: reflect.New(t.Go).Elem()} }
func (r Ref) Pointer(*Type) any         { return r.v.Addr().Interface() }
func (r Ref) Value(*Type) reflect.Value { return r.v }
func (r Ref) Clear(*Type)               { r.v.SetZero() }

type Offset []int

func OffsetOf(_ reflect.Type, index []int) Offset { return index }

func (r Ref) Field(o Offset) Ref {
	for _, i := range o {
		r.v = r.v.Field(i)
	}
	return r
}

func (r Ref) Index(i int, _ uintptr) Ref {
	if r.alone {
		return Ref{v: r.v}
	}
	return Ref{v: r.v.Index(i)}
}

func (r Ref) AsArray() Ref     { return Ref{v: r.v, alone: true} }
func (r Ref) IsNil() bool      { return r.v.IsNil() }
func (r Ref) Deref() Ref       { return Ref{v: r.v.Elem()} }
func (r Ref) Point(to Ref)     { r.v.Set(to.v.Addr()) }
func (r Ref) Elements() Ref    { return r }
func (r Ref) Address() uintptr { return r.v.UnsafeAddr() }
func (r Ref) Len() int         { return r.v.Len() }
func (r Ref) Cap() int         { return r.v.Cap() }

func (r Ref) Resize(slice, _ *Type, n int) {
	if r.v.IsNil() {
		r.v.Set(reflect.MakeSlice(slice.Go, n, n))
	} else if n > r.v.Cap() {
		r.v.Grow(max(n, 2*r.v.Cap()) - r.v.Len())
	}
	r.v.SetLen(n)
}

func (r Ref) PointAtText(t *Type, text *string) {
	target := New(t)
	target.SetText(*text)
	r.Point(target)
}

func (r Ref) SetEmpty(t *Type) { r.v.Set(reflect.MakeSlice(t.Go, 0, 0)) }

func (r Ref) Any() any { return r.v.Interface() }

func (r Ref) SetAny(v any) { r.v.Set(reflect.ValueOf(&v).Elem()) }

func (r Ref) Int(uint8) int64   { return r.v.Int() }
func (r Ref) Uint(uint8) uint64 { return r.v.Uint() }

func (r Ref) SetInteger(_ uint8, x uint64) {
	if r.v.CanInt() {
		r.v.SetInt(int64(x))
	} else {
		r.v.SetUint(x)
	}
}

func (r Ref) Bool() bool           { return r.v.Bool() }
func (r Ref) SetBool(b bool)       { r.v.SetBool(b) }
func (r Ref) Float32() float32     { return float32(r.v.Float()) }
func (r Ref) SetFloat32(f float32) { r.v.SetFloat(float64(f)) }
func (r Ref) Float64() float64     { return r.v.Float() }
func (r Ref) SetFloat64(f float64) { r.v.SetFloat(f) }
func (r Ref) Text() string         { return r.v.String() }
func (r Ref) SetText(s string)     { r.v.SetString(s) }
func (r Ref) Bytes() []byte        { return r.v.Bytes() }
func (r Ref) SetBytes(b []byte)    { r.v.SetBytes(b) }
func (r Ref) ByteArray(int) []byte { return r.v.Bytes() }

// This build has no kernel, so nothing reads the result.

func (Offset) Bytes() int64 { return 0 }

func At([]byte) Ref           { panic(noOffsets) }
func (*Type) CanCarve() bool  { return false }
func (Ref) Carve([]byte, int) { panic(noOffsets) }

const noOffsets = "mem: a build without unsafe has no offsets"

func nativeMapOf(reflect.Type) Map { return nil }
