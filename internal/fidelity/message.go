package fidelity

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/protomsg"
)

// messages compares the structs of two Protobuf messages as proto.Equal does.
func (c *comparison) messages(want, got reflect.Value) {
	protomsg.Registered.Compare(protomsg.At(want), protomsg.At(got), messageVisitor{c})
}

// embeddedMessages compares the messages that two structs embed. Their fields stand among the struct's own, so they add no step.
func (c *comparison) embeddedMessages(fields []reflect.StructField, want, got reflect.Value) {
	messageIn := func(v reflect.Value, f reflect.StructField) reflect.Value {
		field, _ := v.FieldByIndexErr(f.Index) // It is invalid behind a nil pointer.
		return reflect.Indirect(field)
	}
	for _, f := range fields {
		w, g := messageIn(want, f), messageIn(got, f)
		if w.IsValid() && g.IsValid() {
			c.messages(w, g)
			continue
		}
		// A message that is embedded through a nil pointer has no fields set, like an empty one.
		if w.IsValid() {
			c.messages(w, reflect.Zero(w.Type()))
		}
		if g.IsValid() {
			c.messages(reflect.Zero(g.Type()), g)
		}
	}
}

// isWithin reports whether a field is one of some embedded fields, or is promoted from one.
func isWithin(f *reflect.StructField, embedded []reflect.StructField) bool {
	return slices.ContainsFunc(embedded, func(outer reflect.StructField) bool {
		return len(f.Index) >= len(outer.Index) && slices.Equal(f.Index[:len(outer.Index)], outer.Index)
	})
}

// A messageVisitor implements protomsg.Visitor.
type messageVisitor struct{ c *comparison }

func (v messageVisitor) Field(name string) { v.c.enter(member(name)) }
func (v messageVisitor) Element(index int) { v.c.enter(element(index)) }
func (v messageVisitor) Entry(key string)  { v.c.enter(entry(key)) }
func (v messageVisitor) Leave()            { v.c.leave() }

func (v messageVisitor) Scalars(want, got any) {
	v.c.dynamic(reflect.ValueOf(want), reflect.ValueOf(got))
}

func (v messageVisitor) Differ(isLoss bool, want, got string) {
	kind := Changed
	if isLoss {
		kind = Dropped
	}
	v.c.differ(kind, func() (string, string) { return want, got })
}
