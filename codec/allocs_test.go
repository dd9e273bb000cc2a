//go:build !race && !nounsafe

package codec_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func TestAnOrderEncodesWithNoAllocationAndDecodesWithAtMostTwo(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		testkit.OnEachKernel(func(level simd.Level) {
			for _, order := range workload.Orders(20, 1) {
				var (
					data []byte
					back workload.Order
				)
				encode := testing.AllocsPerRun(20, func() { data = must(c.Append(data[:0], &order)) })
				decode := testing.AllocsPerRun(20, func() { back = workload.Order{}; must(0, c.Unmarshal(data, &back)) })
				if encode > 0 || decode > 2 {
					t.Fatalf("%s: %v and %v allocations", level, encode, decode)
				}
			}
		})
	})
}

type manyMaps struct {
	Texts   map[string]string         `json:"texts" yard:"1"`
	Structs map[string]box[string]    `json:"structs" yard:"2"`
	Lists   map[int64][]string        `json:"lists" yard:"3"`
	Small   map[int8]bool             `json:"small" yard:"4"`
	Nested  box[map[string]*box[int]] `json:"nested" yard:"5"`
}

func TestEncodingAMapAllocatesNothing(t *testing.T) {
	for _, size := range []int{1, 8, 100} {
		v := manyMaps{map[string]string{}, map[string]box[string]{}, map[int64][]string{}, map[int8]bool{}, box[map[string]*box[int]]{map[string]*box[int]{}}}
		anything := map[string]any{}
		for i := range size {
			key := fmt.Sprint("key ", i)
			v.Texts[key], v.Structs[key], v.Nested.V[key] = key, box[string]{key}, &box[int]{i}
			v.Lists[int64(i)], v.Small[int8(i)] = []string{key}, true
			anything[key] = []any{map[string]any{key: 1.5}, key, box[int]{i}}
		}
		for _, c := range append(codecs(codec.Options{}), codecs(codec.Options{Deterministic: true})...) {
			values := []any{&v, v, anything}
			if c.Name() == "yard/protobuf" {
				values = values[:2] // A message must be a struct.
			}
			for _, value := range values {
				var data []byte
				if n := testing.AllocsPerRun(20, func() { data = must(c.Append(data[:0], value)) }); n > 0 {
					t.Errorf("%s: %v allocations for a %T of %d", c.Name(), n, value, size)
				}
			}
		}
	}
}

func TestAStreamForOneMessageAllocatesLittleButItself(t *testing.T) {
	order := &workload.Orders(1, 1)[0]
	type decoder interface{ Decode(any) error }
	check := func(name string, newEncoder func(io.Writer) encoder, newDecoder func(io.Reader) decoder) {
		var (
			data   bytes.Buffer
			reader bytes.Reader
			back   workload.Order
		)
		encode := testing.AllocsPerRun(50, func() {
			data.Reset()
			must(0, newEncoder(&data).Encode(order))
		})
		// Two of the decoder's allocations are the order's, as in a call.
		decode := testing.AllocsPerRun(50, func() {
			reader.Reset(data.Bytes())
			back = workload.Order{}
			must(0, newDecoder(&reader).Decode(&back))
		})
		if encode > 1 || decode > 4 {
			t.Errorf("%s: %v and %v allocations", name, encode, decode)
		}
	}
	check("json", streams["lines"].encoder, func(r io.Reader) decoder { return json.NewDecoder(r) })
	for _, name := range []string{"lines", "cbor", "msgpack", "protobuf"} {
		check(name, streams[name].encoder, func(r io.Reader) decoder { return streams[name].decoder(r) })
	}
}
