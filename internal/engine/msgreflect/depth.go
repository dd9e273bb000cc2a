package msgreflect

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/protomsg"
)

func (runtime) CheckDepth(m any, room int, trail *fault.Trail) (ok, isCycle bool) {
	w := depthWalk{trail: trail, watchedBelow: room - unwatchedLevels}
	message := reflectionOf(m)
	if !message.IsValid() {
		return true, false
	}
	// Dynamic descriptors may come and go, so no cache may keep them. Their messages are walked in full.
	var s *shape
	if t := reflect.TypeOf(message.Interface()); t.Kind() == reflect.Pointer && protomsg.KindOf(t.Elem()) == protomsg.Generated {
		s = shapeOf(message.Descriptor())
	}
	ok = w.message(message, s, room)
	return ok, w.isCycle
}

// A shape says where the messages of one descriptor can nest.
type shape struct {
	depth      int     // How deep any of them can nest, itself included.
	fields     []child // The fields that hold messages, apart from the members of oneofs.
	oneofs     []protoreflect.OneofDescriptor
	members    map[protoreflect.FieldNumber]*shape // The members of those oneofs that hold messages.
	extensible bool
}

type child struct {
	field protoreflect.FieldDescriptor
	shape *shape
}

const unbounded = math.MaxInt32

// shapes caches shapeOf. It maps a descriptor to a *shape.
var shapes sync.Map

// shapeOf returns the shape of a generated message.
func shapeOf(message protoreflect.MessageDescriptor) *shape {
	s, ok := shapes.Load(message)
	if !ok {
		s = measure(message, map[protoreflect.FullName]*shape{})
		shapes.Store(message, s)
	}
	return s.(*shape)
}

func measure(message protoreflect.MessageDescriptor, known map[protoreflect.FullName]*shape) *shape {
	if s, ok := known[message.FullName()]; ok {
		return s
	}
	// A message that is met again on the way down is recursive, so it is unbounded until it has been measured.
	s := &shape{depth: unbounded, members: map[protoreflect.FieldNumber]*shape{}, extensible: message.ExtensionRanges().Len() > 0}
	known[message.FullName()] = s
	below := 0
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		if messageIn(field) == nil {
			continue
		}
		inner := measure(messageIn(field), known)
		below = max(below, inner.depth)
		oneof := field.ContainingOneof()
		if oneof == nil {
			s.fields = append(s.fields, child{field, inner})
			continue
		}
		s.members[field.Number()] = inner
		if !slices.Contains(s.oneofs, oneof) {
			s.oneofs = append(s.oneofs, oneof)
		}
	}
	if below < unbounded && !s.extensible {
		s.depth = below + 1
	}
	return s
}

// Ordinary messages are shallower than this, and so need no record of the path.
const unwatchedLevels = 64

// A depthWalk enters only the fields whose messages could nest past the limit. Each method reports whether
// all is sound. room is how many more levels may nest, and a nil shape means that the shape is not known.
type depthWalk struct {
	trail        *fault.Trail
	watchedBelow int // The room below which onPath is kept.
	onPath       map[proto.Message]bool
	isCycle      bool
}

func (w *depthWalk) message(m protoreflect.Message, s *shape, room int) bool {
	switch {
	case s != nil && s.depth <= room:
		return true
	case room == 0:
		return false
	case room < w.watchedBelow:
		if w.onPath == nil {
			w.onPath = map[proto.Message]bool{}
		}
		here := m.Interface()
		if w.onPath[here] {
			w.isCycle = true
			return false
		}
		w.onPath[here] = true
		defer delete(w.onPath, here)
	}
	if s == nil {
		return w.fieldsByRange(m, false, room-1)
	}
	return w.fieldsByShape(m, s, room-1)
}

func (w *depthWalk) fieldsByShape(m protoreflect.Message, s *shape, room int) bool {
	for _, c := range s.fields {
		if c.shape.depth > room && m.Has(c.field) && !w.field(c.field, m.Get(c.field), c.shape, room) {
			return false
		}
	}
	for _, oneof := range s.oneofs {
		field := m.WhichOneof(oneof)
		if field != nil && field.Message() != nil && !w.field(field, m.Get(field), s.members[field.Number()], room) {
			return false
		}
	}
	return !s.extensible || w.fieldsByRange(m, true, room)
}

func (w *depthWalk) fieldsByRange(m protoreflect.Message, onlyExtensions bool, room int) bool {
	for field, value := range m.Range {
		isWanted := messageIn(field) != nil && (field.IsExtension() || !onlyExtensions)
		if isWanted && !w.field(field, value, nil, room) {
			return false
		}
	}
	return true
}

// field walks the value of a field that holds messages of the shape s.
func (w *depthWalk) field(field protoreflect.FieldDescriptor, value protoreflect.Value, s *shape, room int) (ok bool) {
	switch {
	case field.IsList():
		ok = w.elements(value.List(), s, room)
	case field.IsMap():
		ok = w.entries(value.Map(), s, room)
	default:
		ok = w.message(value.Message(), s, room)
	}
	if !ok {
		w.trail.Key(nameOf(field))
	}
	return ok
}

func (w *depthWalk) elements(list protoreflect.List, s *shape, room int) bool {
	for i := range list.Len() {
		if !w.message(list.Get(i).Message(), s, room) {
			w.trail.Index(i)
			return false
		}
	}
	return true
}

func (w *depthWalk) entries(entries protoreflect.Map, s *shape, room int) bool {
	for key, value := range entries.Range {
		if !w.message(value.Message(), s, room) {
			w.trail.Key(key.String())
			return false
		}
	}
	return true
}
