package writetags

import (
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// A message is a struct with the fields that the codecs see. It is what a plan is, but
// from the compiler's types, which know where each field is declared.
type message struct {
	name     string
	fields   []field
	reserved []int
	// tagged has every number in its tags. That of a field which is now hidden may be in old data.
	tagged  []int
	problem error // problem is what is wrong with the tag of culprit.
	culprit field
}

type field struct {
	*types.Var            // This is the field as declared, before any type arguments.
	holds      types.Type // holds is its type once they are applied.
	title      string
	number     int

	key   string
	depth int
	named bool // named reports whether its json tag names it.
}

// messages gathers the structs that travel field by field, outermost first.
type messages struct {
	list []*message
	seen typeutil.Map
}

func (all *messages) visit(t types.Type, name string) {
	if all.seen.Set(t, true) != nil || marshalsItself(t) {
		return
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		name = named.Obj().Name()
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		if isGeneratedMessage(t) {
			return // Its .proto file has the numbers, also those of a oneof, which its tags lack.
		}
		m := &message{name: name}
		m.collect(t, name, nil)
		m.fields, all.list = visible(m.fields), append(all.list, m)
		for _, f := range m.fields {
			all.visit(f.holds, f.title)
		}
	case *types.Chan:
	case interface{ Elem() types.Type }:
		all.visit(t.Elem(), name)
	}
}

// isGeneratedMessage reports whether a struct starts with the field that protoc-gen-go gives every message.
func isGeneratedMessage(s *types.Struct) bool {
	return s.NumFields() > 0 && s.Field(0).Name() == "state" && strings.HasSuffix(s.Field(0).Type().String(), ".MessageState")
}

func marshalsItself(t types.Type) bool {
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		signature := method.Type().(*types.Signature)
		switch shape := [2]int{signature.Params().Len(), signature.Results().Len()}; method.Obj().Name() {
		case "MarshalJSON", "MarshalText":
			if shape == [2]int{0, 2} {
				return true
			}
		case "UnmarshalJSON", "UnmarshalText":
			if shape == [2]int{1, 1} {
				return true
			}
		case "MarshalJSONTo", "UnmarshalJSONFrom":
			// Another library has methods of these names, which encoding/json does not call.
			if shape == [2]int{1, 1} && strings.HasPrefix(signature.Params().At(0).Type().String(), "*encoding/json/jsontext.") {
				return true
			}
		}
	}
	return false
}

// collect adds the fields of s, which is embedded in each of outer.
func (m *message) collect(s *types.Struct, owner string, outer []*types.Struct) {
	for i := range s.NumFields() {
		v, tags := s.Field(i), reflect.StructTag(s.Tag(i))
		tag := typeinfo.ParseJSONTag(tags)
		f := field{Var: v.Origin(), holds: v.Type(), title: owner + "." + v.Name(), key: tag.Name, depth: len(outer), named: tag.Name != ""}
		if !f.named {
			f.key = v.Name()
		}
		var err error
		reserves := typeinfo.Reserves(v.Name(), tags)
		if reserves {
			var reserved []int
			reserved, err = typeinfo.ParseReserved(v.Name(), tags)
			m.reserved = append(m.reserved, reserved...)
		} else {
			f.number, err = numberIn(tags)
			m.tagged = append(m.tagged, f.number)
		}
		switch inner := embeddedStruct(v, tags, f.number); {
		case reserves:
		case tag.Skip || !v.Exported() && inner == nil:
			continue
		case inner == nil || f.named:
			m.fields = append(m.fields, f)
		case inner != s && !slices.Contains(outer, inner):
			m.collect(inner, v.Name(), append(slices.Clip(outer), s))
		}
		if err != nil && m.problem == nil {
			m.problem, m.culprit = err, f
		}
	}
}

// embeddedStruct returns the struct whose fields count as those of v's owner, or nil. The embed option
// is read whichever release has built yard, since it is the release that builds the type that matters.
// A field that has both the option and a number stays whole in Protobuf.
func embeddedStruct(v *types.Var, tags reflect.StructTag, number int) *types.Struct {
	t := types.Unalias(v.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	options := strings.Split(tags.Get("json"), ",")[1:]
	hasOption := v.Exported() && number == 0 && slices.Contains(options, "embed")
	if s, ok := t.Underlying().(*types.Struct); ok && (v.Embedded() || hasOption) {
		return s
	}
	return nil
}

// numberIn returns the number in a yard tag, or else in a generated field's protobuf tag.
func numberIn(tags reflect.StructTag) (int, error) {
	if text, ok := tags.Lookup("yard"); ok {
		tag, err := typeinfo.ParseYardTag(text)
		return tag.Number, err
	}
	parts := strings.Split(tags.Get("protobuf")+",", ",")
	number, _ := strconv.Atoi(parts[1])
	return number, nil
}

// visible applies encoding/json's rule to fields of one name: the shallowest wins, then
// the one with a tag, and a tie hides them all.
func visible(candidates []field) []field {
	var winners []field
next:
	for i, f := range candidates {
		for j, rival := range candidates {
			winsOrTies := rival.depth < f.depth || rival.depth == f.depth && (rival.named || !f.named)
			if i != j && rival.key == f.key && winsOrTies {
				continue next
			}
		}
		winners = append(winners, f)
	}
	return winners
}
