// Package schema is one model of a message's shape. It comes from samples or from a
// Go type, and goes out as Go source, a .proto file or a JSON Schema.
//
//	var samples schema.Samples
//	err := samples.Add(message) // for each one
//	s, notes := samples.Infer("Event")
//	source, err := s.Go(schema.GoStyle{Package: "events"})
//
// Inference has three stages. Add sums up the values at each path in a tree of places
// (samples.go, place.go). Infer chooses a type for each place (infer.go), which includes telling
// maps from structs (keys.go). Last, objects with the same fields are given one struct and a
// name (shapes.go, names.go). FromGo builds the same model from a Go type instead.
package schema

import "github.com/marshalyard/yard/internal/typeinfo"

// A Schema is a root type and the structs that it reaches. It holds no cycle of
// pointers, so it can travel as JSON.
type Schema struct {
	Name    string // The root type's name. If the root is a struct, it is the struct's name too.
	Root    *Type
	Structs []*Struct // If the root is a struct, it comes first.
}

// A Kind is a class of Go types.
type Kind string

// The kinds.
const (
	Basic   Kind = "basic"  // Name is bool, string, or a built-in number type.
	Bytes   Kind = "bytes"  // The Go type is []byte.
	Time    Kind = "time"   // The Go type is time.Time.
	Number  Kind = "number" // The Go type is json.Number.
	Raw     Kind = "raw"    // The Go type is json.RawMessage.
	Any     Kind = "any"
	Custom  Kind = "custom" // Name is the type with whole import paths, such as net/netip.Addr.
	Pointer Kind = "pointer"
	Slice   Kind = "slice"
	Array   Kind = "array"
	Map     Kind = "map"
	Object  Kind = "struct" // Name is that of one of the schema's Structs.
)

// Duration is the Name of the Basic type that is a time.Duration.
const Duration = "time.Duration"

// A Type is the shape of one value.
type Type struct {
	Kind      Kind
	Name      string
	Elem, Key *Type
	Len       int // The length of an array.

	// Unseen is the kinds of JSON value that the type can hold and no sample had.
	Unseen traits

	Times   typeinfo.TimeFormat
	Methods typeinfo.Methods // The methods of a custom type.
	Binary  bool             // Whether a custom type has MarshalBinary and UnmarshalBinary.
}

// A Struct has the fields that encoding/json sees, with those of embedded structs among its own.
type Struct struct {
	Name     string // Name is an exported Go identifier.
	Fields   []Field
	Reserved []int // The Protobuf numbers that no field may take.
	// Unknown is the name of the field that keeps unknown Protobuf fields, or "".
	Unknown string
	// Flat is the fields as JSON has them, if one of Fields is an embedded struct that Protobuf keeps whole.
	Flat []Field
}

// A Field is one member of a struct.
type Field struct {
	Name   string // Name is an exported Go identifier.
	Key    string // Its key in JSON, which is always one that a json tag can hold.
	Number int    // Its number in Protobuf.
	Type   *Type
	// Integers says how its integers travel in Protobuf.
	Integers typeinfo.Integers

	OmitEmpty, OmitZero, Quoted, Required bool
	// Embed and ExactCase are the options embed and case:strict, of Go 1.27.
	Embed, ExactCase bool
}

// Struct returns the struct with the name, or nil.
func (s *Schema) Struct(name string) *Struct {
	for _, candidate := range s.Structs {
		if candidate.Name == name {
			return candidate
		}
	}
	return nil
}
