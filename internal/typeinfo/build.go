package typeinfo

import (
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
)

// recent finds a plan in two loads. A sync.Map alone costs a small message a fifth of its time.
var recent [dialects][recentSlots]atomic.Pointer[Type]

const recentSlots = 4096

// Of returns yard's plan for the dynamic type of v, which must not be nil.
func Of(v any) *Type { return Yard.Of(v) }

// For returns yard's plan for t.
func For(t reflect.Type) *Type { return Yard.For(t) }

// Of returns the plan for the dynamic type of v, which must not be nil.
func (d Dialect) Of(v any) *Type {
	id := mem.TypeID(v)
	slot := &recent[d%dialects][id>>4%recentSlots]
	if t := slot.Load(); t != nil && t.id == id {
		return t
	}
	t := d.For(reflect.TypeOf(v))
	// The first type keeps a place that two share, so that they do not keep evicting each other.
	slot.CompareAndSwap(nil, t)
	return t
}

type typeKey struct {
	t       reflect.Type
	times   TimeFormat
	dialect Dialect
}

var (
	finished  [dialects]sync.Map // Each maps a reflect.Type to its *Type.
	buildMu   sync.Mutex
	built     = map[typeKey]*Type{}
	planCount int
)

// For returns the plan for t.
func (d Dialect) For(t reflect.Type) *Type {
	if p, ok := finished[d].Load(t); ok {
		return p.(*Type)
	}
	buildMu.Lock()
	defer buildMu.Unlock()
	b := builder{dialect: d}
	p := b.build(t, NativeTime)
	// A recursive type's kind can change after a field has copied it.
	for _, t := range b.fresh {
		t.finish()
	}
	finished[d].Store(t, p)
	return p
}

type builder struct {
	dialect Dialect
	fresh   []*Type
}

var (
	timeType   = reflect.TypeFor[time.Time]()
	numberType = reflect.TypeFor[json.Number]()
	rawType    = reflect.TypeFor[json.RawMessage]()
)

// add returns a new plan for t, which has no Kind yet.
func (b *builder) add(t reflect.Type) *Type {
	p := &Type{
		Type:              mem.TypeOf(t),
		HasPointerMethods: holdsInPlace(t, encodesByPointer),
		HasUnmarshalers:   holdsInPlace(t, decodesItself),
		Unnamed:           t.Name() == "",
		Index:             planCount,
		Dialect:           b.dialect,
		id:                mem.TypeID(reflect.Zero(t).Interface()),
	}
	p.Plain = p
	p.ReadsBinary = t != timeType && allMethodsOf(reflect.PointerTo(t)).Has(UnmarshalBinary)
	p.EmbedsReference = embedsReference(t)
	if b.dialect.IsForeign() {
		p.HasPointerMethods = holdsInPlace(t, addsMethodsByPointer)
		p.hasValueIsZero = t.Implements(reflect.TypeFor[zeroer]())
	}
	planCount++
	b.fresh = append(b.fresh, p)
	return p
}

// build returns the plan for t, whose times travel in the given format. For a recursive type it may not be finished yet.
func (b *builder) build(t reflect.Type, times TimeFormat) *Type {
	key := typeKey{t, times, b.dialect}
	if p, ok := built[key]; ok {
		return p
	}
	p := b.add(t)
	built[key] = p
	if b.dialect.IsForeign() {
		b.buildForeign(p)
		return p
	}
	switch t.Kind() {
	case reflect.Pointer: // Its methods are found on its element.
	case reflect.Interface:
		p.Methods = methodsOf(t) & marshalers
		p.ValueMethods = p.Methods
	default:
		p.Methods, p.ValueMethods = methodsOf(reflect.PointerTo(t)), methodsOf(t)
	}
	switch problem := doubt(t); {
	case problem != "":
		b.fill(p, times) // The guard needs its parts, since another library may encode it.
		p.Kind, p.Problem, p.Methods, p.ValueMethods = Unsupported, problem, 0, 0
	case t == timeType:
		p.Kind, p.TimeFormat = Time, times
	case p.Methods != 0:
		b.fillCustom(p, times)
	default:
		b.fill(p, times)
	}
	return p
}

