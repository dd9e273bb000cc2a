package pbengine

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/pbruntime"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// This file lays out the messages that protoc-gen-go, golang/protobuf and gogo generate. Their .proto file has
// already fixed their bytes, so each one either travels as that says or is refused. The engine cannot
// import those libraries, and goes by struct tags, hidden fields and methods. handover.go takes back
// the refusal of a message that protobuf-go can be asked to encode.

// adviceFor returns the hint for a refusal of t, which is a generated message or a struct that embeds one.
func adviceFor(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Struct && !isGenerated(t):
		return "give the embedded message a field name and a number, or " + pbruntime.Advice
	case t.Kind() != reflect.Interface && !hasProtoReflect(t):
		return "use the library that generated it, or wrap it with protoadapt.MessageV2Of and " + pbruntime.Advice
	}
	return pbruntime.Advice
}

const hasOwnMarshalers = "has JSON or text methods, whose output yard would write in place of its fields"

// A generated is a generated message inside a struct. It is the struct itself, or one that the struct embeds.
type generated struct {
	t     reflect.Type
	index []int // It leads there from the struct, and is empty for the struct itself.
	// These are the hidden fields for unknown fields and for extensions. Either may be nil.
	unknown, extensions *reflect.StructField
	// reflects says that it has protobuf-go's own ProtoReflect.
	reflects bool
}

// hasMessageMethods reports whether a Protobuf library would take a pointer to t as a message.
// The names are spelled out because the linker keeps every method of a program that looks one up by a variable.
func hasMessageMethods(t reflect.Type) bool {
	if t.Kind() != reflect.Interface {
		t = reflect.PointerTo(t)
	}
	_, isCurrent := t.MethodByName("ProtoReflect")
	_, isOld := t.MethodByName("ProtoMessage")
	return isCurrent || isOld
}

func hasProtoReflect(t reflect.Type) bool {
	_, ok := reflect.PointerTo(t).MethodByName("ProtoReflect")
	return ok
}

// isMessageState reports whether a field is the one with which protoc-gen-go starts every message.
func isMessageState(f reflect.StructField) bool {
	return f.Name == "state" && f.Type.Name() == "MessageState"
}

// isGenerated reports whether t is itself a generated message, or a stand-in for one such as dynamicpb's.
func isGenerated(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return hasMessageMethods(t)
	}
	var hasTags, hasOldFields, embedsMessage bool
	for f := range t.Fields() {
		if isMessageState(f) {
			return true
		}
		hasTags = hasTags || f.Tag.Get("protobuf") != "" || f.Tag.Get("protobuf_oneof") != ""
		hasOldFields = hasOldFields || strings.HasPrefix(f.Name, "XXX_")
		embedsMessage = embedsMessage || f.Anonymous && hasMessageMethods(pointee(f.Type))
	}
	switch {
	case !hasMessageMethods(t):
		return false
	case embedsMessage && !hasTags:
		return false // Its methods are only promoted.
	case hasOldFields || hasProtoReflect(t):
		return true
	}
	// Kubernetes' Time and Quantity are written by hand, and in a plain struct they stand for their JSON.
	return !typeinfo.For(t).Methods.HasAny(typeinfo.JSONMethods)
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// refuseGenerated refuses the generated message t. The reason follows its name in the error.
func (c *layout) refuseGenerated(t reflect.Type, reason string) {
	if c.err == nil {
		c.err = fault.New(pbwire.Format, fault.ErrType, fmt.Sprintf("the generated message %v %s", t, reason), adviceFor(t))
		c.namesField = true
	}
}

// checkOwnForm refuses a generated message that would travel as anything but its fields.
func (c *layout) checkOwnForm(t *typeinfo.Type) {
	switch {
	case t.Kind == typeinfo.Struct || t.Kind == typeinfo.Pointer:
	case t.Kind == typeinfo.Custom && isGenerated(t.Go):
		c.refuseGenerated(t.Go, hasOwnMarshalers)
	case t.Plain.Kind == typeinfo.Interface && hasMessageMethods(t.Go):
		c.refuseGenerated(t.Go, "is an interface, whose value yard would write as JSON")
	case isGenerated(t.Go):
		c.refuseGenerated(t.Go, "is not a struct that yard can read")
	case t.Kind == typeinfo.Custom:
		if held := generatedInJSON(t); held != nil {
			c.refuseGenerated(held, "lies in "+t.Go.String()+", which yard would write as JSON")
		}
	}
}

