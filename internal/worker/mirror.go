package worker

import (
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab/randvalue"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Mirror returns a lab.Mirrored codec for a generator that worked on M, a type written
// from the schema of the one that is measured.
func Mirror[M any](c codec.Codec) codec.Codec { return mirrored[M]{c} }

type mirrored[M any] struct{ codec.Codec }

func (m mirrored[M]) Unwrap() codec.Codec { return m.Codec }

func (mirrored[M]) Mirror(v any) (any, error) {
	m := new(M)
	transfer(reflect.ValueOf(m).Elem(), reflect.ValueOf(v).Elem())
	return m, nil
}

func (mirrored[M]) Restore(mirror, v any) error {
	transfer(reflect.ValueOf(v).Elem(), reflect.ValueOf(mirror).Elem())
	return nil
}

// transfer copies between a type and its mirror, in either direction. They differ in
// names, in embedding, and in the pointers that stand for a nil embedded struct.
func transfer(to, from reflect.Value) {
	switch toKind, fromKind := to.Kind(), from.Kind(); {
	case fromKind >= reflect.Interface && fromKind <= reflect.Slice && from.IsNil():
	case fromKind == reflect.Pointer && toKind != reflect.Pointer:
		transfer(to, from.Elem())
	case toKind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()).Convert(to.Type()))
		transfer(to.Elem(), reflect.Indirect(from))
	case toKind == reflect.Interface:
		// A mirror has any for every interface. What does not fit the real one is lost, as the check will say.
		if from.Elem().Type().AssignableTo(to.Type()) {
			to.Set(from.Elem())
		}
	case from.Type().ConvertibleTo(to.Type()) && from.CanInterface() && to.CanSet():
		to.Set(from.Convert(to.Type()))
	case toKind == reflect.Struct:
		transferFields(to, from)
	case toKind == reflect.Map:
		to.Set(reflect.MakeMapWithSize(to.Type(), from.Len()))
		for fromKey, fromValue := range from.Seq2() {
			key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
			transfer(key, fromKey)
			transfer(value, fromValue)
			to.SetMapIndex(key, value)
		}
	default:
		if toKind == reflect.Slice {
			to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		}
		for i := range from.Len() {
			transfer(to.Index(i), from.Index(i))
		}
	}
}

func transferFields(to, from reflect.Value) {
	toFields, fromFields := typeinfo.For(to.Type()).Plain.Fields, typeinfo.For(from.Type()).Plain.Fields
	for i := range fromFields {
		source, err := from.FieldByIndexErr(fromFields[i].Declared.Index)
		if err != nil || toFields[i].Indirect && source.IsZero() {
			continue
		}
		if target, ok := randvalue.Reach(to, toFields[i].Declared.Index); ok {
			transfer(target, source)
		}
	}
}
