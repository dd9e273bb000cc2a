package protobuf

import (
	"reflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// Describe returns a proto3 file in the named package, whose first message is that
// of type t. Code that protoc generates from it, in any language, reads and writes
// the same bytes as this package does for t.
func Describe(t reflect.Type, protoPackage string) (string, error) {
	return pbengine.Describe(t, protoPackage, pbengine.AsTagged)
}
