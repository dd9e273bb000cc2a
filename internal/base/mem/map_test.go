package mem_test

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"testing"

	"github.com/marshalyard/yard/internal/base/mem"
)

// checkMap fills a map through mem.Map and through Go in turn, and reads it through both.
// It would fail if the runtime laid out or hashed two map types of one layout differently.
func checkMap[K comparable, V any](t *testing.T, key func(int) K, value func(int) V) {
	t.Helper()
	const size = 3000 // A map of this size has several tables.
	access := mem.MapOf(reflect.TypeFor[map[K]V]())
	place := func(pointer any) mem.Ref {
		r, _ := mem.Target(pointer)
		return r
	}
	for _, madeByGo := range []bool{true, false} {
		got, want := map[K]V{}, map[K]V{}
		if !madeByGo {
			access.Make(place(&got), 1)
		}
		for i := range size {
			k, v := key(i), value(i)
			want[k] = value(i)
			if i%2 == 0 {
				got[k] = v
			} else {
				access.Move(place(&got), place(&k), place(&v))
			}
			if i%1000 == 0 {
				runtime.GC()
			}
		}
		runtime.GC()
		if !reflect.DeepEqual(want, got) || !reflect.DeepEqual(want, maps.Clone(got)) || access.Len(place(&got)) != len(want) {
			t.Fatalf("a %T has other entries", got)
		}

		keys, values := make([]K, len(want)), make([]V, len(want))
		copied := access.CopyOut(place(&got), place(&keys).Elements(), place(&values).Elements(), len(want))
		out := map[K]V{}
		for i := range copied {
			out[keys[i]] = values[i]
		}
		if !reflect.DeepEqual(out, want) {
			t.Fatalf("a %T is copied out wrongly", got)
		}
	}
}

func checkValues[K comparable](t *testing.T, key func(int) K) {
	t.Helper()
	type name string
	checkMap(t, key, func(i int) name { return name(fmt.Sprint(i)) })
	checkMap(t, key, func(i int) any { return []int{i} })
	checkMap(t, key, func(i int) *int { return &i })
	checkMap(t, key, func(i int) map[int]int { return map[int]int{i: i} })
	checkMap(t, key, func(i int) []string { return []string{fmt.Sprint(i)} })
	checkMap(t, key, func(i int) float64 { return float64(i) / 3 })
	checkMap(t, key, func(i int) int32 { return int32(-i) })
	checkMap(t, key, func(i int) int16 { return int16(i) })
	checkMap(t, key, func(i int) bool { return i%3 == 0 })
	checkMap(t, key, func(i int) [2]*int { return [2]*int{nil, &i} })
}

func TestMapsOfOneLayoutAreAlike(t *testing.T) {
	type label string
	checkValues(t, func(i int) label { return label(fmt.Sprint("key ", i)) })
	checkValues(t, func(i int) int64 { return int64(-i) << 20 })
	checkValues(t, func(i int) int { return i })
	checkValues(t, func(i int) uint16 { return uint16(i) })
}
