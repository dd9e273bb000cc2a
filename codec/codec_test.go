package codec_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func codecs(options codec.Options) []codec.Codec {
	return []codec.Codec{must(json.New(options)), must(cbor.New(options)), must(msgpack.New(options)), must(protobuf.New(options))}
}

func eachCodec(t *testing.T, test func(*testing.T, codec.Codec)) {
	for _, c := range codecs(codec.Options{}) {
		t.Run(c.Name(), func(t *testing.T) { test(t, c) })
	}
}

func wantError(t *testing.T, err, class error, path string) {
	t.Helper()
	if e, ok := errors.AsType[*codec.Error](err); !ok || !errors.Is(err, class) || !strings.HasPrefix(e.Path, path) {
		t.Errorf("got %.300v, want %q at %q", err, class, path)
	}
}

// into encodes from and decodes it into to.
func into(c codec.Codec, from, to any) error {
	data, err := c.Marshal(from)
	if err != nil {
		return err
	}
	defer clear(data) // nothing may alias it
	return c.Unmarshal(data, to)
}

func survives[T any](t *testing.T, c codec.Codec, v T) {
	t.Helper()
	for _, from := range []any{&v, v} {
		var back T
		if err := into(c, from, &back); err != nil || !reflect.DeepEqual(back, v) {
			t.Errorf("%.300v came back as %.300v (%v)", v, back, err)
		}
	}
}

func TestRandomValuesSurviveOnEveryKernel(t *testing.T) {
	source, pages := testkit.NewSource(1), testkit.Guarded(t, 8<<20)
	plain, sorted := codecs(codec.Options{}), codecs(codec.Options{Deterministic: true})
	for range testkit.Cases(400) {
		goType := source.Struct(testkit.Everything, 3)
		v := source.Value(goType)
		for i, c := range append(plain, sorted...) {
			var first []byte
			testkit.OnEachKernel(func(level simd.Level) {
				data, err := c.Append(make([]byte, 1, 1+source.IntN(400)), v)
				back := reflect.New(goType).Interface()
				if err == nil {
					data = data[1:]
					err = c.Unmarshal(pages[len(pages)-copy(pages[len(pages)-len(data):], data):], back)
					clear(pages[len(pages)-len(data):])
				}
				if err != nil || !reflect.DeepEqual(back, v) {
					t.Fatalf("%s, %s: %v\n%v\n got %.3000s\nwant %.3000s", c.Name(), level, err, goType, must(std.Marshal(back)), must(std.Marshal(v)))
				}
				if level == simd.Plain {
					first = data
				}
				ordered := i >= len(plain) || !strings.Contains(goType.String(), "map[")
				if len(data) != len(first) || ordered && !bytes.Equal(data, first) {
					t.Fatalf("%s: %s differs from its twin for %v:\n%.300x\n%.300x", c.Name(), level, goType, data, first)
				}
			})
		}
	}
}

func TestStringsAreNotReadPastTheirEnds(t *testing.T) {
	pages := testkit.Guarded(t, 300)
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		testkit.OnEachKernel(func(simd.Level) {
			for n := range 200 {
				for _, last := range []string{"x", "é", "\""} {
					text := strings.Repeat("y", n) + last
					for _, place := range [][]byte{pages[:len(text)], pages[len(pages)-len(text):]} {
						copy(place, text)
						survives(t, c, box[string]{mem.String(place)})
					}
				}
			}
		})
	})
}

type box[T any] struct {
	V T `json:"v" yard:"1"`
}

type tree struct {
	Name     string           `json:"name" yard:"1"`
	Children []tree           `json:"children,omitempty" yard:"2"`
	Next     *tree            `json:"next,omitempty" yard:"3"`
	ByName   map[string]*tree `json:"by_name,omitempty" yard:"4"`
}

type (
	innermost struct {
		First  string `json:"first,omitempty" yard:"1"`
		Second int    `json:"second" yard:"2"`
	}
	Middle   struct{ innermost }
	Optional struct {
		Third bool `json:"third" yard:"3"`
	}
	outer struct {
		Middle
		*Optional
		Secret string `json:"-"`
		hidden int
	}
)

// money has a JSON method of its own, and text methods that would lose it.
type money struct{ Amounts []testkit.Decimal }

func (m *money) UnmarshalJSON(data []byte) error {
	type plain money
	return std.Unmarshal(data, (*plain)(m))
}

func (m money) MarshalJSON() ([]byte, error) {
	type plain money
	return std.Marshal(plain(m))
}

