package pbruntime

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// An outline is as much of a message's descriptor as a scanner needs.
type outline struct {
	descriptor   reflect.Value // It is a protoreflect.MessageDescriptor.
	name         string
	fields       map[int]*outlineField
	isExtendable bool

	// These are set only in the result of outlineOf, and cover all the messages that it can hold.
	isRecursive   bool // It says that a message may hold one of its own type, as any that can be extended may.
	hasLazyFields bool
	mayLackFields bool // It says that a field is required, or that an extension could have one that is.
}

type outlineField struct {
	name    string
	wire    pbwire.WireType
	isFloat bool
	isList  bool
	isMap   bool
	message *outline // It is set for a message, a group and a map's entry.
}

var (
	outlines     sync.Map // It maps a descriptor to its *outline.
	outlineCount atomic.Int32
)

// mostOutlines bounds the cache, since a program may make descriptors without end.
const mostOutlines = 1024

func outlineOf(descriptor reflect.Value) *outline {
	canBeKey := descriptor.Comparable()
	if canBeKey {
		if found, ok := outlines.Load(descriptor.Interface()); ok {
			return found.(*outline)
		}
	}
	b := outliner{root: new(outline), started: map[string]*outline{}, open: map[*outline]bool{}}
	b.fill(b.root, descriptor)
	if outlineCount.Add(1)%mostOutlines == 0 {
		outlines.Clear()
	}
	if canBeKey {
		outlines.Store(descriptor.Interface(), b.root)
	}
	return b.root
}

// An outliner makes the outlines of one message and of all that it can hold.
type outliner struct {
	root    *outline
	started map[string]*outline
	open    map[*outline]bool // It has those that are not finished.
}

func fullName(descriptor reflect.Value) string {
	return call(descriptor.MethodByName("FullName")).String()
}

func lengthOf(list reflect.Value) int { return int(call(list.MethodByName("Len")).Int()) }

func (b *outliner) message(descriptor reflect.Value) *outline {
	o, isStarted := b.started[fullName(descriptor)]
	if !isStarted {
		o = new(outline)
		b.fill(o, descriptor)
	}
	b.root.isRecursive = b.root.isRecursive || b.open[o]
	return o
}

func (b *outliner) fill(o *outline, descriptor reflect.Value) {
	o.descriptor, o.name, o.fields = descriptor, fullName(descriptor), map[int]*outlineField{}
	o.isExtendable = lengthOf(call(descriptor.MethodByName("ExtensionRanges"))) > 0
	hasRequired := lengthOf(call(descriptor.MethodByName("RequiredNumbers"))) > 0
	b.root.mayLackFields = b.root.mayLackFields || hasRequired || o.isExtendable
	b.root.isRecursive = b.root.isRecursive || o.isExtendable

	b.started[o.name], b.open[o] = o, true
	fields := call(descriptor.MethodByName("Fields"))
	for i := range lengthOf(fields) {
		field := call(fields.MethodByName("Get"), reflect.ValueOf(i))
		number := int(call(field.MethodByName("Number")).Int())
		o.fields[number] = b.field(field)
	}
	delete(b.open, o)
}

// wireTypes has each kind that is not a varint, under its name in a .proto file.
var wireTypes = map[string]pbwire.WireType{
	"double": pbwire.Fixed64, "fixed64": pbwire.Fixed64, "sfixed64": pbwire.Fixed64,
	"float": pbwire.Fixed32, "fixed32": pbwire.Fixed32, "sfixed32": pbwire.Fixed32,
	"string": pbwire.Delimited, "bytes": pbwire.Delimited, "message": pbwire.Delimited, "group": pbwire.StartGroup,
}

func (b *outliner) field(descriptor reflect.Value) *outlineField {
	kind := fmt.Sprint(call(descriptor.MethodByName("Kind")))
	f := &outlineField{
		name:    call(descriptor.MethodByName("Name")).String(),
		wire:    wireTypes[kind],
		isFloat: kind == "float" || kind == "double",
		isList:  call(descriptor.MethodByName("IsList")).Bool(),
		isMap:   call(descriptor.MethodByName("IsMap")).Bool(),
	}
	if lazy, ok := descriptor.Interface().(interface{ IsLazy() bool }); ok && lazy.IsLazy() {
		b.root.hasLazyFields = true
	}
	if held := call(descriptor.MethodByName("Message")); !held.IsNil() {
		f.message = b.message(held)
	}
	return f
}

// accepts reports whether the field may come with a wire type. A list of numbers may come packed or not.
func (f *outlineField) accepts(wire pbwire.WireType) bool {
	return wire == f.wire || f.isList && f.message == nil && wire == pbwire.Delimited
}
