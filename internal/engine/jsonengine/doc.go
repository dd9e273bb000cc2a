// Package jsonengine is the JSON engine for Go values. It writes the bytes that encoding/json does,
// and reads what that reads. It is behind both codec/json and compat/json, and its entry points are
// the methods Append and Unmarshal of Options.
//
// Nothing is generated. Package typeinfo describes each Go type once, on first use, and the engine
// reaches a value through a mem.Ref, which is its address without its type.
//
// # Encoding
//
// Package program compiles a type's description into a routine: a flat list of operations, such as
// "write this key, and the string at this offset". The method execute in encode.go is a loop that
// runs them. Where the processor allows it, an assembly kernel runs the routine instead, and hands
// back to execute each operation that it does not carry out itself.
//
// The length of the output is passed along as n. Each method takes the n at which to write and
// returns the n after what it wrote, or a negative number after an error. Each caller then adds its
// key or index to the error's path. Every value is followed by a comma. A closing bracket takes the
// last comma's place, and the entry point drops the very last.
//
// Most writes are whole words that run past the bytes which count, with no check of bounds.
// Reserve(n) makes that safe by leaving program.Slack bytes free after n.
//
// # Decoding
//
// The decoder first parses all of its input into a tape, a flat list with the kind and the position
// of each value (see package tape). It then walks the tape and the target together. The method
// value in decode.go takes any value, and members in decode_struct.go is the fast loop for structs.
// Each such method takes a tape index and returns the index after its value, or stopped if an error
// ends the decoding. Strings and other small values are cut from the shared chunks of an
// engine.Slab, which saves an allocation for each.
//
// # Errors and Go releases
//
// A failure has two errors: yard's own, with a position and a remedy, and the one that
// encoding/json would return. Options.Dialect says which the caller gets. Only encoding/json can
// make some of its errors, so the engine has it fail on a small stand-in for the value.
//
// Go 1.27's encoding/json differs from Go 1.26's in many details. The engine follows the one that
// it is built with, by the constant release.V2. Names that end in V1 are for Go 1.26, and those
// that end in V2 for Go 1.27.
package jsonengine
