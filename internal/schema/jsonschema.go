package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
)

// A node is a JSON Schema. Its keywords stand in the order in which they are best read.
type node struct {
	Dialect         string    `json:"$schema,omitempty"`
	Title           string    `json:"title,omitempty"`
	Description     string    `json:"description,omitempty"`
	Ref             string    `json:"$ref,omitempty"`
	AnyOf           []*node   `json:"anyOf,omitempty"`
	Type            typeNames `json:"type,omitempty"`
	Format          string    `json:"format,omitempty"`
	ContentEncoding string    `json:"contentEncoding,omitempty"`
	Pattern         string    `json:"pattern,omitempty"`
	Minimum         *int64    `json:"minimum,omitempty"`
	Maximum         *int64    `json:"maximum,omitempty"`
	Items           *node     `json:"items,omitempty"`
	MinItems        *int      `json:"minItems,omitempty"`
	MaxItems        *int      `json:"maxItems,omitempty"`
	Keys            *node     `json:"propertyNames,omitempty"`
	Values          *node     `json:"additionalProperties,omitempty"`
	Properties      nodeList  `json:"properties,omitempty"`
	Required        []string  `json:"required,omitempty"`
	Definitions     nodeList  `json:"$defs,omitempty"`
}

type typeNames []string

func (names typeNames) MarshalJSON() ([]byte, error) {
	if len(names) == 1 {
		return json.Marshal(names[0])
	}
	return json.Marshal([]string(names))
}

// A nodeList is an object that keeps its order.
type nodeList []namedNode

type namedNode struct {
	name string
	node *node
}

func (list nodeList) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(list))
	for i, member := range list {
		var err error
		if members[i], err = encode(map[string]*node{member.name: member.node}, ""); err != nil {
			return nil, err
		}
		members[i] = members[i][len("{") : len(members[i])-len("}\n")]
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}

func encode[T *node | map[string]*node](v T, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// JSONSchema returns a JSON Schema, of the 2020-12 draft, that the samples satisfy, or
// else whatever yard's JSON codec writes for the Go type. Objects may have further
// members, since decoders pass over them.
func (s *Schema) JSONSchema() ([]byte, error) {
	root, structs := s.node(s.Root), s.Structs
	if s.Root.Kind == Object {
		root, structs = s.object(structs[0]), structs[1:]
	}
	root.Dialect, root.Title = "https://json-schema.org/draft/2020-12/schema", s.Name
	for _, declared := range structs {
		root.Definitions = append(root.Definitions, namedNode{declared.Name, s.object(declared)})
	}
	return encode(root, "  ")
}

func (s *Schema) object(declared *Struct) *node {
	n := typed("object")
	fields := declared.Fields
	if declared.Flat != nil {
		fields = declared.Flat
	}
	for _, f := range fields {
		if f.Embed {
			n.Values = s.otherMembers(f.Type)
			continue
		}
		property := s.node(f.Type)
		if f.Quoted && f.Type.innermost().Kind != Custom {
			property = typed("string").orNull(f.Type.Kind == Pointer)
		}
		n.Properties = append(n.Properties, namedNode{f.Key, property})
		// omitempty has no effect on a struct or a time.
		omitsEmpty := f.OmitEmpty && f.Type.Kind != Object && f.Type.Kind != Time
		if !f.OmitZero && !omitsEmpty {
			n.Required = append(n.Required, f.Key)
		}
	}
	return n
}

// otherMembers returns the schema of the members that an embedded map holds, or nil if they may be anything.
func (s *Schema) otherMembers(t *Type) *node {
	switch t.Kind {
	case Pointer:
		return s.otherMembers(t.Elem)
	case Map:
		return s.node(t.Elem)
	default:
		return nil
	}
}

func typed(name string) *node { return &node{Type: typeNames{name}} }

func (s *Schema) node(t *Type) *node {
	return s.value(t).orNull(t.nilable() && !t.Unseen.any(sawNull))
}

// value returns the schema of the values other than null.
func (s *Schema) value(t *Type) (n *node) {
	switch t.Kind {
	case Basic:
		return basicNode(t.Name)
	case Number:
		return typed("number")
	case Bytes:
		return &node{Type: typeNames{"string"}, ContentEncoding: "base64"}
	case Time:
		if t.Times.Counts() {
			return &node{Type: typeNames{"integer"}, Description: "A time, as " + t.Times.String()}
		}
		return &node{Type: typeNames{"string"}, Format: "date-time"}
	case Custom:
		n = s.value(t.standIn())
		n.Description = "Written by " + t.Name
	case Pointer:
		return s.value(t.Elem)
	case Slice:
		return &node{Type: typeNames{"array"}, Items: s.node(t.Elem)}
	case Array:
		return &node{Type: typeNames{"array"}, Items: s.node(t.Elem), MinItems: &t.Len, MaxItems: &t.Len}
	case Map:
		n = &node{Type: typeNames{"object"}, Values: s.node(t.Elem)}
		if t.Key.Kind == Basic && strings.Contains(t.Key.Name, "int") {
			n.Keys = &node{Pattern: "^-?[0-9]+$"}
		}
	case Object:
		if s.Root.Kind == Object && t.Name == s.Root.Name {
			return &node{Ref: "#"}
		}
		return &node{Ref: "#/$defs/" + t.Name}
	default:
		return mixedNode(t.Unseen)
	}
	return n
}

var integerRanges = map[string][2]int64{
	"int8": {math.MinInt8, math.MaxInt8}, "int16": {math.MinInt16, math.MaxInt16}, "int32": {math.MinInt32, math.MaxInt32},
	"uint8": {0, math.MaxUint8}, "uint16": {0, math.MaxUint16}, "uint32": {0, math.MaxUint32},
}

func basicNode(name string) *node {
	limits, narrow := integerRanges[name]
	switch {
	case name == "bool":
		return typed("boolean")
	case name == "string":
		return typed("string")
	case strings.HasPrefix(name, "float"):
		return typed("number")
	case narrow:
		return &node{Type: typeNames{"integer"}, Minimum: &limits[0], Maximum: &limits[1]}
	case strings.HasPrefix(name, "uint"):
		// Many validators would round a 64-bit maximum.
		return &node{Type: typeNames{"integer"}, Minimum: new(int64)}
	}
	return typed("integer")
}

// mixedNode lists the kinds that were seen. With none, or with all, it allows anything.
func mixedNode(unseen traits) *node {
	n := new(node)
	if !unseen.any(valueKinds) {
		return n
	}
	for i, name := range []string{"boolean", "number", "string", "array", "object"} {
		if !unseen.any(sawBool << i) {
			n.Type = append(n.Type, name)
		}
	}
	return n
}

func (n *node) orNull(nullable bool) *node {
	switch {
	case nullable && n.Ref != "":
		return &node{AnyOf: []*node{n, typed("null")}}
	case nullable && n.Type != nil:
		n.Type = append(n.Type, "null")
	}
	return n
}
