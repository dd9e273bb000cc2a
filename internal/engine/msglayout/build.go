package msglayout

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/marshalyard/yard/internal/base/mem"
)

// building guards nextIndex, and makes each type have one layout.
var (
	building  sync.Mutex
	nextIndex = storages
)

// forType returns the layout for a type of message, and builds it and all that it leads to if need be.
func forType(t reflect.Type) *Layout {
	if l, ok := all.Load(t); ok {
		return l.(*Layout)
	}
	building.Lock()
	defer building.Unlock()
	b := builder{}
	l := b.layout(t)
	for t, l := range b {
		all.Store(t, l)
	}
	return l
}

// A builder has the layouts that are not yet published, so that types may refer to each other.
type builder map[reflect.Type]*Layout

func (b builder) layout(t reflect.Type) *Layout {
	if l, ok := all.Load(t); ok {
		return l.(*Layout)
	}
	if l := b[t]; l != nil {
		return l
	}
	l := &Layout{typeID: mem.TypeID(reflect.Zero(t).Interface())}
	b[t] = l
	if mem.HasRawAccess() && isPointerToStruct(t) {
		l.Struct, l.slice = mem.TypeOf(t.Elem()), mem.TypeOf(reflect.SliceOf(t.Elem()))
		l.index = nextIndex
		nextIndex++
		l.Recognized = b.recognize(l)
	}
	return l
}

func isPointerToStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct
}

// recognize fills in a layout, and reports whether it has been verified.
func (b builder) recognize(l *Layout) (ok bool) {
	// Protobuf-go panics at a type that it cannot use. It will do so again when the message is handed to it.
	defer func() { ok = recover() == nil && ok }()

	members, ok := membersOf(l.Struct.Go)
	if !ok {
		return false
	}
	sample := l.New()
	info := generatedInfo(sample.Pointer(&l.Struct))
	if info == nil || sample.Deref() != mem.RefTo(info) {
		return false
	}
	l.Descriptor, l.info = info.Desc, sample.Deref()
	l.UnknownOffset, l.ExtensionsOffset, l.lazyOffset = members.unknown, members.extensions, members.lazy
	isExtendable := l.Descriptor.ExtensionRanges().Len() > 0
	if isExtendable != (l.ExtensionsOffset != 0) || isMessageSet(l.Descriptor) {
		return false
	}
	for _, wrapper := range info.OneofWrappers {
		t := reflect.TypeOf(wrapper)
		members.wrappers[numberOf(t.Elem().Field(0))] = t
	}
	return b.addFields(l, members) && verify(l)
}

func isMessageSet(message protoreflect.MessageDescriptor) bool {
	set, ok := message.(interface{ IsMessageSet() bool })
	return ok && set.IsMessageSet()
}

// members are the fields of a generated struct, by their purposes.
type members struct {
	byNumber map[protoreflect.FieldNumber]reflect.StructField
	oneofs   map[protoreflect.Name]reflect.StructField
	wrappers map[protoreflect.FieldNumber]reflect.Type
	isOpaque bool
	// An offset is 0 if the struct has no such field.
	unknown, extensions, presence, lazy uintptr
}

// membersOf sorts a struct's fields. It reports false if any is not one that protoc-gen-go writes.
func membersOf(t reflect.Type) (*members, bool) {
	if t.NumField() == 0 || t.Field(0).Type != reflect.TypeFor[protoimpl.MessageState]() || t.Field(0).Type.Size() != wordSize {
		return nil, false
	}
	found := &members{
		byNumber: map[protoreflect.FieldNumber]reflect.StructField{},
		oneofs:   map[protoreflect.Name]reflect.StructField{},
		wrappers: map[protoreflect.FieldNumber]reflect.Type{},
		isOpaque: strings.HasPrefix(t.Field(0).Tag.Get("protogen"), "opaque."),
	}
	for field := range t.Fields() {
		switch {
		case numberOf(field) > 0:
			found.byNumber[numberOf(field)] = field
		case field.Tag.Get("protobuf_oneof") != "" && field.Type.Kind() == reflect.Interface:
			found.oneofs[protoreflect.Name(field.Tag.Get("protobuf_oneof"))] = field
		case field.Name == "unknownFields" && field.Type == reflect.TypeFor[[]byte]():
			found.unknown = field.Offset
		case field.Name == "extensionFields" && field.Type == reflect.TypeFor[protoimpl.ExtensionFields]():
			found.extensions = field.Offset
		case field.Name == "XXX_presence" && found.isOpaque:
			found.presence = field.Offset
		case field.Name == "XXX_lazyUnmarshalInfo" && found.isOpaque && field.Type == reflect.TypeFor[protoimpl.LazyUnmarshalInfo]():
			if !field.Type.Implements(reflect.TypeFor[LazyRecord]()) {
				return nil, false
			}
			found.lazy = field.Offset
		case field.Name == "state", field.Name == "sizeCache", field.Name == "XXX_raceDetectHookData":
		default:
			return nil, false
		}
	}
	return found, found.unknown != 0
}

// numberOf returns the number in a tag such as `protobuf:"varint,1,opt"`, or 0.
func numberOf(field reflect.StructField) protoreflect.FieldNumber {
	_, rest, _ := strings.Cut(field.Tag.Get("protobuf"), ",")
	digits, _, _ := strings.Cut(rest, ",")
	number, _ := strconv.ParseInt(digits, 10, 32)
	return protoreflect.FieldNumber(number)
}

