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

// key returns a field's key in yard's JSON: its json_name if the file sets one, and else its name.
func key(f protoreflect.FieldDescriptor) string {
	if name := string(f.Name()); f.JSONName() == pbengine.CamelCase(name) {
		return name
	}
	return f.JSONName()
}

// options returns what the comment after a field records of its yard tag and its Go type.
func options(f protoreflect.FieldDescriptor) []string {
	comment := strings.TrimSpace(f.ParentFile().SourceLocations().ByDescriptor(f).TrailingComments)
	text, ok := strings.CutPrefix(comment, pbengine.OptionsComment)
	if !ok {
		return nil
	}
	return strings.Fields(text)
}

func hasOption(f protoreflect.FieldDescriptor, option string) bool {
	return slices.Contains(options(f), option)
}

// optionValue returns the value of an option such as length=3, or "".
func optionValue(f protoreflect.FieldDescriptor, name string) string {
	for _, option := range options(f) {
		if value, ok := strings.CutPrefix(option, name+"="); ok {
			return value
		}
	}
	return ""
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
