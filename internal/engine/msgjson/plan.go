package msgjson

import (
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A plan is what the encoder and the decoder need to know of one Go type of message.
// Only its bundles and its spares change once it is built.
type plan struct {
	layout *msglayout.Layout
	// isReflected says that the type must be reached through protoreflect. The plan then has nothing but its layout.
	isReflected bool
	form        form
	fields      []field   // They are in the descriptor's order.
	steps       []step    // There is one for each oneof, and one for each other field.
	first       *field    // This is the field that an object most likely starts with. If there is none, it matches no name.
	names       nameTable // It has the index of each field, under its JSON name and its name in the .proto file.

	// needsBlocks says that some field leads to memory that holds pointers.
	needsBlocks bool
	bundles     msglayout.Bundles
	spares      sync.Pool // It has empty messages of the type, for borrowMessage.
}

// A step is the encoder's test of whether a field or a oneof is set. A message often has few of its many fields,
// so the tests lie side by side.
type step struct {
	offset uintptr
	mask   uint64
	field  *field // For a oneof this is its first member.
}

// A reach is how the encoder gets from a field's offset to its value.
type reach uint8

const (
	reachDirect reach = iota
	reachPointer
	reachOneof
	// reachChecked is for a field whose step cannot tell that it is empty, or that it is yet to be decoded.
	reachChecked
)

type field struct {
	name  expectedName // It is the JSON name.
	next  *field       // It is the field that most likely follows in an object.
	index int
	msglayout.Field
	kind    kind // For a list this is the kind of an element, and for a map that of a value.
	whole   kind // This is kindList, kindMap, or else the same as kind.
	keyKind kind
	reach   reach
	// isPlain says that the value lies at the field's offset, and that storing it is all that sets the field.
	isPlain bool
	// takesNull is what the function of that name returns.
	takesNull bool
	// oneofMark stands for the field's oneof in a set of marks.
	oneofMark int

	child   *plan
	enum    *enum
	members []member   // They are those of the oneof, and only its first field has them.
	keys    [2]literal // The first has the JSON name, and the second the name in the .proto file.
	// unset is what EmitUnpopulated writes, with its comma. It is empty for a field that it leaves out.
	unset string
	// value describes one value. It differs from Descriptor only for a map.
	value protoreflect.FieldDescriptor
}

type member struct {
	wrapper mem.Ref
	field   *field
}

// A literal is text that the encoder writes often. A short one is copied by a fixed number of stores.
type literal struct {
	text   string
	padded [32]byte
}

// newLiteral returns a name in quotes, followed by one more byte.
func newLiteral(name string, after byte) literal {
	l := literal{text: string(append(jsonwire.AppendQuoted(nil, []byte(name)), after))}
	copy(l.padded[:], l.text)
	return l
}

// An enum has the names of an enum's values.
type enum struct {
	isNull  bool
	numbers nameTable
	// The names have their commas. Those of the usual, small numbers are in dense, where a gap has no text.
	dense  []literal
	sparse map[int32]*literal
}

// planOf returns the plan for m and the place of its struct, or nil if m must be reached through protoreflect.
func planOf(m proto.Message) (*plan, mem.Ref) {
	layout, place := msglayout.Of(m)
	if layout == nil || !place.Exists() {
		return nil, place
	}
	if p := planFor(layout); !p.isReflected {
		return p, place
	}
	return nil, place
}

func planFor(layout *msglayout.Layout) *plan {
	if p, ok := layout.JSONPlan.Load().(*plan); ok {
		return p
	}
	return buildPlans(layout)
}

// reflection returns the message at a place, which need not exist.
func (p *plan) reflection(m mem.Ref) protoreflect.Message { return p.layout.Message(m).ProtoReflect() }

// building guards enums, and makes each layout have one plan.
var (
	building sync.Mutex
	enums    = map[protoreflect.EnumDescriptor]*enum{}
)

// buildPlans returns the plan for a layout, after building it and all that it leads to.
func buildPlans(layout *msglayout.Layout) *plan {
	building.Lock()
	defer building.Unlock()
	b := builder{}
	p := b.plan(layout)
	for layout, p := range b {
		layout.JSONPlan.Store(p)
	}
	return p
}

// A builder has the plans that are not yet published, so that types may refer to each other.
type builder map[*msglayout.Layout]*plan

func (b builder) plan(layout *msglayout.Layout) *plan {
	if p, ok := layout.JSONPlan.Load().(*plan); ok {
		return p
	}
	if p := b[layout]; p != nil {
		return p
	}
	p := &plan{layout: layout, isReflected: !canPlan(layout)}
	b[layout] = p
	if p.isReflected {
		return p
	}
	p.form = formOf(layout.Descriptor)
	p.fields = make([]field, len(layout.Fields))
	p.names = namesOf(layout.Descriptor)
	p.first = &field{name: neverExpected}
	if len(p.fields) > 0 {
		p.first = &p.fields[0]
	}
	for i, from := range layout.Fields {
		f := &p.fields[i]
		f.index, f.next, f.name = i, &p.fields[(i+1)%len(p.fields)], p.names.expect(from.Descriptor.JSONName(), int32(i))
		b.describe(f, from)
		p.addStep(f)
		p.needsBlocks = p.needsBlocks || f.kind == kindMessage || f.kind > kindEnum && (!f.isPlain || f.Shape == msglayout.List)
	}
	return p
}

func canPlan(layout *msglayout.Layout) bool {
	if !layout.Recognized {
		return false
	}
	for _, f := range layout.Fields {
		if !utf8.ValidString(f.Descriptor.JSONName()) {
			return false
		}
	}
	// The code for a well-known type counts on its having the usual fields.
	isUsual := strings.HasPrefix(layout.Struct.Go.PkgPath(), "google.golang.org/protobuf/types/known/")
	return isUsual || formOf(layout.Descriptor) == formObject
}

func (b builder) describe(f *field, from *msglayout.Field) {
	fd := from.Descriptor
	f.Field, f.value, f.takesNull, f.unset = *from, fd, takesNull(fd), unsetText(fd)
	f.keys = [2]literal{newLiteral(fd.JSONName(), ':'), newLiteral(fd.TextName(), ':')}
	if fd.IsMap() {
		f.value, f.keyKind = fd.MapValue(), kindOf(fd.MapKey())
	}
	f.kind, f.isPlain = kindOf(f.value), !f.HasBit && !f.Indirect && f.Oneof == nil
	f.whole = [...]kind{msglayout.Single: f.kind, msglayout.List: kindList, msglayout.Map: kindMap}[f.Shape]
	if f.kind == kindMessage {
		f.child = b.plan(f.Child)
	}
	if f.kind == kindEnum {
		f.enum = enumOf(f.value.Enum())
	}
	switch {
	case f.Oneof != nil:
		f.reach, f.oneofMark = reachOneof, oneofMark(f.Oneof.Descriptor)
	case f.Lazy, f.Shape == msglayout.Map, f.Shape == msglayout.List && f.Indirect:
		f.reach = reachChecked
	case f.Indirect:
		f.reach = reachPointer
	}
}

// unsetText returns the JSON and the comma for a field that is not set. For a value that depends on
// the options, it returns unsetEnum.
func unsetText(fd protoreflect.FieldDescriptor) string {
	switch {
	case fd.ContainingOneof() != nil:
		return ""
	case fd.IsList():
		return "[],"
	case fd.IsMap():
		return "{},"
	case fd.HasPresence():
		return unsetNull
	}
	switch kindOf(fd) {
	case kindBool:
		return "false,"
	case kindInt64, kindUint64:
		return `"0",`
	case kindString, kindBytes:
		return `"",`
	case kindEnum:
		return unsetEnum
	default:
		return "0,"
	}
}

const (
	unsetNull = "null,"
	unsetEnum = "the enum's zero"
)

// namesOf returns the table in which the decoder finds a field quickly. For any other name it asks the descriptor.
func namesOf(md protoreflect.MessageDescriptor) nameTable {
	indexes := map[string]int32{}
	for i := range md.Fields().Len() {
		fd := md.Fields().Get(i)
		for _, name := range []string{fd.JSONName(), fd.TextName()} {
			if name != "" && name != typeKey && !isExtensionName(name) {
				indexes[name] = int32(fieldNamed(md, name).Index())
			}
		}
	}
	return newNameTable(indexes)
}

// addStep adds a field to the encoder's steps. The members of a oneof are always declared together, and share one.
func (p *plan) addStep(f *field) {
	first := f
	if f.Oneof != nil {
		first = &p.fields[f.Oneof.Members[0].Descriptor.Index()]
		first.members = append(first.members, member{f.Wrapper, f})
	}
	if f == first {
		p.steps = append(p.steps, step{f.TestOffset, f.TestMask, f})
	}
}

func enumOf(ed protoreflect.EnumDescriptor) *enum {
	if known := enums[ed]; known != nil {
		return known
	}
	values := ed.Values()
	e := &enum{isNull: ed.FullName() == nullValueName, sparse: map[int32]*literal{}}
	numbers := map[string]int32{}
	for i := range values.Len() {
		name, number := string(values.Get(i).Name()), values.Get(i).Number()
		numbers[name] = int32(number)
		// Of the names for one number, this gives the first.
		written := newLiteral(string(values.ByNumber(number).Name()), ',')
		if number < 0 || int(number) > 4*values.Len() {
			e.sparse[int32(number)] = &written
			continue
		}
		e.dense = append(e.dense, make([]literal, max(int(number)+1-len(e.dense), 0))...)
		e.dense[number] = written
	}
	e.numbers = newNameTable(numbers)
	enums[ed] = e
	return e
}

// name returns the name of a number, or nil if it has none.
func (e *enum) name(number int32) *literal {
	if uint(number) < uint(len(e.dense)) && e.dense[number].text != "" {
		return &e.dense[number]
	}
	return e.sparse[number]
}
