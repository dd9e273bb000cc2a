// Package binengine encodes and decodes Go values in CBOR and MessagePack.
//
// In both formats a value starts with a head of one to nine bytes. The head gives the value's kind and one
// number: an integer's value, a string's length, or a container's count. The formats differ in little but
// how they spell a head. So one engine serves both, and package binwire does the spelling.
// A struct travels as a map from its JSON names to its fields.
//
// # Encoding
//
// On the first use of a Go type, package program compiles it into a routine, which is a flat list of
// operations such as "write these bytes of key, then the string at that offset". encoder.call runs a routine.
// On a processor that has it, an assembly kernel runs the common operations and hands each of the others
// to encoder.execute. Elsewhere execute runs them all. A type that has only JSON methods is encoded as
// JSON first and then converted, in encode_custom.go.
//
// The encoder's functions take n, the length of the output so far, and return the new length.
//
// # Decoding
//
// The decoder walks the input and the type's plan from package typeinfo together. decoder.value is the entry,
// and takes the short spellings of strings, lists and structs itself. For a struct it calls decoder.members.
// That lets decoder.scalars take as many plain fields as it can in one tight loop, decodes the field that
// stopped it, and repeats. A key that scalars does not recognise goes to decoder.lookUp. Every other pairing
// of a value and a type goes to decoder.byHead, which also words the errors.
// Strings and small lists are cut from an engine.Slab, so that most need no allocation.
//
// The decoder's functions take i, the index of a value, and return the index after it.
//
// # Dialects
//
// compat/cbor and compat/msgpack run on this engine too. A type's plan in their dialect has the other library's
// fields, keys and methods, so the routines and the fast loops need to know nothing more. What is left is
// in the files named after those libraries: times, null, the types inside an interface, and which conversions are allowed.
//
// # Errors
//
// A function that returns a length or an index returns -1 after an error. The first error is recorded in
// a fault.Trail, and each caller adds its key or index to the error's path before it returns -1 too.
package binengine