func (money) MarshalText() ([]byte, error) { return nil, nil }
func (*money) UnmarshalText([]byte) error  { return nil }

func TestOneStructMeansTheSameEverywhere(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, outer{Middle: Middle{innermost{Second: 2}}})
		survives(t, c, outer{Optional: &Optional{}})
		survives(t, c, tree{Children: []tree{{Name: "a"}}, Next: &tree{}, ByName: map[string]*tree{"": {Name: "b"}}})
		survives(t, c, box[*bool]{new(false)})
		survives(t, c, box[[]*int]{[]*int{nil, new(0)}})
		survives(t, c, box[testkit.Decimal]{testkit.NewDecimal("19.90")})
		survives(t, c, box[money]{money{[]testkit.Decimal{testkit.NewDecimal("99999999999999.999"), testkit.NewDecimal("1.50")}}})
		survives(t, c, box[*big.Int]{new(big.Int).Lsh(big.NewInt(-3), 200)})
		survives(t, c, box[map[netip.Addr]testkit.ID]{map[netip.Addr]testkit.ID{netip.IPv6Loopback(): {1, 2, 3, 4}}})
		survives(t, c, box[float64]{math.Copysign(0, -1)})
		survives(t, c, []box[int]{{1}, {0}})
		survives(t, c, map[string][]string{"k": {"", "v"}})
		survives(t, c, "just a string")
		if data := must(c.Marshal(&outer{Secret: "hunter2", hidden: 1})); bytes.Contains(data, []byte("hunter2")) {
			t.Errorf("the secret is in %q", data)
		}
	})
}

func TestDeepAndLongValuesDecode(t *testing.T) {
	deep := tree{}
	for range 600 {
		deep = tree{Next: new(deep)}
	}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, deep)
		survives(t, c, box[[]tree]{make([]tree, testkit.Cases(200_000))})
	})
}

func TestTimesKeepWhatTheFormatCan(t *testing.T) {
	when := time.Date(2024, 2, 29, 1, 2, 3, 456_789_012, time.FixedZone("", 8*3600))
	type times struct {
		Native  time.Time   `yard:"1"`
		Text    *time.Time  `yard:"2,rfc3339"`
		Seconds time.Time   `yard:"3,unix"`
		Millis  []time.Time `yard:"4,unixmilli"`
	}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		var back times
		if err := into(c, &times{when, &when, when, []time.Time{when}}, &back); err != nil {
			t.Fatal(err)
		}
		native := when.Format(time.RFC3339Nano)
		if c.Name() == "yard/msgpack" || c.Name() == "yard/protobuf" {
			native = when.UTC().Format(time.RFC3339Nano)
		}
		want := `{"Native":"` + native + `","Text":"2024-02-29T01:02:03.456789012+08:00","Seconds":"2024-02-28T17:02:03Z","Millis":["2024-02-28T17:02:03.456Z"]}`
		if got := must(std.Marshal(back)); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		var counts struct {
			Seconds int64 `yard:"3"`
		}
		if err := into(c, &times{Seconds: when}, &counts); err != nil || counts.Seconds != when.Unix() {
			t.Errorf("unix is %d, %v", counts.Seconds, err)
		}
		survives(t, c, times{})
	})
}

func TestRequiredFieldsAreWrittenAndDemanded(t *testing.T) {
	type strict struct {
		N    int      `json:"n,omitempty" yard:"1,required"`
		List []string `json:"list" yard:"2,required"`
	}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, strict{})
		err := into(c, box[struct{}]{}, new(box[strict]))
		if wantError(t, err, codec.ErrRequired, "/v"); !strings.Contains(err.Error(), `"n"`) {
			t.Error(err)
		}
	})
}

func TestNumbersNeverWrap(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		wantError(t, into(c, box[int]{300}, new(box[int8])), codec.ErrRange, "/v")
		wantError(t, into(c, box[[]int64]{[]int64{1, math.MinInt32 - 1, 1, 1}}, new(box[[]int32])), codec.ErrRange, "/v/1")
		wantError(t, into(c, box[int]{-1}, new(box[uint32])), codec.ErrRange, "/v")
		if err := into(c, box[float64]{1.5}, new(box[int])); err == nil {
			t.Error("1.5 went into an int")
		}
		if c.Name() != "yard/protobuf" { // whose wire does not say which of the two it is
			wantError(t, into(c, box[[]uint64]{[]uint64{1 << 63, 1 << 63}}, new(box[[]int64])), codec.ErrRange, "/v/0")
			wantError(t, into(c, box[[]int64]{[]int64{math.MinInt64, -1}}, new(box[[]uint64])), codec.ErrRange, "/v/0")
		}
	})
}

