package schema

import (
	"reflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// Proto returns a proto3 file for the messages that yard's Protobuf codec writes for
// GoType. The first message is the root's. The schema must come from Infer.
func (s *Schema) Proto(protoPackage string) (string, error) {
	r := newReflector(s)
	root := r.of(s.Root)
	if root.Kind() == reflect.Pointer {
		root = root.Elem()
	}
	names := map[reflect.Type]string{root: s.Name}
	for name, t := range r.built {
		names[t] = name
	}
	return pbengine.DescribeNamed(root, protoPackage, names)
}