func (b builder) addFields(l *Layout, found *members) bool {
	// The Opaque API has one presence bit for each field, used or not, but only one for a whole oneof.
	var bit uintptr
	for i := range l.Descriptor.Fields().Len() {
		descriptor := l.Descriptor.Fields().Get(i)
		f := &Field{Descriptor: descriptor}
		l.Fields = append(l.Fields, f)
		if descriptor.Cardinality() == protoreflect.Required {
			l.Required = append(l.Required, f)
		}
		oneof := descriptor.ContainingOneof()
		if oneof != nil && !oneof.IsSynthetic() {
			if !b.placeMember(l, f, found) {
				return false
			}
		} else if !b.placeField(f, found, bit) {
			return false
		}
		if oneof == nil || oneof.Fields().Get(oneof.Fields().Len()-1) == descriptor {
			bit++
		}
	}
	for _, o := range l.Oneofs {
		o.indexMembers()
	}
	return true
}

// placeField describes a field that is in no oneof.
func (b builder) placeField(f *Field, found *members, bit uintptr) bool {
	descriptor := f.Descriptor
	member, ok := found.byNumber[descriptor.Number()]
	if !ok {
		return false
	}
	f.Offset = member.Offset
	t := member.Type
	if t.Kind() == reflect.Pointer && !isPointerToStruct(t) {
		f.Indirect, t = true, t.Elem()
	}
	switch {
	case descriptor.IsMap():
		key, ok := storageOf(descriptor.MapKey().Kind(), t.Key())
		if !ok || f.Indirect || !b.describeValue(f, descriptor.MapValue(), t.Elem()) {
			return false
		}
		f.Shape, f.KeyKind, f.Entries = Map, descriptor.MapKey().Kind(), entriesOf(key, f.Storage)
		if f.KeyKind == protoreflect.StringKind {
			if f.Storage == Text && f.CheckUTF8 != ChecksUTF8(descriptor.MapKey()) {
				return false
			}
			f.CheckUTF8 = ChecksUTF8(descriptor.MapKey())
		}
		f.testBytes(f.Offset, wordSize)
		return true
	case descriptor.IsList():
		if t.Kind() != reflect.Slice {
			return false
		}
		f.Shape, t = List, t.Elem()
	}
	if !b.describeValue(f, descriptor, t) {
		return false
	}
	if found.isOpaque {
		lazy, ok := descriptor.(interface{ IsLazy() bool })
		f.Lazy = f.Storage == Pointer && ok && lazy.IsLazy()
		f.HasBit = f.Lazy || f.Storage != Pointer && descriptor.HasPresence()
	}
	switch {
	case f.Lazy && found.lazy == 0:
		return false
	case f.HasBit:
		offset := found.presence + bit/8
		f.TestOffset, f.TestMask = offset&^(wordSize-1), 1<<(offset%wordSize*8+bit%8)
		return found.presence != 0
	case f.Indirect, f.Storage == Bytes && descriptor.HasPresence():
		f.testBytes(f.Offset, wordSize)
	case f.Shape == List, f.Storage == Text, f.Storage == Bytes:
		f.testBytes(f.Offset+wordSize, wordSize) // That is the length.
	default:
		f.testBytes(f.Offset, f.Storage.Size())
	}
	return true
}

// testBytes makes the field count as set if any of some bytes, which lie in one word, is not zero.
func (f *Field) testBytes(offset, size uintptr) {
	f.TestOffset = offset &^ (wordSize - 1)
	f.TestMask = (1<<(8*size) - 1) << (offset % wordSize * 8)
}

// placeMember describes a member of a oneof.
func (b builder) placeMember(l *Layout, f *Field, found *members) bool {
	descriptor := f.Descriptor.ContainingOneof()
	member, ok := found.oneofs[descriptor.Name()]
	wrapper := found.wrappers[f.Descriptor.Number()]
	if !ok || wrapper == nil || wrapper.Elem().NumField() != 1 {
		return false
	}
	if descriptor.Index() == len(l.Oneofs) {
		l.Oneofs = append(l.Oneofs, &Oneof{Offset: member.Offset, Descriptor: descriptor})
	}
	f.Oneof, f.Offset = l.Oneofs[descriptor.Index()], member.Offset
	f.Oneof.Members = append(f.Oneof.Members, f)
	f.testBytes(f.Offset+wordSize, wordSize)

	holder := reflect.New(member.Type)
	holder.Elem().Set(reflect.Zero(wrapper))
	place, _ := mem.Target(holder.Interface())
	f.Wrapper = place.Deref()
	return b.describeValue(f, f.Descriptor, wrapper.Elem().Field(0).Type)
}

// describeValue records what one value of the field is, and reports whether t is the Go type for that.
func (b builder) describeValue(f *Field, value protoreflect.FieldDescriptor, t reflect.Type) (ok bool) {
	f.Kind, f.CheckUTF8 = value.Kind(), ChecksUTF8(value)
	f.Storage, ok = storageOf(f.Kind, t)
	if ok && f.Storage == Pointer {
		f.Child = b.layout(t)
	}
	return ok
}

// storageOf returns the storage for a kind, and reports whether t is the Go type for it.
func storageOf(kind protoreflect.Kind, t reflect.Type) (Storage, bool) {
	switch kind {
	case protoreflect.BoolKind:
		return Bits8, t.Kind() == reflect.Bool
	case protoreflect.EnumKind, protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return Bits32, t.Kind() == reflect.Int32
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return Bits32, t.Kind() == reflect.Uint32
	case protoreflect.FloatKind:
		return Bits32, t.Kind() == reflect.Float32
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return Bits64, t.Kind() == reflect.Int64
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return Bits64, t.Kind() == reflect.Uint64
	case protoreflect.DoubleKind:
		return Bits64, t.Kind() == reflect.Float64
	case protoreflect.StringKind:
		return Text, t.Kind() == reflect.String
	case protoreflect.BytesKind:
		return Bytes, t == reflect.TypeFor[[]byte]()
	}
	return Pointer, isPointerToStruct(t)
}
