package edgecases

import (
	"bytes"
	"encoding/binary"
	library "encoding/gob"
	"go/token"
	"reflect"
	"slices"
)

// gobStruct returns a struct with the members as its fields, or nil if there can be none.
func gobStruct(members []member) any {
	var fields []reflect.StructField
	for _, m := range members {
		repeated := slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Name == m.key })
		if m.native == nil || !token.IsExported(m.key) || repeated {
			return nil
		}
		fields = append(fields, reflect.StructField{Name: m.key, Type: reflect.TypeOf(m.native)})
	}
	v := reflect.New(reflect.StructOf(fields)).Elem()
	for i, m := range members {
		v.Field(i).Set(reflect.ValueOf(m.native))
	}
	return v.Interface()
}

// A gobWriter keeps each of an encoder's writes: one for each type, and then the value's.
type gobWriter [][]byte

func (w *gobWriter) Write(data []byte) (int, error) {
	*w = append(*w, slices.Clone(data))
	return len(data), nil
}

func gobParts(v any) (parts gobWriter) {
	if err := library.NewEncoder(&parts).Encode(v); err != nil {
		panic(err) // The cases' values are constants that gob can encode.
	}
	return parts
}

func gobMessage(v any) []byte { return bytes.Join(gobParts(v), nil) }

// gobForged returns a message that declares the type of the empty struct v, and has the given fields.
func gobForged(v any, fields []byte) []byte {
	parts := gobParts(v)
	last := parts[len(parts)-1]
	typeID := last[1 : len(last)-1] // It lies between the length and the end of the struct.
	return slices.Concat(bytes.Join(parts[:len(parts)-1], nil), gobUint(uint32(len(typeID)+len(fields))), typeID, fields)
}

// gobUint returns n as gob spells a long number: the negated count of its bytes, and then the bytes.
func gobUint(n uint32) []byte { return binary.BigEndian.AppendUint32([]byte{0x100 - 4}, n) }
