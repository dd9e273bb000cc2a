package typeinfo

import (
	"errors"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
)

// This file has what the two foreign dialects share. Their rules are in fxamacker.go and vmihailenco.go.

// A Builtin is a type that a foreign library knows by name. Its plan's Kind is Custom.
type Builtin uint8

// These are the builtins.
const (
	BigInt    Builtin = iota + 1 // It is big.Int, which CBOR has as an integer or a bignum.
	CBORTag                      // It is a struct of a tag's Number and its Content.
	RawItem                      // It is a byte slice that holds one encoded value.
	ErrorText                    // It is the error interface, which travels as its text.
)

// buildForeign is build for a foreign dialect.
func (b *builder) buildForeign(p *Type) {
	if p.Go == timeType {
		p.Kind = Time
		return
	}
	var problem string
	switch {
	case p.Go.Kind() == reflect.Pointer: // Its methods are found on its element.
	case b.dialect == Fxamacker:
		p.chooseFxamackerMethods()
	default:
		problem = p.chooseVmihailencoMethods()
	}
	if p.Methods == 0 && p.Builtin == 0 && problem == "" {
		b.fill(p, NativeTime)
		return
	}
	p.Kind, p.Plain = Custom, b.add(p.Go)
	b.fill(p.Plain, NativeTime)
	if problem != "" {
		p.Kind, p.Problem = Unsupported, problem
	}
}

// isFrom reports whether t is declared in one of some packages, under one of some names.
func isFrom(t reflect.Type, packages []string, names ...string) bool {
	return slices.Contains(packages, t.PkgPath()) && slices.Contains(names, t.Name())
}

// addsMethodsByPointer is encodesByPointer for a foreign dialect. It may say yes without need, which costs only a copy.
func addsMethodsByPointer(t reflect.Type) bool {
	return t != timeType && reflect.PointerTo(t).NumMethod() > t.NumMethod()
}

// A foreignField is a field with what a foreign library's tag says of it.
type foreignField struct {
	reflect.StructField // Its Index starts from the outer struct.

	name                string
	isIntKey            bool
	omitEmpty, omitZero bool
}

// newForeignField returns the plan for one of p's fields. Its omission is settled later, by finishForeign.
func (b *builder) newForeignField(p *Type, c foreignField) Field {
	f := Field{
		Name:      c.name,
		Type:      b.build(c.Type, NativeTime),
		Declared:  &c.StructField,
		ExactCase: b.dialect.IsVmihailenco(),
		IsIntKey:  c.isIntKey,
	}
	if !c.IsExported() {
		f.Type = f.Type.Plain // Reflection cannot call its methods.
	}
	if !p.IsTuple {
		f.taggedOmitEmpty, f.omitZero = c.omitEmpty, c.omitZero
	}
	f.locate(p.Go, c.Index)
	return f
}

// addForeignField adds a field that the library writes.
func (b *builder) addForeignField(p *Type, c foreignField) {
	if !c.IsExported() && c.Type.Kind() != reflect.Struct {
		p.refuse(c.StructField, errors.New("it is embedded and not exported, so it cannot be set; export its type, or leave it out with a tag"))
	}
	p.Fields = append(p.Fields, b.newForeignField(p, c))
}

// An emptiness says how to tell whether omitempty leaves out a value of some type.
type emptiness uint8

const (
	neverEmpty   emptiness = iota
	emptyAsJSON            // The test is encoding/json's, which the assembly kernel can make.
	emptyIfAsked           // The test is the dialect's own function.
)

// finishForeign settles when each field is left out. That depends on the plans of the fields' types.
func (t *Type) finishForeign() {
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.omitZero {
			f.isZero = zeroTest(f.Type)
		}
		if f.omitZero && f.Type.Plain.IsTuple && !f.Type.Methods.Has(MarshalCBOR) {
			// To fxamacker/cbor a tuple is zero only if it has no fields.
			f.omitZero = len(f.Type.Plain.Fields) == 0
			f.isZero = func(mem.Ref) bool { return true }
		}
		if !f.taggedOmitEmpty {
			continue
		}
		how, isEmpty := f.Type.emptinessToVmihailenco(), f.Type.isEmptyToVmihailenco
		if t.Dialect == Fxamacker {
			how, isEmpty = f.Type.emptinessToFxamacker(), f.Type.isEmptyToFxamacker
		}
		f.omitEmpty = how == emptyAsJSON
		if how == emptyIfAsked {
			f.isEmpty = isEmpty
		}
	}
}

// in returns the field's place in the struct at r. It returns false if an embedded pointer on the way is nil.
func (f *Field) in(r mem.Ref) (mem.Ref, bool) {
	for i := range f.Via {
		r = r.Field(f.Via[i].Offset)
		if r.IsNil() {
			return r, false
		}
		r = r.Deref()
	}
	return r.Field(f.Offset), true
}

// hasOnlyEmptyFields reports whether omitempty, or a nil embedded pointer, leaves out every field of the struct at r.
func (t *Type) hasOnlyEmptyFields(r mem.Ref) bool {
	for i := range t.Fields {
		f := &t.Fields[i]
		place, isPresent := f.in(r)
		if isPresent && !f.isLeftOutAsEmpty(place) {
			return false
		}
	}
	return true
}
