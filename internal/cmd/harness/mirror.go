package harness

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A mirror is the target's type written out afresh, for a generator that could not
// work on foreign, embedded or generic types. Each custom type becomes a leaf: a new
// type with the same memory, whose methods call the real ones.
type mirror struct {
	*schema.Schema
	target  *Target
	leaves  []*schema.Type
	imports map[string]string // imports holds the names of the leaves' packages, by path.
}

func newMirror(t *Target) (*mirror, error) {
	if t.Schema == nil {
		return nil, fmt.Errorf("nothing to generate from: %s", t.SchemaProblem)
	}
	return &mirror{Schema: t.Schema, target: t, imports: map[string]string{}}, nil
}

// withMethods is newMirror for a generator that adds methods to the root.
func withMethods(t *Target) (*mirror, error) {
	m, err := newMirror(t)
	if err == nil && !slices.Contains([]schema.Kind{schema.Object, schema.Slice, schema.Array, schema.Map}, m.Root.Kind) {
		return nil, skip("its generator needs a struct, slice or map, with no marshaler of its own")
	}
	return m, err
}

func leafName(i int) string { return exportPrefix + "Leaf" + strconv.Itoa(i) }

// rename is for schema.GoStyle.
func (m *mirror) rename(t *schema.Type) string {
	if t.Kind != schema.Custom {
		return ""
	}
	i := slices.IndexFunc(m.leaves, func(leaf *schema.Type) bool { return leaf.Name == t.Name })
	if i < 0 {
		i, m.leaves = len(m.leaves), append(m.leaves, t)
	}
	return leafName(i)
}

func (m *mirror) style() schema.GoStyle { return schema.GoStyle{Package: "unit", Rename: m.rename} }

// write adds the types and their leaves to a unit.
func (m *mirror) write(u *unit, style schema.GoStyle) (source []byte, err error) {
	if source, err = m.source(style); err != nil {
		return nil, err
	}
	u.files[u.folder()+"/types.go"] = source
	var body, head strings.Builder
	for i, leaf := range m.leaves {
		body.WriteString(strings.NewReplacer("LEAF", leafName(i), "REAL", m.qualify(leaf.Name)).Replace(leafSource(leaf)))
		if leaf.Methods.HasAny(typeinfo.MarshalJSONTo | typeinfo.UnmarshalJSONFrom) {
			m.imports["encoding/json/jsontext"] = "jsontext"
		}
	}
	for _, path := range slices.Sorted(maps.Keys(m.imports)) {
		fmt.Fprintf(&head, "import %s %q\n", m.imports[path], path)
	}
	u.add("leaves.go", "%s\n%s", &head, &body)
	return source, nil
}

// source declares the types, with the target's verbatim fields.
func (m *mirror) source(style schema.GoStyle) ([]byte, error) {
	if len(m.target.Verbatim) == 0 {
		return m.Go(style)
	}
	root, tags := schema.Struct{Name: m.Name, Fields: slices.Clone(m.Structs[0].Fields)}, map[string]string{}
	for _, f := range m.target.Verbatim {
		tags[f.Name] = string(f.Tag)
		if !slices.ContainsFunc(root.Fields, func(have schema.Field) bool { return have.Name == f.Name }) {
			root.Fields = append(root.Fields, schema.Field{Name: f.Name, Type: &schema.Type{Kind: schema.Basic, Name: f.Type.String()}})
		}
	}
	usual := style.Tag
	if usual == nil {
		usual = schema.Field.Tag
	}
	style.Tag = func(f schema.Field) string { return cmp.Or(tags[f.Name], usual(f)) }
	whole := *m.Schema
	whole.Structs = append([]*schema.Struct{&root}, m.Structs[1:]...)
	return whole.Go(style)
}

// forwarders has, for each method that a type may have, the leaf's method that calls it.
var forwarders = []struct {
	method typeinfo.Methods
	source string
}{
	{typeinfo.MarshalJSON, "func (v LEAF) MarshalJSON() ([]byte, error) { return (*REAL)(&v).MarshalJSON() }"},
	{typeinfo.UnmarshalJSON, "func (v *LEAF) UnmarshalJSON(data []byte) error { return (*REAL)(v).UnmarshalJSON(data) }"},
	{typeinfo.MarshalText, "func (v LEAF) MarshalText() ([]byte, error) { return (*REAL)(&v).MarshalText() }"},
	{typeinfo.UnmarshalText, "func (v *LEAF) UnmarshalText(data []byte) error { return (*REAL)(v).UnmarshalText(data) }"},
	{typeinfo.AppendText, "func (v LEAF) AppendText(b []byte) ([]byte, error) { return (*REAL)(&v).AppendText(b) }"},
	{typeinfo.MarshalJSONTo, "func (v LEAF) MarshalJSONTo(e *jsontext.Encoder) error { return (*REAL)(&v).MarshalJSONTo(e) }"},
	{typeinfo.UnmarshalJSONFrom, "func (v *LEAF) UnmarshalJSONFrom(d *jsontext.Decoder) error { return (*REAL)(v).UnmarshalJSONFrom(d) }"},
}

const binaryForwarders = `func (v LEAF) MarshalBinary() ([]byte, error) { return (*REAL)(&v).MarshalBinary() }
func (v *LEAF) UnmarshalBinary(data []byte) error { return (*REAL)(v).UnmarshalBinary(data) }
`

func leafSource(t *schema.Type) string {
	source := "type LEAF REAL\n"
	for _, forwarder := range forwarders {
		if t.Methods.Has(forwarder.method) {
			source += forwarder.source + "\n"
		}
	}
	if t.Binary {
		source += binaryForwarders
	}
	return source
}

var qualified = regexp.MustCompile(`([\w./%~-]+)\.([\pL_][\pL\d_]*)(\[?)`)

// qualify turns reflection's name for a type, with its whole import paths, into Go.
func (m *mirror) qualify(name string) string {
	return qualified.ReplaceAllStringFunc(name, func(match string) string {
		parts := qualified.FindStringSubmatch(match)
		path, identifier, bracket := strings.ReplaceAll(parts[1], "%2e", "."), parts[2], parts[3]
		if bracket == "" {
			identifier = m.target.exported(path, identifier)
		}
		if m.imports[path] == "" {
			m.imports[path] = "real" + strconv.Itoa(len(m.imports))
		}
		return m.imports[path] + "." + identifier + bracket
	})
}

// listMirrored lists the unit's one codec, which works on the mirror.
func (m *mirror) listMirrored(u *unit) {
	u.list(fmt.Sprintf("yardbridge.Codecs{yardbridge.Mirror[%s](%s)}", m.Name, u.members[0].Expression()))
}
