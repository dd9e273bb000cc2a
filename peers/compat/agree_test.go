package compat

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	fxamacker "github.com/fxamacker/cbor/v2"
	vmihailenco "github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/cbor"
	"github.com/marshalyard/yard/compat/msgpack"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // vmihailenco/msgpack logs each name that a struct repeats.
	os.Exit(m.Run())
}

// A pair is a library and its replacement.
type pair struct {
	name      string
	ours      codec.Codec
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

func msgpackPair(options msgpack.Options) pair {
	ours, err := msgpack.New(options)
	if err != nil {
		panic(err)
	}
	return pair{
		name: fmt.Sprintf("msgpack%v", options),
		ours: ours,
		marshal: func(v any) ([]byte, error) {
			var out bytes.Buffer
			e := vmihailenco.NewEncoder(&out)
			e.SetCustomStructTag(options.CustomStructTag)
			e.UseCompactInts(options.UseCompactInts)
			err := e.Encode(v)
			return out.Bytes(), err
		},
		unmarshal: func(data []byte, v any) error {
			d := vmihailenco.NewDecoder(bytes.NewReader(data))
			d.SetCustomStructTag(options.CustomStructTag)
			return d.Decode(v)
		},
	}
}

var pairs = []pair{
	{"cbor", cbor.Codec(), fxamacker.Marshal, fxamacker.Unmarshal},
	msgpackPair(msgpack.Options{}),
	msgpackPair(msgpack.Options{CustomStructTag: "json"}),
	msgpackPair(msgpack.Options{CustomStructTag: "json", UseCompactInts: true}),
}

// safely turns a panic of one of the libraries into an error.
func safely(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

// readsAlike reports whether the library reads data into a type, and fails the test unless the replacement then gives the same value.
func (p pair) readsAlike(t *testing.T, data []byte, goType reflect.Type) bool {
	t.Helper()
	want, got := reflect.New(goType), reflect.New(goType)
	if safely(func() error { return p.unmarshal(data, want.Interface()) }) != nil {
		return false
	}
	err := p.ours.Unmarshal(data, got.Interface())
	if err != nil || !reflect.DeepEqual(got.Elem().Interface(), withOurTypes(want.Elem().Interface())) {
		t.Fatalf("%.300s from %.100x: %v\n%s", goType, data, err, difference(fmt.Sprintf("%#v", got.Elem()), fmt.Sprintf("%#v", want.Elem())))
	}
	return true
}

// withOurTypes replaces fxamacker/cbor's own types in a decoded tree with those of the same names in compat/cbor.
func withOurTypes(v any) any {
	switch v := v.(type) {
	case fxamacker.ByteString:
		return cbor.ByteString(v)
	case fxamacker.SimpleValue:
		return cbor.SimpleValue(v)
	case fxamacker.Tag:
		return cbor.Tag{Number: v.Number, Content: withOurTypes(v.Content)}
	case []any:
		for i := range v {
			v[i] = withOurTypes(v[i])
		}
	case map[any]any:
		if v == nil {
			return v
		}
		converted := map[any]any{}
		for key, value := range v {
			converted[withOurTypes(key)] = withOurTypes(value)
		}
		return converted
	}
	return v
}

// difference shows two texts from a little before they first differ.
func difference(ours, theirs string) string {
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same] == theirs[same] {
		same++
	}
	from := max(same-80, 0)
	return fmt.Sprintf("  ours %.200s\ntheirs %.200s", ours[from:], theirs[from:])
}

func TestRandomTypesAgreeInBothDirections(t *testing.T) {
	cases := 800
	if testing.Short() {
		cases = 200
	}
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			written, read := 0, 0
			for seed := range uint64(cases) {
				s := &source{Rand: rand.New(rand.NewPCG(seed, 1)), smallMaps: seed%3 != 0}
				goType := s.structType(int(seed % 3))
				if seed%10 == 0 {
					goType = s.structType(2)
				}
				v := reflect.New(goType)
				s.fill(v.Elem(), 3)
				var theirs []byte
				err := safely(func() (err error) {
					theirs, err = p.marshal(v.Interface())
					return err
				})
				if err != nil {
					continue
				}
				written++
				ours, err := p.ours.Marshal(v.Interface())
				if err != nil || len(ours) != len(theirs) || s.smallMaps && !bytes.Equal(ours, theirs) {
					t.Fatalf("seed %d: %v\n%s", seed, err, difference(hex.EncodeToString(ours), hex.EncodeToString(theirs)))
				}
				byValue, err := p.ours.Marshal(v.Elem().Interface())
				if err != nil || len(byValue) != len(ours) {
					t.Fatalf("seed %d, by value: %v", seed, err)
				}
				// vmihailenco/msgpack writes two fields that have one name, reads both into the second, and wraps what does not fit.
				wraps := p.name != "cbor" && errors.Is(p.ours.Unmarshal(theirs, reflect.New(goType).Interface()), codec.ErrRange)
				if !wraps && p.readsAlike(t, theirs, goType) && p.readsAlike(t, ours, goType) {
					read++
				}
				p.readsAlike(t, theirs, reflect.TypeFor[any]())
			}
			if written < cases*9/10 || read < cases*7/10 {
				t.Errorf("the library wrote only %d and read only %d of %d values", written, read, cases)
			}
		})
	}
}