func TestIntegersInAnInterfaceAreInt64(t *testing.T) {
	for _, c := range codecs(codec.Options{})[1:3] {
		var got []any
		err := into(c, []any{uint8(1), -200, uint32(1 << 31), uint64(math.MaxInt64), uint64(1 << 63), float32(1)}, &got)
		if want := []any{int64(1), int64(-200), int64(1 << 31), int64(math.MaxInt64), uint64(1 << 63), 1.0}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %#v, %v", c.Name(), got, err)
		}
	}
}

type failing struct{}

var errFailing = errors.New("out of order")

func (failing) MarshalJSON() ([]byte, error) { return nil, errFailing }
func (*failing) UnmarshalJSON([]byte) error  { return errFailing }

func TestWhatCannotBeEncodedIsAnErrorWithItsPath(t *testing.T) {
	loop, selfMap, selfSlice := &tree{}, map[string]any{}, []any{nil}
	loop.Next, selfMap["a"], selfMap["b"], selfSlice[0] = loop, selfMap, selfMap, selfSlice
	var selfPointer any
	selfPointer = &selfPointer
	type endless *endless
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		fails := func(v any, class error, path string) {
			t.Helper()
			out, err := c.Append([]byte("kept"), v)
			if wantError(t, err, class, path); string(out) != "kept" {
				t.Errorf("dst became %.40q", out)
			}
		}
		for _, v := range []any{loop, selfMap, selfSlice, selfPointer, &box[any]{selfMap}} {
			fails(v, codec.ErrTooDeep, "")
		}
		fails(&box[[]failing]{make([]failing, 1)}, errFailing, "/v/0")
		fails(&box[chan int]{}, codec.ErrType, "")
		fails(new(endless), codec.ErrType, "")
		fails(&struct {
			N int `yard:"1,unix"`
		}{}, codec.ErrType, "")
		if c.Name() == "yard/cbor" || c.Name() == "yard/protobuf" {
			for _, text := range []string{"\xff", "a longer string that ends badly \xe5\x95", strings.Repeat("é", 63) + "x\xc3"} {
				fails(&box[[]string]{[]string{"", text}}, codec.ErrUnsupported, "/v/1")
			}
		}
		wantError(t, into(c, box[any]{1}, new(box[failing])), errFailing, "/v")
		for _, target := range []any{nil, 1, (*int)(nil)} {
			wantError(t, into(c, 1, target), codec.ErrType, "")
		}
	})
}

func TestOptions(t *testing.T) {
	tooSmall := errors.New("too small")
	options := codec.Options{
		DisallowUnknownFields: true, NaN: codec.NaNError, Limits: codec.Limits{MaxDepth: 3, MaxSize: 100},
		Validate: func(v any) error {
			if b, ok := v.(*box[int]); ok && b.V < 10 {
				return tooSmall
			}
			return nil
		},
	}
	for i, c := range codecs(options) {
		free := codecs(codec.Options{})[i]
		decode := func(from, to any) error { return c.Unmarshal(must(free.Marshal(from)), to) }
		deep := &tree{Next: &tree{Next: &tree{Next: &tree{Next: &tree{}}}}}
		survives(t, c, box[int]{10})
		wantError(t, decode(box[int]{9}, new(box[int])), tooSmall, "")
		wantError(t, decode(box[int]{9}, new(struct{})), codec.ErrUnknownField, "")
		wantError(t, decode(strings.Repeat("x", 101), new(string)), codec.ErrTooLarge, "")
		wantError(t, decode(deep, new(tree)), codec.ErrTooDeep, "/next/next")
		wantError(t, into(c, deep, nil), codec.ErrTooDeep, "/next/next")
		wantError(t, into(c, &box[[]float64]{[]float64{0, math.Inf(1)}}, nil), codec.ErrUnsupported, "/v/1")
	}
	null := codec.Options{NaN: codec.NaNNull}
	for _, c := range []codec.Codec{must(json.New(null)), must(cbor.New(null)), must(msgpack.New(null))} {
		back := box[*float64]{new(1.0)}
		if err := into(c, &box[float64]{math.NaN()}, &back); err != nil || back.V != nil {
			t.Errorf("%s: %v, %v", c.Name(), back, err)
		}
	}
	for _, bad := range []codec.Options{null, {NaN: 9}, {Limits: codec.Limits{MaxDepth: -1}}, {Limits: codec.Limits{MaxSize: codec.MaxSize + 1}}} {
		if _, err := protobuf.New(bad); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}
