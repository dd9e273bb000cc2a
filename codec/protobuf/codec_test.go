package protobuf_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
)

func compile(t *testing.T, goType reflect.Type) protoreflect.MessageDescriptor {
	t.Helper()
	text, err := protobuf.Describe(goType, "test.v1")
	if err != nil {
		t.Fatal(err)
	}
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"t.proto": text})}
	files, err := (&protocompile.Compiler{Resolver: protocompile.WithStandardImports(source)}).Compile(t.Context(), "t.proto")
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return files[0].Messages().Get(0)
}

func TestRandomTypesAgreeWithProtobufGoBothWays(t *testing.T) {
	source := testkit.NewSource(1)
	ours, _ := protobuf.New(codec.Options{Deterministic: true, DisallowUnknownFields: true})
	for range testkit.Cases(300) {
		goType := source.Struct(testkit.Everything, 3)
		v, back, peer := source.Value(goType), reflect.New(goType).Interface(), dynamicpb.NewMessage(compile(t, goType))
		data, err := ours.Marshal(v)
		// Dropping what the description lacks makes the bytes differ below.
		err = errors.Join(err, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, peer))
		theirs, peerErr := proto.MarshalOptions{Deterministic: true}.Marshal(peer)
		if err := errors.Join(err, peerErr, ours.Unmarshal(theirs, back)); err != nil || len(theirs) != len(data) || !reflect.DeepEqual(back, v) {
			t.Fatalf("%v: %v\n ours %.500x\ntheirs %.500x", goType, err, data, theirs)
		}
	}
}

func TestClashingNamesAreDescribedApart(t *testing.T) {
	type Item struct{}
	m := compile(t, reflect.TypeFor[struct {
		A map[string]Item `json:"user_id" yard:"1"`
		B Item            `json:"userId2" yard:"2"`
		C int             `json:"UserIdEntry" yard:"3"`
		D struct{}        `json:"名" yard:"4"`
		E []int           `json:"message" yard:"5,required"`
		F int             `json:"userId" yard:"6"`
		_ struct{}        `yard:"reserved=9,7"`
	}]())
	if m.Fields().Len() != 6 || m.Fields().ByNumber(4).JSONName() != "名" || !m.ReservedRanges().Has(7) {
		t.Errorf("got %v", m)
	}
}

func TestEveryKeyIsRecordedWhateverItResembles(t *testing.T) {
	keys := []string{"b", "B", "B2", "b_2", "userId", "user_id", "UserID", "user__id", "_b", "[b]", "[b"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		var fields []reflect.StructField
		for i, key := range keys[:5] {
			tag := reflect.StructTag(fmt.Sprintf(`json:%q yard:"%d"`, key, i+1))
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[int](), Tag: tag})
		}
		described := compile(t, reflect.StructOf(fields)).Fields()
		for i, key := range keys[:5] {
			f := described.Get(i)
			isOwnName := string(f.Name()) == key && described.ByJSONName(key) == nil
			if f.JSONName() != key && !isOwnName && key != "[b]" {
				t.Fatalf("among %q, %q became %s with the JSON name %q", keys[:5], key, f.Name(), f.JSONName())
			}
		}
	}
}

func TestANegativeInt32MayComeInFiveBytes(t *testing.T) {
	type target struct {
		One   int32   `yard:"1"`
		List  []int32 `yard:"2"`
		Small int8    `yard:"3"`
		Wide  int64   `yard:"4"`
	}
	testkit.EachKernel(t, func(t *testing.T) {
		var got target
		data, _ := hex.DecodeString("08ffffffff0f" + "120b01feffffff0f8080808008" + "18fdffffff0f" + "20ffffffff0f")
		want := target{-1, []int32{1, -2, math.MinInt32}, -3, math.MaxUint32}
		if err := protobuf.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
		if err := protobuf.Unmarshal([]byte("\x18\x80\x80\x80\x80\x08"), &got); !errors.Is(err, codec.ErrRange) {
			t.Errorf("too little for an int8 gave %v", err)
		}
	})
}

