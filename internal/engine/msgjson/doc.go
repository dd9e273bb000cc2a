// Package msgjson writes and reads Protobuf's JSON mapping, as protobuf-go's protojson does.
//
// A message takes one of two paths, and may hold messages that take the other. A generated message whose layout
// package msglayout has verified has a plan, which reaches its fields by their offsets. Any other message, and every
// extension, is reached through protoreflect, in the files whose names end in _reflect. The paths share the code for
// scalars and for the well-known types, so they differ only in how they reach a field.
//
// The decoder parses its input to a tape first. That gives each list's length and each Any's type before they are filled.
package msgjson
