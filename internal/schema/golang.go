package schema

import (
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A GoStyle says how to write a schema as Go.
type GoStyle struct {
	Package string
	// Rename, if set, returns what to write for a type, or "" for the usual. A schema
	// with custom types needs it, and the caller declares them.
	Rename func(*Type) string
	// Tag gives a field's tag; nil means Field.Tag.
	Tag func(Field) string
}

// JSONTag returns the value of the field's json tag.
func (f Field) JSONTag() string {
	tag := f.Key
	for _, option := range []struct {
		set  bool
		text string
	}{{f.OmitEmpty, ",omitempty"}, {f.OmitZero, ",omitzero"}, {f.Quoted, ",string"}} {
		if option.set {
			tag += option.text
		}
	}
	if tag == "-" {
		return "-," // a lone dash would leave the field out
	}
	return tag
}

// Tag returns the field's json and yard tags.
func (f Field) Tag() string { return fmt.Sprintf(`json:"%s" yard:"%d"`, f.JSONTag(), f.Number) }

// Go returns a formatted Go file that declares the root type and its structs.
func (s *Schema) Go(style GoStyle) ([]byte, error) {
	if style.Tag == nil {
		style.Tag = Field.Tag
	}
	var body strings.Builder
	imports := map[string]bool{}
	switch s.Root.Kind {
	case Object:
	case Basic, Bytes, Slice, Array, Map:
		fmt.Fprintf(&body, "\ntype %s %s\n", s.Name, s.Root.Go(style, imports))
	default: // a new type would lose the methods, or could have none
		fmt.Fprintf(&body, "\ntype %s = %s\n", s.Name, s.Root.Go(style, imports))
	}
	for _, declared := range s.Structs {
		fmt.Fprintf(&body, "\ntype %s struct {\n", declared.Name)
		for _, f := range declared.Fields {
			fmt.Fprintf(&body, "%s %s `%s`\n", f.Name, f.Type.Go(style, imports), style.Tag(f))
		}
		body.WriteString("}\n")
	}
	head := "package " + style.Package + "\n"
	if len(imports) > 0 {
		head += "\nimport (\n"
		for _, path := range slices.Sorted(maps.Keys(imports)) {
			head += strconv.Quote(path) + "\n"
		}
		head += ")\n"
	}
	return format.Source([]byte(head + body.String()))
}

// Go returns the type as an expression, and adds the packages that it needs to imports.
func (t *Type) Go(style GoStyle, imports map[string]bool) string {
	if style.Rename != nil {
		if name := style.Rename(t); name != "" {
			return name
		}
	}
	switch t.Kind {
	case Bytes:
		return "[]byte"
	case Time:
		imports["time"] = true
		return "time.Time"
	case Number:
		imports["encoding/json"] = true
		return "json.Number"
	case Raw:
		imports["encoding/json"] = true
		return "json.RawMessage"
	case Any:
		return "any"
	case Pointer:
		return "*" + t.Elem.Go(style, imports)
	case Slice:
		return "[]" + t.Elem.Go(style, imports)
	case Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem.Go(style, imports))
	case Map:
		return fmt.Sprintf("map[%s]%s", t.Key.Go(style, imports), t.Elem.Go(style, imports))
	default:
		if t.Name == Duration {
			imports["time"] = true
		}
		return t.Name
	}
}
