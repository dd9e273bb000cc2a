package harness

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/typeinfo"
)

const conversionName = "conversion"

const conversionHead = `import (
	"encoding/json"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	%q
	pb %q
)

var _, _, _, _ = json.Valid, time.Now, durationpb.New, timestamppb.New

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func text(data []byte, err error) string {
	check(err)
	return string(data)
}

var ` + conversionName + ` = yardbridge.Conversion[%[3]s, pb.%[4]s]{
	To:   func(v *%[3]s) *pb.%[4]s { return to%[5]s((*%[6]s)(v)) },
	From: func(m *pb.%[4]s, v *%[3]s) { from%[5]s(m, (*%[6]s)(v)) },
}
`

// A converter writes what a user would, to get between a plain struct and the generated
// messages: for each message, a function each way with a statement for each field.
type converter struct {
	*mirror
	functions map[[2]string]string // functions holds the ends of their names, by message and Go type.
	code      strings.Builder
}

func conversion(m *mirror, root *protogen.Message, messages string) string {
	c := converter{mirror: m, functions: map[[2]string]string{}}
	head := fmt.Sprintf(conversionHead, bridgePackage, messages, m.Name, root.GoIdent.GoName, c.pair(root, m.Root), c.goType(m.Root))
	return head + c.code.String()
}

func (c *converter) goType(t *schema.Type) string { return t.Go(c.style(), map[string]bool{}) }

func holdsOnly(m *protogen.Message, name protoreflect.Name) bool {
	return len(m.Fields) == 1 && m.Fields[0].Desc.Name() == name
}

// pair writes the two functions for a message, and returns the end of their names.
func (c *converter) pair(m *protogen.Message, t *schema.Type) string {
	key := [2]string{m.GoIdent.GoName, c.goType(t)}
	if name, ok := c.functions[key]; ok {
		return name
	}
	name := fmt.Sprint(m.GoIdent.GoName, "_", len(c.functions))
	c.functions[key] = name
	var body both
	if holdsOnly(m, pbengine.WrappedField) {
		body = c.field(m.Fields[0], t, "(*v)")
	} else {
		for _, member := range c.Struct(t.Name).Fields {
			index := m.Desc.Fields().ByNumber(protoreflect.FieldNumber(member.Number)).Index()
			more := c.field(m.Fields[index], member.Type, "v."+member.Name)
			body = both{body.to + more.to + "\n", body.from + more.from + "\n"}
		}
	}
	fmt.Fprintf(&c.code, "\nfunc to%s(v *%s) *pb.%s {\nif v == nil {\nreturn nil\n}\nm := new(pb.%[3]s)\n%s\nreturn m\n}\n", name, key[1], key[0], body.to)
	fmt.Fprintf(&c.code, "\nfunc from%s(m *pb.%s, v *%s) {\nif m == nil {\nreturn\n}\n%s\n}\n", name, key[0], key[1], body.from)
	return name
}

// both is code for each direction: to the message, and from it.
type both struct{ to, from string }

// field returns the statements for a field of m, whose plain value is v.
func (c *converter) field(f *protogen.Field, t *schema.Type, v string) both {
	own, sprintf := "m."+f.GoName, fmt.Sprintf
	switch {
	case t.Kind == schema.Pointer:
		inner := c.single(f, t.Elem, own, "(*"+v+")")
		if f.Desc.IsList() { // This is an array behind an embedded pointer.
			inner = c.field(f, t.Elem, "(*"+v+")")
		}
		return both{sprintf("if %s != nil {\n%s\n}", v, inner.to), sprintf("if %s != nil {\n%s = new(%s)\n%s\n}", own, v, c.goType(t.Elem), inner.from)}
	case f.Desc.IsMap():
		keyField, valueField := f.Message.Fields[0], f.Message.Fields[1]
		key, value := c.value(keyField, t.Key, "k", "key"), c.value(valueField, t.Elem, "e", "value")
		return both{
			sprintf("if len(%s) > 0 {\n%s = make(map[%s]%s, len(%[1]s))\nfor key, value := range %[1]s {\n%[2]s[%[5]s] = %[6]s\n}\n}", v, own, wireType(keyField), wireType(valueField), key.to, value.to),
			sprintf("if len(%s) > 0 {\n%s = make(%s, len(%[1]s))\nfor k, e := range %[1]s {\nvar key %[4]s\nvar value %[5]s\n%[6]s\n%[7]s\n%[2]s[key] = value\n}\n}",
				own, v, c.goType(t), c.goType(t.Key), c.goType(t.Elem), key.from, value.from),
		}
	case f.Desc.IsList():
		element, room := c.value(f, t.Elem, "e", v+"[i]"), ""
		if t.Kind == schema.Slice {
			room = sprintf("%s = make(%s, len(%s))", v, c.goType(t), own)
		}
		return both{
			sprintf("if len(%s) > 0 {\n%s = make([]%s, len(%[1]s))\nfor i := range %[1]s {\n%[2]s[i] = %[4]s\n}\n}", v, own, wireType(f), element.to),
			sprintf("if len(%s) > 0 {\n%s\nfor i, e := range %[1]s {\n%[3]s\n}\n}", own, room, element.from),
		}
	}
	return c.single(f, t, own, v)
}

