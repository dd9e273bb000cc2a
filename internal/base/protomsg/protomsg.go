// Package protomsg lets the packages that may not import protobuf-go treat its messages rightly.
//
// Go's reflection is not enough for a message: extensions, unknown fields, the Opaque API and dynamicpb all keep data in
// unexported fields. So package msgreflect registers a Runtime, and each of yard's codecs for messages imports that package.
// In a program that has none of them, no type counts as a message.
package protomsg

import (
	"reflect"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
)

// A Runtime does with protobuf-go what others cannot. Each of its messages must be a proto.Message.
type Runtime interface {
	// IsMessage reports whether a value is a proto.Message.
	IsMessage(v any) bool
	// Name returns the full name of m's descriptor.
	Name(m any) string
	// New returns an empty message with m's descriptor.
	New(m any) any
	// Compare tells the visitor of each place in which two messages differ. It finds none just if proto.Equal is true.
	Compare(want, got any, visitor Visitor)
	// CheckDepth reports whether m's messages, itself included, nest no more than room deep. If they do nest
	// deeper, it adds the path to the trail. isCycle says that m holds a message that holds itself.
	CheckDepth(m any, room int, trail *fault.Trail) (ok, isCycle bool)
	// HideData takes the steps of a path into m's JSON, and replaces each that is not the name of a field with "*".
	HideData(m any, steps []string)
	// Marshal is protobuf-go's own, for mediatype.Protobuf or mediatype.ProtoJSON.
	Marshal(format string, m any) ([]byte, error)
	// Unmarshal is protobuf-go's own, for the same formats.
	Unmarshal(format string, data []byte, m any) error
}

// A Visitor follows a comparison. Field, Element and Entry each go one step down, and Leave goes one back.
type Visitor interface {
	Field(name string)
	Element(index int)
	Entry(key string)
	Leave()
	// Scalars reports two Go scalars, or byte slices, that differ. One that is not set is nil.
	Scalars(want, got any)
	// Differ reports any other difference, in words. isLoss says that got lacks something of want's.
	Differ(isLoss bool, want, got string)
}

// Registered is nil unless package msgreflect is linked in. Only that package's init function sets it.
var Registered Runtime

// A Kind says whether a Go type is a message.
type Kind uint8

// The kinds.
const (
	None      Kind = iota // It is no message. A struct that embeds one is none either.
	Generated             // The Go type decides the descriptor, and its zero value is an empty message.
	Dynamic               // Each value has its own descriptor, as in dynamicpb.
)

// kinds caches KindOf. It maps a reflect.Type to a Kind.
var kinds sync.Map

// KindOf returns the kind of message that a pointer to the type is.
func KindOf(t reflect.Type) Kind {
	if Registered == nil || t.Kind() != reflect.Struct {
		return None
	}
	kind, known := kinds.Load(t)
	if !known {
		kind = classify(t)
		kinds.Store(t, kind)
	}
	return kind.(Kind)
}

func classify(t reflect.Type) Kind {
	if !HasMethods(reflect.Zero(reflect.PointerTo(t)).Interface()) {
		return None
	}
	kind := Dynamic
	for f := range t.Fields() {
		lendsMethods := f.Anonymous && (typeHasMethods(f.Type) || typeHasMethods(reflect.PointerTo(f.Type)))
		if lendsMethods {
			return None
		}
		if f.Type.Name() == "MessageState" { // protoc-gen-go puts one in every message.
			kind = Generated
		}
	}
	return kind
}

func typeHasMethods(t reflect.Type) bool {
	_, ok := t.MethodByName("ProtoReflect")
	return ok
}

// kindOfValue returns the kind of message that v is. A nil pointer is none.
func kindOfValue(v any) Kind {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() || pointer.Type().Name() != "" {
		return None
	}
	return KindOf(pointer.Type().Elem())
}

// Is reports whether v points at a message.
func Is(v any) bool { return kindOfValue(v) != None }

// HasMethods reports whether v is a proto.Message. Unlike Is, it is true of a nil pointer and of a struct that embeds a message.
func HasMethods(v any) bool {
	return v != nil && Registered != nil && Registered.IsMessage(v)
}

// IsDynamic reports whether v points at a message that would lose its descriptor if it were zeroed.
// It costs next to nothing for a value that has no Reset method.
func IsDynamic(v any) bool {
	_, hasReset := v.(resetter)
	return hasReset && kindOfValue(v) == Dynamic
}

type resetter interface{ Reset() }

// Clear zeroes what a pointer points at. A dynamic message is emptied, and keeps its descriptor.
func Clear(pointer any) {
	if IsDynamic(pointer) {
		pointer.(resetter).Reset()
		return
	}
	reflect.ValueOf(pointer).Elem().SetZero()
}

// At returns the message whose struct is v. It copies a struct that has no address.
func At(v reflect.Value) any {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	return v.Addr().Interface()
}

// embedded caches Embedded. It maps a reflect.Type to a []reflect.StructField.
var embedded sync.Map

// Embedded returns the fields through which a struct embeds messages, or pointers to them.
func Embedded(t reflect.Type) []reflect.StructField {
	if Registered == nil {
		return nil
	}
	if fields, known := embedded.Load(t); known {
		return fields.([]reflect.StructField)
	}
	var fields []reflect.StructField
	for _, f := range reflect.VisibleFields(t) {
		held := f.Type
		if held.Kind() == reflect.Pointer {
			held = held.Elem()
		}
		if f.Anonymous && f.IsExported() && f.Tag.Get("json") != "-" && KindOf(held) != None {
			fields = append(fields, f)
		}
	}
	embedded.Store(t, fields)
	return fields
}

// OwnCodec is what yard's own codecs for messages implement. They are handed out
// as interfaces that lack its method, so a wrapper around one does not implement it.
type OwnCodec interface {
	// HandsToProtobufGo reports whether the codec leaves a value to protobuf-go, which does not look for a cycle.
	HandsToProtobufGo(v any) bool
}
