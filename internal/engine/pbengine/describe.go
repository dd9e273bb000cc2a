package pbengine

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A message whose only field has one of these names stands for that field's value.
const (
	WrappedField  = "wrapped"
	JSONTextField = "json_text"
)

// OptionsComment starts the comment that says what a field's yard tag has and proto3 lacks.
const OptionsComment = "yard:"

var (
	packageName = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)
	notInName   = regexp.MustCompile(`\W+`)
	importPath  = regexp.MustCompile(`[\w./-]*\.`)
)

// CheckPackage refuses a name that a .proto file cannot give its package.
func CheckPackage(name string) error {
	if !packageName.MatchString(name) {
		return fmt.Errorf("protobuf: %q is no package name: write one such as shop.v1", name)
	}
	return nil
}

// Describe returns a proto3 file whose first message is that of t.
func Describe(t reflect.Type, protoPackage string, numbering Numbering) (string, error) {
	return describe(t, protoPackage, numbering, nil)
}

// DescribeNamed is Describe for types that were built at run time, and so have no names
// of their own. Their messages get the given ones, which must be distinct ASCII identifiers.
func DescribeNamed(t reflect.Type, protoPackage string, given map[reflect.Type]string) (string, error) {
	return describe(t, protoPackage, AsTagged, given)
}

// rootOf returns the plan for t without the pointers around it.
func rootOf(t reflect.Type) *typeinfo.Type {
	p := typeinfo.For(t)
	for p.Kind == typeinfo.Pointer {
		p = p.Elem
	}
	return p
}

func describe(t reflect.Type, protoPackage string, numbering Numbering, given map[reflect.Type]string) (string, error) {
	if t == nil {
		return "", fault.New(pbwire.Format, fault.ErrType, "no type to describe", "")
	}
	if err := CheckPackage(protoPackage); err != nil {
		return "", err
	}
	root, err := messageOf(rootOf(t), numbering)
	if err != nil {
		return "", err
	}
	if root.isHandedOver {
		return "", fault.New(pbwire.Format, fault.ErrType, root.t.Go.String()+" is a generated message", "use the .proto file that it came from")
	}
	d := describer{
		prefix:  "." + protoPackage + ".",
		given:   given,
		names:   map[*message]string{},
		taken:   map[string]bool{},
		imports: map[string]bool{},
	}
	for _, name := range given {
		d.taken[squeezed(name)] = true
	}
	d.name(root, "Message")
	var body strings.Builder
	for ; len(d.queue) > 0; d.queue = d.queue[1:] {
		d.write(&body, d.queue[0])
	}
	head := fmt.Sprintf("syntax = \"proto3\"; // %s\n\npackage %s;\n", LimitsComment, protoPackage)
	for i, file := range slices.Sorted(maps.Keys(d.imports)) {
		if i == 0 {
			head += "\n"
		}
		head += fmt.Sprintf("import %q;\n", file)
	}
	return head + body.String(), nil
}

// A describer writes each message once, in the order in which they are first named.
type describer struct {
	prefix  string
	given   map[reflect.Type]string
	queue   []*message
	names   map[*message]string
	taken   map[string]bool
	imports map[string]bool
}

// jsonText stands for the message that carries kindJSON.
var jsonText = new(message)

// unique returns name, with a number after it if need be. Names that differ only in
// case or underscores count as one, since generated code and JSON would confuse them.
func unique(name string, taken map[string]bool) string {
	for i, candidate := 2, name; ; i, candidate = i+1, name+strconv.Itoa(i) {
		// A map field has a nested message named after it.
		key := squeezed(candidate)
		clashes := taken[key] || taken[key+"entry"] || taken[strings.TrimSuffix(key, "entry")]
		if !clashes {
			taken[key] = true
			return candidate
		}
	}
}

// squeezed returns a name in lower case and without underscores.
func squeezed(name string) string {
	return strings.ToLower(strings.ReplaceAll(identifier(name), "_", ""))
}

// identifier makes a name of text, or returns "" if it has too little to make one from.
func identifier(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(text, "_"), "_")
	if name == "" || name[0] <= '9' {
		return ""
	}
	return name
}

// name returns a message's name, and queues it the first time. hint names a type that has none.
func (d *describer) name(m *message, hint string) string {
	if _, ok := d.names[m]; !ok {
		d.names[m] = d.newName(m, hint)
		d.queue = append(d.queue, m)
	}
	// A full name cannot be hidden by a nearer one.
	return d.prefix + d.names[m]
}

func (d *describer) newName(m *message, hint string) string {
	var name string
	switch {
	case m == jsonText:
		name = "JSON"
	case d.given[m.t.Go] != "":
		return d.given[m.t.Go]
	case !m.wrapper || m.t.Kind >= typeinfo.Slice && m.t.Kind <= typeinfo.Map:
		name = identifier(importPath.ReplaceAllString(m.t.Go.Name(), ""))
	}
	if name == "" {
		name = hint + map[typeinfo.Kind]string{typeinfo.Slice: "List", typeinfo.Array: "List", typeinfo.Map: "Map", typeinfo.Pointer: "Value"}[m.t.Kind]
	}
	return unique(strings.ToUpper(name[:1])+name[1:], d.taken)
}

