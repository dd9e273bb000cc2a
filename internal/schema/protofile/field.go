package protofile

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// plain returns a name without what tells snake case from camel case.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// ownKey reports whether a field's JSON name is more than another spelling of its name.
func ownKey(f protoreflect.FieldDescriptor) bool {
	return plain(f.JSONName()) != plain(string(f.Name()))
}

func label(f protoreflect.FieldDescriptor) string {
	if ownKey(f) {
		return fmt.Sprintf("%s (%q)", f.Name(), f.JSONName())
	}
	return string(f.Name())
}

// hasOption reports whether the comment after a field records an option of its yard tag.
func hasOption(f protoreflect.FieldDescriptor, option string) bool {
	comment := strings.TrimSpace(f.ParentFile().SourceLocations().ByDescriptor(f).TrailingComments)
	options, ok := strings.CutPrefix(comment, pbengine.OptionsComment)
	return ok && slices.Contains(strings.Fields(options), option)
}

func required(f protoreflect.FieldDescriptor) bool {
	return f.Cardinality() == protoreflect.Required || hasOption(f, "required")
}

// timeUnit returns the unit of a time that travels as an integer, or "" if the field is not known to be one.
func timeUnit(f protoreflect.FieldDescriptor) string {
	for _, unit := range []typeinfo.TimeFormat{typeinfo.Unix, typeinfo.UnixMilli} {
		if hasOption(f, unit.String()) {
			return unit.String()
		}
	}
	return ""
}