// A stored value may have been written from another version of the type.
func TestAValueOfOneTypeIsReadAsAnotherAsTheLibraryDoes(t *testing.T) {
	for _, p := range pairs[:2] {
		t.Run(p.name, func(t *testing.T) {
			s := &source{Rand: rand.New(rand.NewPCG(2, 2)), smallMaps: true}
			read := 0
			for _, from := range leaves {
				for range 6 {
					v := reflect.New(from)
					s.fill(v.Elem(), 2)
					data, err := p.ours.Marshal(map[string]any{"V": v.Interface()})
					if err != nil {
						t.Fatal(err)
					}
					for _, to := range leaves {
						holder := reflect.StructOf([]reflect.StructField{{Name: "V", Type: to}})
						// fxamacker/cbor takes any map for a big.Int, as for a struct with no fields, and gives zero.
						isMapForBigInt := to == reflect.TypeFor[*big.Int]() && data[3]>>5 == 5
						if !isMapForBigInt && !wraps(p, data, holder) && p.readsAlike(t, data, holder) {
							read++
						}
					}
				}
			}
			if read < 1000 {
				t.Errorf("only %d conversions were compared", read)
			}
		})
	}
}

// wraps reports whether the library takes an integer that does not fit, which the replacement refuses.
func wraps(p pair, data []byte, holder reflect.Type) bool {
	var stored struct{ V any }
	target := reflect.New(holder)
	if p.unmarshal(data, &stored) != nil || safely(func() error { return p.unmarshal(data, target.Interface()) }) != nil {
		return false
	}
	from, to := reflect.ValueOf(stored.V), target.Elem().Field(0)
	if !from.CanInt() && !from.CanUint() {
		return false
	}
	switch {
	case to.CanInt():
		return fmt.Sprintf("%d", stored.V) != fmt.Sprint(to.Int())
	case to.CanUint():
		return fmt.Sprintf("%d", stored.V) != fmt.Sprint(to.Uint())
	}
	return to.CanFloat() && from.CanUint() && to.Float() < 0
}

func TestTheExamplesOfRFC8949AreReadAsFxamackerReadsThem(t *testing.T) {
	targets := append(typesOf([]int{}, [2]int{}, map[any]any{}, map[int]int{}, struct{ A, B any }{}, fxamacker.RawTag{}), leaves...)
	for _, example := range []string{
		"1bffffffffffffffff", "c249010000000000000000", "3bffffffffffffffff", "c349010000000000000000", "c24101", "c34101", "f93c00", "fa47c35000", "f97c00",
		"f7", "f0", "f8ff", "c074323031332d30332d32315432303a30343a30305a", "c11a514b67b0", "c1fb41d452d9ec200000", "d74401020304", "d9d9f701",
		"d82076687474703a2f2f7777772e6578616d706c652e636f6d", "5f42010243030405ff", "7f657374726561646d696e67ff", "9f010203ff", "9f01ff",
		"bf61610161629f0203ffff", "a201020304", "a1d8254101f5", "a2616101614102", "a3616201616102616203", "c48221196ab3",
	} {
		data, _ := hex.DecodeString(example)
		read := 0
		for _, target := range targets {
			isQuirk := data[0] == 0xF0 || data[0] == 0xF8 || data[0]>>5 == 5 && target == reflect.TypeFor[*big.Int]()
			if (!isQuirk || target.Kind() == reflect.Interface) && target != reflect.TypeFor[map[string]any]() && pairs[0].readsAlike(t, data, target) {
				read++
			}
		}
		if read == 0 {
			t.Errorf("nothing read %s", example)
		}
	}
}

func TestTheLibrariesOwnTypesWorkInAStruct(t *testing.T) {
	type withCBOR struct {
		Tag    fxamacker.Tag
		Raw    fxamacker.RawMessage  `cbor:",omitempty"`
		Bytes  fxamacker.ByteString  `cbor:",omitempty"`
		Simple fxamacker.SimpleValue `cbor:",omitempty"`
	}
	type withMsgpack struct {
		Raw vmihailenco.RawMessage
		Err error
	}
	for i, values := range [][]any{
		{withCBOR{}, withCBOR{fxamacker.Tag{Number: 900, Content: "x"}, []byte{1}, "b", 99}},
		{withMsgpack{Raw: []byte{0x91, 1}}, withMsgpack{[]byte{2}, io.ErrClosedPipe}},
	} {
		for _, v := range values {
			theirs, _ := pairs[i].marshal(v)
			ours, err := pairs[i].ours.Marshal(v)
			if err != nil || !bytes.Equal(ours, theirs) || !pairs[i].readsAlike(t, theirs, reflect.TypeOf(v)) {
				t.Errorf("%+v gave %x, %v; want %x", v, ours, err, theirs)
			}
		}
	}
}