func TestABadNumberIsAnErrorThatNamesTheField(t *testing.T) {
	type inner struct{ Bare int }
	for want, v := range map[string]any{
		"field Bare of protobuf_test.inner has no number": struct {
			In []inner `yard:"1"`
		}{},
		"repeats the number 1 of field A": struct {
			A, B int `yard:"1"`
		}{},
		"has the reserved number 4": struct {
			A int      `yard:"4"`
			_ struct{} `yard:"reserved=4,7"`
		}{},
		"has the number 19000": struct {
			A int `yard:"19000"`
		}{},
		`field A: its yard tag has "0"`: struct {
			A int `yard:"0"`
		}{},
	} {
		if _, err := protobuf.Marshal(v); !errors.Is(err, codec.ErrType) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEverySpellingDecodes(t *testing.T) {
	type pair struct {
		A int `yard:"1"`
		B int `yard:"2"`
	}
	type target struct {
		List  []int32        `yard:"1"`
		Pair  pair           `yard:"2"`
		Map   map[string]int `yard:"3"`
		Fixed [2]float32     `yard:"4"`
		Stale int            `yard:"5"`
	}
	// Unpacked and packed, a message in two parts, unknown fields of each type, and entries that are reversed or empty.
	data, _ := hex.DecodeString("0801" + "0a020203" + "12020801" + "880004" + "12021002" + "3001" + "390000000000000000" + "420100" + "4b08014c" + "5500000000" +
		"1a0510070a016b" + "1a00" + "250000803f" + "220400000040")
	got := target{Stale: 1, List: []int32{9}}
	want := target{[]int32{1, 2, 3, 4}, pair{1, 2}, map[string]int{"k": 7, "": 0}, [2]float32{1, 2}, 0}
	if err := protobuf.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := protobuf.Unmarshal([]byte("\x2a\x00"), &got); !errors.Is(err, codec.ErrKind) {
		t.Errorf("a changed type gave %v", err)
	}
	if _, err := protobuf.Marshal([]*pair{nil}); !errors.Is(err, codec.ErrUnsupported) {
		t.Errorf("a nil element gave %v", err)
	}
}

func TestAnOverlongPackedVarintIsAnErrorOnEveryKernel(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		for _, last := range []string{"\x02", "\x81\x00", "\x80"} {
			for pad := range 70 {
				packed := strings.Repeat("\x01", pad) + strings.Repeat("\xff", 9) + last
				if err := protobuf.Unmarshal(append([]byte{0x0a, byte(len(packed))}, packed...), new([]int64)); !errors.Is(err, codec.ErrSyntax) {
					t.Fatalf("%x gave %v", packed, err)
				}
			}
		}
	})
}

// Many lengths move the lists over every place in a slab, and past its end.
func TestListsThatShareMemoryKeepTheirValues(t *testing.T) {
	type lists struct {
		Signed   []int32   `yard:"1"`
		Text     string    `yard:"2"`
		Unsigned []uint32  `yard:"3"`
		Wide     []int64   `yard:"4"`
		Floats   []float64 `yard:"5"`
	}
	testkit.EachKernel(t, func(t *testing.T) {
		want, got := make([]lists, 150), make([]lists, 150)
		for i := range want {
			want[i] = lists{
				slices.Repeat([]int32{math.MinInt32, int32(i), math.MaxInt32}, i%7+1), strings.Repeat("é", i),
				slices.Repeat([]uint32{math.MaxUint32, uint32(i)}, i%11+1), slices.Repeat([]int64{int64(i)}, 3*i+1),
				slices.Repeat([]float64{1 / float64(i+3)}, 3*i+1),
			}
			data, err := protobuf.Marshal(&want[i])
			if err = errors.Join(err, protobuf.Unmarshal(data, &got[i])); err != nil {
				t.Fatal(err)
			}
		}
		for i := range got {
			_, _ = append(got[i].Signed, 1), append(got[i].Floats, 1)
		}
		for i := range got {
			if !reflect.DeepEqual(got[i], want[i]) {
				t.Fatalf("got %v, want %v", got[i], want[i])
			}
		}
	})
}

func TestAPackedValueThatDoesNotFitIsAnErrorWithItsIndex(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		for _, c := range []struct {
			value  int64
			target any
		}{{math.MaxUint32 + 1, new([]int32)}, {math.MinInt32 - 1, new([]int32)}, {math.MaxUint32 + 1, new([]uint32)}, {-1, new([]uint32)}} {
			data := protowire.AppendBytes([]byte{0x0a}, append(protowire.AppendVarint([]byte{1}, uint64(c.value)), 2))
			for range 3 { // the first may find no slab
				failure, ok := errors.AsType[*codec.Error](protobuf.Unmarshal(data, c.target))
				if !ok || !errors.Is(failure, codec.ErrRange) || failure.Path != "/1" {
					t.Errorf("%d into %T gave %v", c.value, c.target, failure)
				}
			}
		}
	})
}

func TestBadUTF8IsAnErrorAtAnyPlaceInAString(t *testing.T) {
	type texts struct {
		A string   `yard:"1"`
		B []string `yard:"2"`
		C string   `yard:"3"`
	}
	testkit.EachKernel(t, func(t *testing.T) {
		for length := 1; length < 140; length++ {
			for at := range length {
				text := []byte(strings.Repeat("a", length))
				text[at] = 0xC3
				data := protowire.AppendBytes([]byte{[]byte{0x0a, 0x12}[at%2]}, text)
				data = protowire.AppendString(append(data, 0x1a), "enough follows for the fast path")
				if err := protobuf.Unmarshal(data, new(texts)); !errors.Is(err, codec.ErrSyntax) {
					t.Fatalf("%q gave %v", text, err)
				}
			}
		}
	})
}

func TestAMalformedVarintLeavesNothingInAList(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		packed := "\x07" + strings.Repeat("\xff", 11) + strings.Repeat("\x01", 100)
		var got struct {
			List []int64 `yard:"1"`
		}
		err := protobuf.Unmarshal([]byte("\x0a\x70"+packed), &got)
		if err == nil || got.List[0] != 7 || slices.ContainsFunc(got.List[1:], func(x int64) bool { return x != 0 }) {
			t.Errorf("got %v, %v", got.List, err)
		}
	})
}
