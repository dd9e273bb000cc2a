// Package pbengine encodes and decodes plain Go values in the Protocol Buffers wire format.
//
// On the wire a message is a run of fields. Each has a tag, which holds its number and its wire type,
// and then a value. A string, a nested message and a packed list of numbers start with their length.
//
// # Preparing a type
//
// On the first use of a Go type, layout.go turns its plan from package typeinfo into a message: a table
// of fields that is sorted by number. A field has a kind, which says how one value travels, and a shape,
// which says whether it is one value, a pointer, a list or a map. The table is kept with the plan.
// Describe prints the same table as a .proto file, so the file and the bytes cannot disagree.
//
// A generated message has its bytes fixed by its .proto file. generated.go follows its struct tags, and
// generated_values.go has its unknown fields and the checks that need a value. What the engine cannot follow,
// handover.go gives to protobuf-go through package pbruntime. Only a message of another library is then refused.
//
// # Encoding
//
// compile.go turns a message into a routine of package program, which is a flat list of operations such
// as "write this tag, then the string at that offset". encoder.call runs a routine. On a processor that
// has it, an assembly kernel runs the common operations and hands each of the others to encoder.execute.
// Elsewhere execute runs them all. A nested message's length is not known until it is written, so one
// byte is left for it, and delimit moves the contents in the few cases that need more. In a deep value
// one pass moves them for all levels.
//
// The encoder's functions take n, the length of the output so far, and return the new length.
//
// # Decoding
//
// decoder.fields is the main loop. It first lets decoder.scalars take as many strings and numbers as it
// can in one tight loop, then decodes the field that stopped it, and repeats. The files decode_list.go,
// decode_map.go and decode_custom.go have the other shapes and kinds. Strings and small lists are cut
// from an engine.Slab, so that most need no allocation.
//
// The decoder's functions take i, the index of a value, and end, the index at which the enclosing
// message ends. They return the index after the value.
//
// # Errors
//
// A function that returns a length or an index returns -1 after an error. The first error is recorded in
// a fault.Trail, and each caller adds its field or element to the error's path before it returns -1 too.
package pbengine