func (c *converter) single(f *protogen.Field, t *schema.Type, own, v string) both {
	if f.Desc.IsList() {
		return both{}
	}
	code := c.value(f, t, "m.Get"+f.GoName+"()", v)
	switch {
	case !f.Desc.HasOptionalKeyword():
	case f.Desc.Kind() != protoreflect.BytesKind:
		code.to = "new(" + code.to + ")"
	case t.Kind == schema.Bytes: // A nil slice would count as absent.
		code.to = "append([]byte{}, " + code.to + "...)"
	}
	return both{own + " = " + code.to, code.from}
}

func wireType(f *protogen.Field) string {
	switch kind := f.Desc.Kind(); {
	case f.Message != nil && f.Message.Desc.ParentFile().Package() == "google.protobuf":
		return "*" + strings.ToLower(f.Message.GoIdent.GoName) + "pb." + f.Message.GoIdent.GoName
	case f.Message != nil:
		return "*pb." + f.Message.GoIdent.GoName
	case kind == protoreflect.BytesKind:
		return "[]byte"
	case kind == protoreflect.FloatKind:
		return "float32"
	case kind == protoreflect.DoubleKind:
		return "float64"
	default:
		return strings.NewReplacer("sint", "int", "sfixed", "int", "fixed", "uint").Replace(kind.String())
	}
}

// value returns an expression that converts v, and a statement that sets v from own.
func (c *converter) value(f *protogen.Field, t *schema.Type, own, v string) both {
	sprintf := fmt.Sprintf
	switch wire := wireType(f); {
	case wire == "*timestamppb.Timestamp":
		return both{sprintf("timestamppb.New(%s)", v), sprintf("if %s != nil {\n%s = %[1]s.AsTime()\n}", own, v)}
	case wire == "*durationpb.Duration":
		return both{sprintf("durationpb.New(%s)", v), sprintf("%s = %s.AsDuration()", v, own)}
	case f.Message != nil && holdsOnly(f.Message, pbengine.JSONTextField):
		return jsonValue(wire[1:], t, own, v)
	case f.Message != nil && t.Kind == schema.Pointer && !holdsOnly(f.Message, pbengine.WrappedField):
		name := c.pair(f.Message, t.Elem)
		return both{sprintf("to%s(%s)", name, v), sprintf("%s = new(%s)\nfrom%s(%s, %[1]s)", v, c.goType(t.Elem), name, own)}
	case f.Message != nil:
		name := c.pair(f.Message, t)
		return both{sprintf("to%s(&%s)", name, v), sprintf("from%s(%s, &%s)", name, own, v)}
	case t.Kind == schema.Time && t.Times == typeinfo.Unix:
		return both{v + ".Unix()", sprintf("%s = time.Unix(%s, 0).UTC()", v, own)}
	case t.Kind == schema.Time && t.Times == typeinfo.UnixMilli:
		return both{v + ".UnixMilli()", sprintf("%s = time.UnixMilli(%s).UTC()", v, own)}
	case t.Kind == schema.Time || t.Kind == schema.Custom:
		return both{sprintf("text(%s.MarshalText())", v), sprintf("check(%s.UnmarshalText([]byte(%s)))", v, own)}
	case t.Kind == schema.Array:
		return both{v + "[:]", sprintf("copy(%s[:], %s)", v, own)}
	default:
		return both{sprintf("%s(%s)", wire, v), sprintf("%s = %s(%s)", v, c.goType(t), own)}
	}
}

func jsonValue(message string, t *schema.Type, own, v string) both {
	code := both{"text(json.Marshal(&" + v + "))", "check(json.Unmarshal([]byte(s), &" + v + "))"}
	switch {
	case t.Kind == schema.Raw:
		code = both{"string(" + v + ")", v + " = json.RawMessage(s)"}
	case t.Kind == schema.Number:
		code = both{"string(" + v + ")", v + " = json.Number(s)"}
	case t.Methods.Has(typeinfo.MarshalJSON|typeinfo.UnmarshalJSON) && !t.Methods.HasAny(typeinfo.V2Methods):
		code = both{"text(" + v + ".MarshalJSON())", "check(" + v + ".UnmarshalJSON([]byte(s)))"}
	}
	code.to = fmt.Sprintf("&%s{JsonText: %s}", message, code.to)
	if t.Kind == schema.Any || t.Kind == schema.Raw {
		code.to = fmt.Sprintf("func() *%s {\nif %s == nil {\nreturn nil\n}\nreturn %s\n}()", message, v, code.to)
	}
	return both{code.to, fmt.Sprintf("if s := %s.GetJsonText(); s != \"\" {\n%s\n}", own, code.from)}
}
