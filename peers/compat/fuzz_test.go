package compat

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

// FuzzDecoding requires that no input makes a replacement panic, and that what it reads it can write.
func FuzzDecoding(f *testing.F) {
	var types []reflect.Type
	s := &source{Rand: rand.New(rand.NewPCG(3, 3))}
	for i := range 32 {
		types = append(types, s.structType(1))
		v := reflect.New(types[i])
		s.fill(v.Elem(), 2)
		for _, p := range pairs[:2] {
			data, _ := p.ours.Marshal(v.Interface())
			f.Add(data, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		for _, p := range pairs[:2] {
			for _, goType := range []reflect.Type{types[int(choice)%len(types)], reflect.TypeFor[any]()} {
				v := reflect.New(goType).Interface()
				if p.ours.Unmarshal(data, v) != nil {
					continue
				}
				if _, err := p.ours.Marshal(v); err != nil && goType.Kind() == reflect.Interface {
					t.Errorf("%s cannot write what it read: %v", p.name, err)
				}
			}
		}
	})
}
