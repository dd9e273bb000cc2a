package guard

import (
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Walker finds values that are cyclic, or nest too deeply, along the ways that one codec goes.
type Walker struct {
	Name  string // The codec's name, for errors.
	Limit int
	// Tags are the keys of the struct tags that a codec of its format may prefer to json.
	Tags []string
	// ReadsMessages is whether the codec finds a Protobuf message's fields as protobuf-go does, and not by Go's rules.
	ReadsMessages bool
	// Habits is called only when its answer matters, which is seldom.
	Habits func() Habits
}

// Habits say where a codec looks.
type Habits struct {
	// Calls is the marshalers that it calls, instead of looking inside their types.
	Calls typeinfo.Methods
	// Leaks is whether it writes fields that are tagged json:"-", the usual place for a pointer back to a parent.
	Leaks bool
}

// follows reports whether the codec writes a field. withheld says that the field is tagged json:"-".
func (w *Walker) follows(f *reflect.StructField, withheld bool) bool {
	for _, key := range w.Tags {
		if tag, ok := f.Tag.Lookup(key); ok {
			return tag != "-"
		}
	}
	return !withheld || w.Habits().Leaks
}

// Check returns an error with the path of the place where v goes too deep.
func (w *Walker) Check(v any) error {
	if w.ReadsMessages && protomsg.HasMethods(v) {
		// A struct that only embeds a message may have fields of its own to check as well.
		if err := w.checkMessage(v); err != nil || protomsg.Is(v) {
			return err
		}
	}
	if v == nil || depthOf(typeinfo.Of(v)) <= w.Limit {
		return nil
	}
	walk := walk{Walker: w}
	walk.value(typeinfo.Of(v), reflect.ValueOf(v), w.Limit, 0)
	return walk.Err()
}

// checkMessage is Check for a Protobuf message, in which each message is one level.
func (w *Walker) checkMessage(m any) error {
	var trail fault.Trail
	switch ok, isCycle := protomsg.Registered.CheckDepth(m, w.Limit, &trail); {
	case isCycle:
		trail.Fail(fault.New(w.Name, fault.ErrTooDeep, "a message that holds itself", "break the cycle"))
	case !ok:
		trail.Fail(fault.TooDeep(w.Name, w.Limit))
	}
	return trail.Err()
}

const unbounded = math.MaxInt32

// depths caches depthOf. It maps a *typeinfo.Type to an int.
var depths sync.Map

// kindOf returns the kind that a type has for another library, which may encode what yard's engines refuse.
func kindOf(t *typeinfo.Type) typeinfo.Kind {
	if t.Plain.Kind != typeinfo.Unsupported {
		return t.Plain.Kind
	}
	return containers[t.Go.Kind()]
}

var containers = map[reflect.Kind]typeinfo.Kind{
	reflect.Slice: typeinfo.Slice, reflect.Array: typeinfo.Array, reflect.Map: typeinfo.Map, reflect.Pointer: typeinfo.Pointer, reflect.Struct: typeinfo.Struct,
}

// depthOf returns how deep any value of the type can nest.
func depthOf(t *typeinfo.Type) int {
	if kindOf(t) < typeinfo.Slice { // The kinds before Slice are scalars.
		return 0
	}
	depth, ok := depths.Load(t)
	if !ok {
		depth = measure(t, map[*typeinfo.Type]int{})
		depths.Store(t, depth)
	}
	return depth.(int)
}

func measure(t *typeinfo.Type, known map[*typeinfo.Type]int) int {
	if depth, ok := known[t]; ok {
		return depth
	}
	known[t] = unbounded // A type that is met again on the way down is recursive.
	depth := 0
	switch plain := t.Plain; kindOf(t) {
	case typeinfo.Interface:
		depth = unbounded
	case typeinfo.Pointer:
		depth = measure(plain.Elem, known)
	case typeinfo.Slice, typeinfo.Array, typeinfo.Map:
		depth = min(measure(plain.Elem, known), unbounded-1) + 1
	case typeinfo.Struct:
		for i := range plain.Fields {
			depth = max(depth, measure(plain.Fields[i].Type, known))
		}
		for _, f := range plain.Withheld {
			depth = max(depth, measure(typeinfo.For(f.Type), known))
		}
		depth = min(depth, unbounded-1) + 1
	default:
	}
	known[t] = depth
	return depth
}

// A walk is one run of a Walker. It enters only the parts whose types could nest past the limit.
type walk struct {
	*Walker
	fault.Trail
	onPath map[visit]bool
}

type visit struct {
	t       *typeinfo.Type
	address uintptr
	length  int
}

// Ordinary values are shallower than this, and so need no record of the path.
const unwatchedSteps = 64

// value reports whether v is sound. room is how many more levels may nest, and steps how far the walk has come.
func (w *walk) value(t *typeinfo.Type, v reflect.Value, room, steps int) bool {
	methods := t.ValueMethods
	if v.CanAddr() {
		methods = t.Methods
	}
	if depthOf(t) <= room {
		return true
	}
	if methods != 0 && methods&w.Habits().Calls != 0 {
		return true // The codec calls a marshaler, and does not look inside.
	}
	t = t.Plain
	kind := kindOf(t)
	if kind != typeinfo.Struct && kind != typeinfo.Array && v.IsNil() {
		return true
	}
	steps++
	mayCloseCycle := kind == typeinfo.Pointer || kind == typeinfo.Map || kind == typeinfo.Slice
	if steps > unwatchedSteps && mayCloseCycle {
		here := visit{t: t, address: v.Pointer()}
		if kind == typeinfo.Slice {
			here.length = v.Len()
		}
		if w.onPath == nil {
			w.onPath = map[visit]bool{}
		}
		if w.onPath[here] {
			w.Fail(fault.New(w.Name, fault.ErrTooDeep, "a cycle through "+t.Go.String(), `break it, or tag the field that closes it json:"-"`))
			return false
		}
		w.onPath[here] = true
		defer delete(w.onPath, here)
	}
	addsLevel := kind != typeinfo.Pointer && kind != typeinfo.Interface
	switch {
	case steps > 4*fault.MaxDepth || addsLevel && room == 0:
		w.Fail(fault.TooDeep(w.Name, w.Limit))
		return false
	case kind == typeinfo.Pointer:
		return w.value(t.Elem, v.Elem(), room, steps)
	case kind == typeinfo.Interface:
		return w.value(typeinfo.For(v.Elem().Type()), v.Elem(), room, steps)
	}
	return w.children(t, v, room-1, steps)
}

func (w *walk) children(t *typeinfo.Type, v reflect.Value, room, steps int) bool {
	switch kindOf(t) {
	case typeinfo.Struct:
		for i := range t.Fields {
			f := &t.Fields[i]
			field, err := v.FieldByIndexErr(f.Declared.Index) // It fails behind a nil embedded pointer.
			mayGoTooDeep := err == nil && depthOf(f.Type) > room && w.follows(f.Declared, false)
			if mayGoTooDeep && !w.value(f.Type, field, room, steps) {
				w.Key(f.Name)
				return false
			}
		}
		for _, f := range t.Withheld {
			field, err := v.FieldByIndexErr(f.Index)
			inner := typeinfo.For(f.Type)
			mayGoTooDeep := err == nil && depthOf(inner) > room && !field.IsZero() && w.follows(&f, true)
			if mayGoTooDeep && !w.value(inner, field, room, steps) {
				w.Key(f.Name)
				return false
			}
		}
	case typeinfo.Map:
		for entries := v.MapRange(); entries.Next(); {
			if !w.value(t.Elem, entries.Value(), room, steps) {
				w.Key(fmt.Sprint(entries.Key()))
				return false
			}
		}
	default:
		for i := range v.Len() {
			if !w.value(t.Elem, v.Index(i), room, steps) {
				w.Index(i)
				return false
			}
		}
	}
	return true
}