// findGenerated adds to m the generated messages whose fields count as its own. t is the struct that index leads to.
func (c *layout) findGenerated(m *message, t reflect.Type, index []int, visited map[reflect.Type]bool) {
	if isGenerated(t) {
		wasSound := c.err == nil
		m.generated = append(m.generated, c.inspect(m, t, index))
		if wasSound && c.err != nil {
			c.err.Hint = adviceFor(m.t.Go)
		}
		return
	}
	if t.Kind() != reflect.Struct || visited[t] {
		return
	}
	visited[t] = true
	for f := range t.Fields() {
		tag, inner := typeinfo.ParseJSONTag(f.Tag), slices.Concat(index, f.Index)
		mayBeEmbedded := !tag.Skip && tag.Name == "" && (f.Anonymous || tag.Embed && f.IsExported())
		if mayBeEmbedded && pointee(f.Type).Kind() == reflect.Struct && !hasFieldAt(m.t, inner) {
			c.findGenerated(m, pointee(f.Type), inner, visited)
		}
	}
}

func hasFieldAt(t *typeinfo.Type, index []int) bool {
	return slices.ContainsFunc(t.Fields, func(f typeinfo.Field) bool { return slices.Equal(f.Declared.Index, index) })
}

// inspect finds the hidden fields of a generated message, and refuses one that keeps data where m's plan does not look.
func (c *layout) inspect(m *message, t reflect.Type, index []int) *generated {
	g := &generated{t: t, index: index}
	for f := range t.Fields() {
		isTagged, isPlanned := f.Tag.Get("protobuf") != "", hasFieldAt(m.t, slices.Concat(index, f.Index))
		switch {
		case isMessageState(f):
			g.reflects = hasProtoReflect(t)
		case slices.Contains([]string{"sizeCache", "XXX_sizecache", "XXX_NoUnkeyedLiteral"}, f.Name) && !isPlanned:
		case slices.Contains([]string{"unknownFields", "XXX_unrecognized"}, f.Name) && f.Type == reflect.TypeFor[[]byte]():
			g.unknown = &f
		case slices.Contains([]string{"extensionFields", "XXX_InternalExtensions", "XXX_extensions"}, f.Name):
			g.extensions = &f
		case f.Tag.Get("protobuf_oneof") != "":
			c.refuseGenerated(t, fmt.Sprintf("has the oneof %s, which yard does not support", f.Tag.Get("protobuf_oneof")))
		case strings.HasPrefix(f.Name, "xxx_hidden_"):
			c.refuseGenerated(t, "uses the Opaque API, which hides its fields")
		case !f.IsExported():
			c.refuseGenerated(t, "keeps its data in unexported fields, such as "+f.Name)
		case isTagged && !isPlanned:
			c.refuseGenerated(t, fmt.Sprintf("has the field %s, which a json tag or embedding hides", f.Name))
		case !isTagged && !typeinfo.ParseJSONTag(f.Tag).Skip:
			c.refuseGenerated(t, fmt.Sprintf("has the field %s, which is not in its .proto file", f.Name))
		}
	}
	return g
}

// owner returns the generated message that declares one of m's fields, or nil.
func (m *message) owner(source *typeinfo.Field) *generated {
	index := source.Declared.Index
	for _, g := range m.generated {
		if slices.Equal(g.index, index[:len(index)-1]) {
			return g
		}
	}
	return nil
}

// A generatedTag is a struct tag such as protobuf:"varint,1,rep,packed,name=ids,proto3", cut at its commas.
type generatedTag []string

func tagOf(f *typeinfo.Field, key string) generatedTag {
	return strings.Split(f.Declared.Tag.Get(key)+",", ",")
}

func (t generatedTag) encoding() string { return t[0] }

// number returns 0 for a tag that has none.
func (t generatedTag) number() int {
	number, _ := strconv.Atoi(t[1])
	return number
}

// has reports whether the tag has an option, with or without a value.
func (t generatedTag) has(option string) bool {
	for _, part := range t[2:] {
		name, _, _ := strings.Cut(part, "=")
		if name == "def" {
			break // The rest is a default value, which may have commas.
		}
		if name == option {
			return true
		}
	}
	return false
}

