package mem

import "reflect"

// A Map reads and fills the maps of one type. Each method takes the place of such a map.
type Map interface {
	// Len returns the number of entries.
	Len(m Ref) int
	// CopyOut copies at most n entries to two arrays, and returns how many.
	CopyOut(m, keys, values Ref, n int) int
	// Make replaces the map with a new one that has room for n entries.
	Make(m Ref, n int)
	// Move stores a key and a value, and sets them to zero where they were. The map must not be nil.
	Move(m, key, value Ref)
}

// MapOf returns the fastest Map for a map type.
func MapOf(t reflect.Type) Map {
	if native := nativeMapOf(t); native != nil {
		return native
	}
	return &reflectedMap{TypeOf(t), TypeOf(t.Key()), TypeOf(t.Elem())}
}

// A reflectedMap serves any type, at about twice the cost of compiled code.
type reflectedMap struct{ whole, key, elem Type }

func (r *reflectedMap) Len(m Ref) int { return m.Value(&r.whole).Len() }

func (r *reflectedMap) CopyOut(m, keys, values Ref, n int) (copied int) {
	var entry reflect.MapIter
	for entry.Reset(m.Value(&r.whole)); copied < n && entry.Next(); copied++ {
		keys.Index(copied, r.key.Size).Value(&r.key).SetIterKey(&entry)
		values.Index(copied, r.elem.Size).Value(&r.elem).SetIterValue(&entry)
	}
	return copied
}

func (r *reflectedMap) Make(m Ref, n int) {
	m.Value(&r.whole).Set(reflect.MakeMapWithSize(r.whole.Go, n))
}

func (r *reflectedMap) Move(m, key, value Ref) {
	k, v := key.Value(&r.key), value.Value(&r.elem)
	m.Value(&r.whole).SetMapIndex(k, v)
	k.SetZero()
	v.SetZero()
}
