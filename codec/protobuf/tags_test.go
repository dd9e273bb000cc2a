package protobuf_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
)

// numbers returns the integers that a message of protobuf-go holds, with a map's key before its value. Maps must have one entry.
func numbers(m protoreflect.Message) (all []string) {
	add := func(v protoreflect.Value) {
		if inner, ok := v.Interface().(protoreflect.Message); ok {
			all = append(all, numbers(inner)...)
		} else {
			all = append(all, v.String())
		}
	}
	field := m.Descriptor().Fields().Get(0)
	switch v := m.Get(field); {
	case field.IsMap():
		v.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
			add(key.Value())
			add(value)
			return true
		})
	case field.IsList():
		for i := range v.List().Len() {
			add(v.List().Get(i))
		}
	default:
		add(v)
	}
	return all
}

// fillIntegers sets the integers in v, and returns them in the order of numbers.
func fillIntegers(random *rand.Rand, v reflect.Value) (all []string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return fillIntegers(random, v.Elem())
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			length := 1 + random.IntN(40)
			v.Set(reflect.MakeSlice(v.Type(), length, length))
		}
		for i := range v.Len() {
			all = append(all, fillIntegers(random, v.Index(i))...)
		}
		return all
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		all = append(fillIntegers(random, key), fillIntegers(random, value)...)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
		return all
	}
	top := uint64(1) << (v.Type().Bits() - 1)
	choices := []uint64{0, 1, math.MaxUint64, top, top - 1, random.Uint64()}
	v.Set(reflect.ValueOf(choices[random.IntN(len(choices))]).Convert(v.Type()))
	return []string{fmt.Sprint(v)}
}

func TestZigzagAndFixedIntegersAgreeWithProtobufGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		zero             any
		option, declared string
	}{
		{int8(0), "zigzag", "sint32"}, {int32(0), "zigzag", "sint32"}, {int64(0), "zigzag", "sint64"}, {0, "zigzag", "sint64"},
		{int16(0), "fixed", "sfixed32"}, {int32(0), "fixed", "sfixed32"}, {0, "fixed", "sfixed64"},
		{uint16(0), "fixed", "fixed32"}, {uint32(0), "fixed", "fixed32"}, {uint64(0), "fixed", "fixed64"},
	} {
		one, plain := reflect.TypeOf(c.zero), reflect.TypeFor[int64]()
		for _, shape := range []struct {
			t                 reflect.Type
			options, declared string
		}{
			{one, "@", "  @ F"}, {one, "required,@", "optional @ F"}, {reflect.PointerTo(one), "@", "optional @ F"},
			{reflect.SliceOf(one), "@", "repeated @ F"}, {reflect.ArrayOf(3, one), "@", "repeated @ F"},
			{reflect.SliceOf(reflect.SliceOf(one)), "@", "repeated @ wrapped"}, {reflect.SliceOf(reflect.PointerTo(one)), "@", "optional @ wrapped"},
			{reflect.MapOf(plain, one), "@", "map<int64, @>"}, {reflect.MapOf(one, plain), "@key", "map<@, int64>"},
			{reflect.PointerTo(reflect.MapOf(one, one)), "@,@key", "map<@, @>"},
		} {
			tag := `yard:"17,` + strings.ReplaceAll(shape.options, "@", c.option) + `"`
			goType := reflect.StructOf([]reflect.StructField{{Name: "F", Type: shape.t, Tag: reflect.StructTag(tag)}})
			if text, err := protobuf.Describe(goType, "p"); !strings.Contains(text, strings.ReplaceAll(shape.declared, "@", c.declared)) {
				t.Fatalf("%v is described as %s: %v", goType, text, err)
			}
			descriptor := compile(t, goType)
			for range 10 {
				v, back, peer := reflect.New(goType), reflect.New(goType).Interface(), dynamicpb.NewMessage(descriptor)
				want := fillIntegers(random, v.Elem().Field(0))
				data, err := protobuf.Marshal(v.Interface())
				err = errors.Join(err, proto.Unmarshal(data, peer))
				theirs, _ := proto.Marshal(peer)
				err = errors.Join(err, protobuf.Unmarshal(theirs, back))
				if err != nil || !bytes.Equal(data, theirs) || !reflect.DeepEqual(numbers(peer), want) || !reflect.DeepEqual(back, v.Interface()) {
					t.Fatalf("%v: %v became %x, %v and %v: %v", goType, want, data, peer, back, err)
				}
			}
		}
	}
}

func TestOneTypeMayHaveSeveralEncodingsInAStruct(t *testing.T) {
	type mixed struct {
		Text   string    `yard:"1"`
		Plain  [][]int32 `yard:"2"`
		Zigzag [][]int32 `yard:"3,zigzag"`
		Fixed  []int32   `yard:"4,fixed"`
		Small  int8      `yard:"5,zigzag"`
		Narrow uint8     `yard:"6,fixed"`
	}
	testkit.EachKernel(t, func(t *testing.T) {
		sent, back := mixed{"a", [][]int32{{1}}, [][]int32{{1}}, []int32{-2}, -1, 0}, mixed{}
		data, err := protobuf.Marshal(&sent)
		if want := "\x0a\x01a" + "\x12\x03\x0a\x01\x01" + "\x1a\x03\x0a\x01\x02" + "\x22\x04\xfe\xff\xff\xff" + "\x28\x01"; string(data) != want {
			t.Errorf("got %x, %v", data, err)
		}
		if err := protobuf.Unmarshal([]byte("\x25\x01\x00\x00\x00\x25\x02\x00\x00\x00"), &back); err != nil || !reflect.DeepEqual(back.Fixed, []int32{1, 2}) {
			t.Errorf("an unpacked list gave %v, %v", back, err)
		}
		for data, want := range map[string]error{
			"\x28\x80\x02": codec.ErrRange, "\x35\x00\x01\x00\x00": codec.ErrRange, "\x35\x00": codec.ErrSyntax,
			"\x22\x05\x00\x00\x00\x00\x00": codec.ErrSyntax, "\x30\x01": codec.ErrKind,
		} {
			if err := protobuf.Unmarshal([]byte(data), &back); !errors.Is(err, want) {
				t.Errorf("%x gave %v", data, err)
			}
		}
	})
}