// generatedMember returns the field for a member of the generated message g.
func (c *layout) generatedMember(m *message, g *generated, source *typeinfo.Field) field {
	tag := tagOf(source, "protobuf")
	refuse := func(what string) {
		c.refuseGenerated(g.t, fmt.Sprintf("has the field %s, %s", source.Declared.Name, what))
	}
	isTaken := slices.ContainsFunc(m.fields, func(f field) bool { return f.number == tag.number() })
	_, hasYardTag := source.Declared.Tag.Lookup("yard")
	switch {
	case tag.has("customtype") || tag.has("wktptr") || !pbwire.Usable(tag.number()):
		refuse("whose bytes only its own library knows")
	case hasYardTag && (source.Number != tag.number() || source.Required != 0 || source.Integers != typeinfo.Integers{}):
		refuse("whose yard tag disagrees with its .proto file")
	case isTaken && len(g.index) == 0:
		refuse("whose number another field has too")
	}

	f := c.member(m, source, tag.number())
	asJSON := f
	var problem string
	if f.shape == mapping {
		problem = followMap(&f, source)
	} else {
		problem = follow(&f, tag)
	}
	if problem != "" {
		refuse(problem)
	}

	isList := f.shape == slice
	f.packed = isList && f.wire != pbwire.Delimited
	f.writesUnpacked = f.packed && !tag.has("packed")
	if f.shape == single {
		hasPresence := g.hasPresence(tag)
		f.always = f.always || hasPresence
		f.nilIsAbsent = hasPresence && f.kind == kindBytes
	}
	if tag.has("req") {
		f.required = 1 << bits.OnesCount64(m.required)
		if f.required == 0 {
			refuse("and more than 64 required fields")
		}
		m.required |= f.required
	}
	if asJSON.kind == kindJSON && f.kind == kindInt {
		asJSON.required = f.required
		f.asJSON = &asJSON
	}
	c.hasProto2Text = c.hasProto2Text || !tag.has("proto3") && (f.kind == kindString || f.shape == mapping)
	f.finish()
	if source.Indirect {
		f.op = kindShaped
	}
	return f
}

// followMap is follow for a map's key and value.
func followMap(f *field, source *typeinfo.Field) (problem string) {
	if f.holder.Key.Kind == typeinfo.Custom {
		return "whose keys have marshalers of their own"
	}
	for i, key := range []string{"protobuf_key", "protobuf_val"} {
		part := &f.entry.fields[i]
		asJSON := *part
		if problem := follow(part, tagOf(source, key)); problem != "" {
			return problem
		}
		if asJSON.kind == kindJSON {
			part.asJSON = &asJSON
		}
		part.finish()
	}
	return ""
}

// follow makes a field's values travel as a generated tag says. If they cannot, it says what is in the way.
func follow(f *field, tag generatedTag) (problem string) {
	encoding := tag.encoding()
	if encoding == "varint" && f.t != nil && f.t.Plain.Kind == typeinfo.Int {
		// A proto2 enum has an UnmarshalJSON, and still travels as its number.
		f.t, f.kind, f.wire = f.t.Plain, kindInt, pbwire.Varint
	}
	if f.kind == kindInt || f.kind == kindUint {
		f.setEncoding(integerEncodings[encoding])
	}
	isPlainStruct := f.kind == kindMessage && !isGenerated(f.message.t.Go)
	switch {
	case encoding == "group":
		return "a group or a message with delimited encoding, which yard does not support"
	case f.generatedEncoding() != encoding || f.shape == array || isPlainStruct:
		return "whose Go type does not travel as its protobuf tag says"
	}
	return ""
}

var integerEncodings = map[string]typeinfo.IntegerEncoding{
	"zigzag32": typeinfo.Zigzag, "zigzag64": typeinfo.Zigzag, "fixed32": typeinfo.Fixed, "fixed64": typeinfo.Fixed,
}

// generatedEncoding returns the first word of the generated tag that agrees with the field, or "" if none does.
func (f *field) generatedEncoding() string {
	switch f.kind {
	case kindInt, kindUint, kindBool:
		return "varint"
	case kindFloat32, kindFloat64, kindFixed:
		return map[pbwire.WireType]string{pbwire.Fixed32: "fixed32", pbwire.Fixed64: "fixed64"}[f.wire]
	case kindZigzag:
		if f.t.Kind == typeinfo.Int {
			return fmt.Sprint("zigzag", 8*f.size)
		}
	case kindString, kindBytes, kindMessage, kindTimestamp, kindDuration:
		return "bytes"
	default:
	}
	return ""
}

// hasPresence reports whether a field that is not repeated tells a zero from no value.
func (g *generated) hasPresence(tag generatedTag) bool {
	if tag.has("proto3") {
		return tag.has("oneof")
	}
	if !g.reflects {
		return true
	}
	// The tag of a field in an edition is like proto2's, whatever its presence. Only its descriptor knows.
	descriptor := protoReflect(reflect.New(g.t)).MethodByName("Descriptor").Call(nil)[0]
	byNumber := descriptor.MethodByName("Fields").Call(nil)[0].MethodByName("ByNumber")
	number := reflect.ValueOf(tag.number()).Convert(byNumber.Type().In(0))
	described, ok := byNumber.Call([]reflect.Value{number})[0].Interface().(interface{ HasPresence() bool })
	return !ok || described.HasPresence()
}

// protoReflect returns the protoreflect.Message for a pointer to a message.
func protoReflect(pointer reflect.Value) reflect.Value {
	return pointer.MethodByName("ProtoReflect").Call(nil)[0]
}
