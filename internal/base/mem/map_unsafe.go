//go:build !nounsafe

package mem

import (
	"reflect"
	"unsafe"
)

// This file assumes one thing about Go's runtime, which a test checks: two map types are
// alike if their keys are both strings or both integers of one size (a bool counts as one), and their values have
// one size and alignment, with pointers in the same places. A map of one type can then be
// used as a map of the other. Nothing here looks inside a map.

// nativeMapOf returns a Map that runs compiled code for a type of t's layout, or nil if it has none.
func nativeMapOf(t reflect.Type) Map {
	switch key := t.Key(); {
	case key.Kind() == reflect.String:
		return nativeMapWithKey[string](t.Elem())
	case key.Kind() >= reflect.Int && key.Kind() <= reflect.Uintptr && key.Size() == 8:
		return nativeMapWithKey[uint64](t.Elem())
	}
	return nil
}

func nativeMapWithKey[K comparable](elem reflect.Type) Map {
	switch kind := elem.Kind(); {
	case kind == reflect.String:
		return &nativeMap[K, string]{}
	case kind == reflect.Interface && elem.NumMethod() == 0:
		return &nativeMap[K, any]{}
	case kind == reflect.Pointer || kind == reflect.Map:
		return &nativeMap[K, unsafe.Pointer]{}
	case kind == reflect.Slice:
		return &nativeMap[K, []byte]{}
	case kind > reflect.Float64: // The kinds up to here are the bools, the integers and the floats.
		return nil
	case elem.Size() == 8:
		return &nativeMap[K, uint64]{}
	case elem.Size() == 4:
		return &nativeMap[K, uint32]{}
	case elem.Size() == 1:
		return &nativeMap[K, uint8]{}
	}
	return nil
}

type nativeMap[K comparable, V any] struct{}

func (*nativeMap[K, V]) Len(m Ref) int { return len(*(*map[K]V)(m.p)) }

func (*nativeMap[K, V]) CopyOut(m, keys, values Ref, n int) (copied int) {
	allKeys, allValues := unsafe.Slice((*K)(keys.p), n), unsafe.Slice((*V)(values.p), n)
	for key, value := range *(*map[K]V)(m.p) {
		allKeys[copied], allValues[copied] = key, value
		copied++
		if copied == n {
			break
		}
	}
	return copied
}

func (*nativeMap[K, V]) Make(m Ref, n int) { *(*map[K]V)(m.p) = make(map[K]V, n) }

func (*nativeMap[K, V]) Move(m, key, value Ref) {
	k, v := (*K)(key.p), (*V)(value.p)
	(*(*map[K]V)(m.p))[*k] = *v
	*k, *v = *new(K), *new(V)
}