func (b *builder) fillCustom(p *Type, times TimeFormat) {
	const newer = MarshalJSONTo | UnmarshalJSONFrom
	p.Kind, p.Plain = Custom, b.add(p.Go)
	b.fill(p.Plain, times)
	switch {
	case p.Methods&^newer == 0:
		p.Older = p.Plain
	case p.Methods.HasAny(newer):
		p.Older = b.add(p.Go)
		p.Older.Kind, p.Older.Plain = Custom, p.Plain
		p.Older.Methods, p.Older.ValueMethods = p.Methods&^newer, p.ValueMethods&^newer
	default:
		if index, ok := promotedTime(p.Go); ok {
			p.MarshalsAsTime, p.TimeOffset = true, mem.OffsetOf(p.Go, index)
		}
	}
}

// fill sets a plan's kind and parts, as if the type had no methods.
func (b *builder) fill(p *Type, times TimeFormat) {
	t := p.Go
	switch kind := t.Kind(); {
	case t == numberType && !b.dialect.IsForeign():
		p.Kind = Number
	case kind >= reflect.Int && kind <= reflect.Int64:
		p.Kind, p.HasFullWidth = Int, b.dialect.hasFullWidth(t)
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		p.Kind, p.HasFullWidth = Uint, b.dialect.hasFullWidth(t)
	case kind == reflect.Struct:
		b.fillStruct(p)
	default:
		p.Kind = map[reflect.Kind]Kind{
			reflect.Bool: Bool, reflect.Float32: Float32, reflect.Float64: Float64, reflect.String: String, reflect.Slice: Slice,
			reflect.Array: Array, reflect.Map: Map, reflect.Pointer: Pointer, reflect.Interface: Interface,
		}[kind]
	}
	if p.Kind < Slice || p.Kind > Pointer {
		return
	}
	p.Elem = b.build(t.Elem(), times)
	switch {
	case p.Kind == Array:
		p.Len = t.Len()
	case p.Kind == Map:
		p.Key = b.build(t.Key(), NativeTime)
		p.Map = mem.MapOf(t)
	case p.Kind == Slice && p.Elem.IsByte():
		p.Kind = Bytes
	case p.Kind == Pointer && pointsOnlyAtPointers(t):
		p.Kind, p.Problem = Unsupported, "it points at itself and holds no value"
	}
}

// IsByte reports whether a run of this type is written as bytes.
func (t *Type) IsByte() bool {
	isWrittenAsNumber := t.Dialect.IsForeign() || !t.Methods.HasAny(JSONMarshalers)
	return t.Go.Kind() == reflect.Uint8 && isWrittenAsNumber
}

// holdsInPlace reports whether t, or a field or an element that lies inside it, has a property.
func holdsInPlace(t reflect.Type, has func(reflect.Type) bool) bool {
	if has(t) {
		return true
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if holdsInPlace(f.Type, has) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Array && holdsInPlace(t.Elem(), has)
}

// embedsReference reports whether t is a struct that embeds a pointer or an interface, at any depth.
func embedsReference(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		isReference := f.Type.Kind() == reflect.Pointer || f.Type.Kind() == reflect.Interface
		if f.Anonymous && (isReference || embedsReference(f.Type)) {
			return true
		}
	}
	return false
}

func encodesByPointer(t reflect.Type) bool {
	pointer, face := reflect.PointerTo(t), reflect.TypeFor[zeroer]()
	return methodsOf(pointer)&^methodsOf(t)&marshalers != 0 || pointer.Implements(face) && !t.Implements(face)
}

func decodesItself(t reflect.Type) bool {
	return t != timeType && allMethodsOf(reflect.PointerTo(t))&^marshalers != 0
}

func pointsOnlyAtPointers(t reflect.Type) bool {
	for seen := map[reflect.Type]bool{}; t.Kind() == reflect.Pointer; t = t.Elem() {
		if seen[t] {
			return true
		}
		seen[t] = true
	}
	return false
}

// finish works out what depends on other plans, once those are all built.
func (t *Type) finish() {
	if t.Kind == Map {
		t.KeyKind = keyKind(t.Key)
	}
	for i := range t.Fields {
		t.Fields[i].Index = i
		if t.Fields[i].IsRest {
			t.Rest = &t.Fields[i]
		}
	}
	if t.Dialect.IsForeign() {
		t.finishForeign()
	}
	if t.Kind == Struct {
		t.indexFields()
	}
}