func (d *describer) write(b *strings.Builder, m *message) {
	fmt.Fprintf(b, "\nmessage %s {\n", d.names[m])
	defer b.WriteString("}\n")
	if m == jsonText {
		fmt.Fprintf(b, "  string %s = 1;\n", JSONTextField)
		return
	}
	keys := keysOf(m)
	for i, name := range fieldNames(m, keys) {
		f, hint, option := &m.fields[i], d.names[m], ""
		if s := f.source; s != nil {
			hint += goName(s)
			// Without the option the JSON name is the name in camel case, which protoc refuses if it is another field's.
			defaultClashes := CamelCase(name) != s.Name && keys[CamelCase(name)]
			if (name != s.Name || defaultClashes) && canBeJSONName(s.Name) {
				option = fmt.Sprintf(" [json_name = \"%s\"]", escapes.Replace(s.Name))
			}
		}
		fmt.Fprintf(b, "  %s %s = %d%s;%s\n", d.declaration(f, hint), name, f.number, option, comment(f))
	}
	if reserved := slices.Compact(slices.Sorted(slices.Values(m.t.Reserved))); len(reserved) > 0 {
		fmt.Fprintf(b, "  reserved %s;\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(reserved), "[]"), " ", ", "))
	}
}

// comment returns the comment that carries the yard options and the limits of a field, or "" if it has none.
func comment(f *field) string {
	var options []string
	if f.required != 0 {
		options = append(options, "required")
	}
	value := f
	if f.shape == mapping {
		value = &f.entry.fields[1]
	}
	if value.kind == kindCount {
		options = append(options, value.t.TimeFormat.String())
	}
	options = append(options, limitsOf(f)...)
	if len(options) == 0 {
		return ""
	}
	return " // " + OptionsComment + " " + strings.Join(options, " ")
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// keysOf returns the set of the JSON keys of m's fields.
func keysOf(m *message) map[string]bool {
	keys := map[string]bool{}
	for i := range m.fields {
		if source := m.fields[i].source; source != nil {
			keys[source.Name] = true
		}
	}
	return keys
}

// canBeJSONName reports whether protoc accepts a key as a json_name. It keeps brackets for extensions.
func canBeJSONName(key string) bool {
	isInBrackets := strings.HasPrefix(key, "[") && strings.HasSuffix(key, "]")
	return !isInBrackets && !strings.Contains(key, "\x00")
}

// CamelCase returns the json_name that a field has by default.
func CamelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		if word != "" {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// fieldNames returns a distinct name for each field of m, whose keys are given.
func fieldNames(m *message, keys map[string]bool) []string {
	if m.wrapper {
		return []string{WrappedField}
	}
	taken := map[string]bool{}
	if len(m.fields) == 1 {
		// With one of these names, a struct of one field would pass for a wrapper.
		unique(WrappedField, taken)
		unique(JSONTextField, taken)
	}
	names := make([]string, len(m.fields))
	for i := range m.fields {
		s := m.fields[i].source
		wanted := cmp.Or(identifier(s.Name), goName(s), "field")
		names[i] = unique(wanted, taken)
		// A field with no json_name must leave the other fields their keys.
		for !canBeJSONName(s.Name) && keys[CamelCase(names[i])] {
			names[i] = unique(wanted, taken)
		}
	}
	return names
}

func goName(f *typeinfo.Field) string { return identifier(f.GoPath[len(f.GoPath)-1]) }

func (d *describer) declaration(f *field, hint string) string {
	if f.shape == mapping {
		return fmt.Sprintf("map<%s, %s>", d.typeName(&f.entry.fields[0], hint), d.typeName(&f.entry.fields[1], hint))
	}
	name := d.typeName(f, hint)
	switch {
	case f.shape == slice || f.shape == array:
		return "repeated " + name
	case name[0] != '.' && (f.always || f.kind == kindCount || f.kind == kindGenerated):
		return "optional " + name
	}
	return name
}

func integerName(f *field) string {
	var name string
	switch isSigned := f.t.Plain.Kind == typeinfo.Int; {
	case f.kind == kindZigzag:
		name = "sint"
	case f.kind == kindFixed && isSigned:
		name = "sfixed"
	case f.kind == kindFixed:
		name = "fixed"
	case isSigned:
		name = "int"
	default:
		name = "uint"
	}
	if isWide(f.t) {
		return name + "64"
	}
	return name + "32"
}

// generatedName returns the type for a message of protobuf-go. One that the engine does not follow is imported
// if it comes with protoc. Any other is described as bytes, which keeps the file complete in itself.
func (d *describer) generatedName(m *message, hint string) string {
	if !m.isHandedOver {
		return d.name(m, hint)
	}
	name, file := m.runtime.Name()
	if !isWellKnown(file) {
		return "bytes"
	}
	d.imports[file] = true
	return "." + name
}

func isWellKnown(file string) bool { return strings.HasPrefix(file, "google/protobuf/") }

func (d *describer) typeName(f *field, hint string) string {
	switch f.kind {
	case kindInt, kindUint, kindZigzag, kindFixed:
		return integerName(f)
	case kindGenerated:
		return d.generatedName(f.message, hint)
	case kindMessage:
		return d.name(f.message, hint)
	case kindJSON:
		return d.name(jsonText, hint)
	case kindTimestamp:
		d.imports["google/protobuf/timestamp.proto"] = true
		return ".google.protobuf.Timestamp"
	case kindDuration:
		d.imports["google/protobuf/duration.proto"] = true
		return ".google.protobuf.Duration"
	default:
		return map[kind]string{
			kindBool: "bool", kindFloat32: "float", kindFloat64: "double", kindBytes: "bytes", kindByteArray: "bytes",
			kindCount: "int64", kindString: "string", kindText: "string", kindTimeText: "string",
		}[f.kind]
	}
}
