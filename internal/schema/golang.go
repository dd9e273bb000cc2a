package schema

import (
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// A GoStyle says how to write a schema as Go.
type GoStyle struct {
	Package string
	// Rename, if set, returns what to write for a type, or "" for the default. The default
	// for a custom type is a stand-in with the same encoding: json.RawMessage, or a string.
	Rename func(*Type) string
	// Tag gives a field's tag; nil means Field.Tag.
	Tag func(Field) string
}

// JSONTag returns the value of the field's json tag.
func (f Field) JSONTag() string {
	if f.Embed {
		return ",embed"
	}
	tag := f.Key
	for _, option := range []struct {
		set  bool
		text string
	}{{f.OmitEmpty, ",omitempty"}, {f.OmitZero, ",omitzero"}, {f.Quoted, ",string"}, {f.ExactCase, ",case:strict"}} {
		if option.set {
			tag += option.text
		}
	}
	if tag == "-" {
		return "-," // A lone dash would leave the field out.
	}
	return tag
}

// Tag returns the field's json and yard tags.
func (f Field) Tag() string {
	options := []string{strconv.Itoa(f.Number)}
	if f.Required {
		options = append(options, "required")
	}
	if times := f.Type.innermost().Times; times != typeinfo.NativeTime {
		options = append(options, times.String())
	}
	options = append(options, f.Integers.Options()...)
	return fmt.Sprintf(`json:%q yard:"%s"`, f.JSONTag(), strings.Join(options, ","))
}

func (t *Type) innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// Go returns a formatted Go file that declares the root type and its structs.
func (s *Schema) Go(style GoStyle) ([]byte, error) {
	tag := style.Tag
	if tag == nil {
		tag = Field.Tag
	}
	var body strings.Builder
	imports := map[string]bool{}
	switch s.Root.Kind {
	case Object:
		// The root is declared among the structs.
	case Basic, Bytes, Slice, Array, Map:
		fmt.Fprintf(&body, "\ntype %s %s\n", s.Name, s.Root.Go(style, imports))
	default: // It must be an alias, since a new type would lose the methods, or could have none.
		fmt.Fprintf(&body, "\ntype %s = %s\n", s.Name, s.Root.Go(style, imports))
	}
	for _, declared := range s.Structs {
		fmt.Fprintf(&body, "\ntype %s struct {\n", declared.Name)
		for _, f := range declared.Fields {
			fmt.Fprintf(&body, "%s %s `%s`", f.Name, f.Type.Go(style, imports), tag(f))
			if t := f.Type.innermost(); t.Kind == Custom && style.Rename == nil {
				body.WriteString(" // stands in for " + t.Name)
			}
			body.WriteString("\n")
		}
		if declared.Unknown != "" && style.Rename == nil {
			fmt.Fprintf(&body, "%s []byte `json:\"-\" yard:\"unknown\"`\n", declared.Unknown)
		}
		if len(declared.Reserved) > 0 && style.Rename == nil {
			numbers := make([]string, len(declared.Reserved))
			for i, number := range declared.Reserved {
				numbers[i] = strconv.Itoa(number)
			}
			fmt.Fprintf(&body, "_ struct{} `yard:\"reserved=%s\"`\n", strings.Join(numbers, ","))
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
	case Custom:
		return t.standIn().Go(style, imports)
	case Pointer:
		return "*" + t.Elem.Go(style, imports)
	case Slice:
		return "[]" + t.Elem.Go(style, imports)
	case Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem.Go(style, imports))
	case Map:
		key := "string" // A json.RawMessage cannot be a key, so a custom key stands as a string.
		if t.Key.Kind != Custom || style.Rename != nil {
			key = t.Key.Go(style, imports)
		}
		return fmt.Sprintf("map[%s]%s", key, t.Elem.Go(style, imports))
	default:
		if t.Name == Duration {
			imports["time"] = true
		}
		return t.Name
	}
}

// standIn returns the type that travels as a custom one does.
func (t *Type) standIn() *Type {
	if t.Methods.TextOnly() {
		return &Type{Kind: Basic, Name: "string"}
	}
	return &Type{Kind: Raw}
}