func TestAnOptionThatWouldHaveNoEffectIsAnError(t *testing.T) {
	for _, c := range []struct {
		zero      any
		tag, want string
	}{
		{uint32(0), `yard:"1,zigzag"`, "signed integers"},
		{[]byte(nil), `yard:"1,fixed"`, "travel as integers"},
		{time.Second, `yard:"1,fixed"`, "travel as integers"},
		{map[int]string(nil), `yard:"1,fixed"`, "write fixedkey"},
		{map[string]int(nil), `yard:"1,zigzagkey"`, "a map whose keys"},
		{0, `yard:"1,zigzag,fixed"`, "two encodings"},
		{[]byte(nil), `yard:"unknown"`, `json:"-"`},
		{[]byte(nil), `json:"-" yard:"1,unknown"`, "just the tags"},
		{"", `json:"-" yard:"unknown"`, "[]byte"},
	} {
		goType := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeOf(c.zero), Tag: reflect.StructTag(c.tag)}})
		if _, err := protobuf.Marshal(reflect.New(goType).Interface()); !errors.Is(err, codec.ErrType) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gave %v", goType, err)
		}
	}
}

type Kept struct {
	Unknown []byte `json:"-" yard:"unknown"`
}

type olderLine struct {
	*Kept
	SKU string `yard:"1"`
}

type olderOrder struct {
	Unknown []byte      `json:"-" yard:"unknown"`
	ID      int         `yard:"2"`
	Lines   []olderLine `yard:"3"`
}

func TestUnknownFieldsPassThroughAnOlderType(t *testing.T) {
	type line struct {
		SKU   string  `yard:"1"`
		Price float64 `yard:"2"`
	}
	type order struct {
		Note  string           `yard:"1"`
		ID    int              `yard:"2"`
		Lines []line           `yard:"3"`
		Tags  map[string]int32 `yard:"4000,fixed"`
	}
	testkit.EachKernel(t, func(t *testing.T) {
		want := order{"note", 1, []line{{"a", 1.5}, {"b", 0}}, map[string]int32{"k": 3}}
		data, err := protobuf.Marshal(want)
		older, got := olderOrder{Unknown: []byte("stale")}, order{}
		err = errors.Join(err, protobuf.Unmarshal(data, &older))
		clear(data)
		older.ID, want.ID = 2, 2
		data, encodeErr := protobuf.Marshal(older)
		if err := errors.Join(err, encodeErr, protobuf.Unmarshal(data, &got)); err != nil || !reflect.DeepEqual(got, want) || older.Lines[1].Kept != nil {
			t.Errorf("got %v through %v: %v", got, older, err)
		}
	})
}

func TestUnknownFieldsAreKeptAsProtobufGoKeepsThem(t *testing.T) {
	data := []byte("\x10\x05" + "\x28\x01" + "\x31\x01\x02\x03\x04\x05\x06\x07\x08" + "\x3a\x01\xff" + "\x43\x08\x01\x44" + "\x4d\x01\x02\x03\x04")
	var got olderOrder
	peer := dynamicpb.NewMessage(compile(t, reflect.TypeOf(got)))
	err := errors.Join(protobuf.Unmarshal(data, &got), proto.Unmarshal(data, peer))
	again, encodeErr := protobuf.Marshal(&got)
	if err := errors.Join(err, encodeErr); err != nil || !bytes.Equal(got.Unknown, peer.GetUnknown()) || !bytes.Equal(again, data) {
		t.Errorf("kept %x and wrote %x: %v", got.Unknown, again, err)
	}
	strict, _ := protobuf.New(codec.Options{DisallowUnknownFields: true})
	if err := strict.Unmarshal(data, &got); !errors.Is(err, codec.ErrUnknownField) {
		t.Errorf("got %v", err)
	}
}

func TestUnknownFieldsThatWouldDamageTheMessageAreAnError(t *testing.T) {
	for unknown, want := range map[string]string{"\x28\x01\x3a\x05a": "not valid Protobuf from byte 2 on", "\x10\x07": "the number 2 of field ID"} {
		if _, err := protobuf.Marshal(olderOrder{Unknown: []byte(unknown)}); !errors.Is(err, codec.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%x gave %v", unknown, err)
		}
	}
	type twice struct {
		Kept
		Mine []byte `json:"-" yard:"unknown"`
	}
	if _, err := protobuf.Marshal(twice{}); !errors.Is(err, codec.ErrType) {
		t.Errorf("two such fields gave %v", err)
	}
}

func TestTheOtherFormatsIgnoreProtobufsOptions(t *testing.T) {
	type tagged struct {
		Unknown []byte `json:"-" yard:"unknown"`
		N       int    `yard:"1,zigzag"`
	}
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default()} {
		back := tagged{Unknown: []byte{1}}
		got, err := c.Marshal(tagged{[]byte{0x10, 1}, -3})
		want, _ := c.Marshal(struct{ N int }{-3})
		if err := errors.Join(err, c.Unmarshal(got, &back)); err != nil || !bytes.Equal(got, want) || !reflect.DeepEqual(back, tagged{[]byte{1}, -3}) {
			t.Errorf("%s wrote %x and read %v: %v", c.Name(), got, back, err)
		}
	}
}
