package codec_test

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compat "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/testkit"
)

// These tests count calls and bytes, and never time.

type calls struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var jsonPackages = map[string]calls{
	"codec/json":  {json.Marshal, json.Unmarshal},
	"compat/json": {compat.Marshal, compat.Unmarshal},
}

var allPackages = map[string]calls{
	"codec/json":     jsonPackages["codec/json"],
	"compat/json":    jsonPackages["compat/json"],
	"codec/cbor":     {cbor.Marshal, cbor.Unmarshal},
	"codec/msgpack":  {msgpack.Marshal, msgpack.Unmarshal},
	"codec/protobuf": {protobuf.Marshal, protobuf.Unmarshal},
}

// allocatedBy returns how many bytes work allocates, starting with empty pools.
func allocatedBy(t *testing.T, work func()) int {
	t.Helper()
	if testkit.Race {
		t.Skip("counts memory, and the race detector makes pools drop theirs")
	}
	var before, after runtime.MemStats
	liveBytes()
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// wantLinear fails the test if ten times the size costs much more than ten times as much.
func wantLinear(t *testing.T, name string, size int, cost func(size int) int) {
	t.Helper()
	cost(1) // This builds the plans.
	small, large := cost(size/10), cost(size)
	if large > 20*small {
		t.Errorf("%s: size %d costs %d, and size %d costs %d", name, size/10, small, size, large)
	}
}

// A hookedTree has methods that call the package under test again, as is usual for a type that adds to the default.
type hookedTree struct {
	Next  *hookedTree `json:"next,omitempty"`
	Value float64     `json:"value,omitempty"`
	Text  string      `json:"text,omitempty"`
}

type plainTree hookedTree

var (
	treePackage calls
	treeCalls   int
)

func (t *hookedTree) MarshalJSON() ([]byte, error) {
	treeCalls++
	return treePackage.marshal((*plainTree)(t))
}

func (t *hookedTree) UnmarshalJSON(data []byte) error {
	treeCalls++
	return treePackage.unmarshal(data, (*plainTree)(t))
}

func TestAFailureAtTheLeafCallsEachMarshalerOnce(t *testing.T) {
	const depth = 18
	root := &hookedTree{Value: math.NaN()}
	for range depth - 1 {
		root = &hookedTree{Next: root}
	}
	for innerName, inner := range jsonPackages {
		for name, outer := range allPackages {
			treePackage, treeCalls = inner, 0
			if _, err := outer.marshal(&box[*hookedTree]{root}); err == nil || treeCalls != depth {
				t.Errorf("%s around %s: %d calls, and %v", name, innerName, treeCalls, err)
			}
		}
	}
}

func nestedJSON(depth int, leaf string) []byte {
	return []byte(strings.Repeat(`{"next":`, depth) + leaf + strings.Repeat("}", depth))
}

func TestARecursiveUnmarshalerDoesNotCopyAtEachLevel(t *testing.T) {
	for name, p := range jsonPackages {
		treePackage = p
		wantLinear(t, name, 1000, func(depth int) int {
			data := nestedJSON(depth, `{"text":"`+strings.Repeat("x", 500*depth)+`"}`)
			treeCalls = 0
			cost := allocatedBy(t, func() { must(0, p.unmarshal(data, new(hookedTree))) })
			if treeCalls != depth+1 || depth == 1000 && cost > 16<<20 {
				t.Errorf("%s: depth %d takes %d calls and %d bytes", name, depth, treeCalls, cost)
			}
			return cost
		})
	}
}

func TestAWrongLeafIsNotDescribedAgainAtEachLevel(t *testing.T) {
	cost := func(p calls, depth int) int {
		treePackage = p
		data := nestedJSON(depth, `{"value":"wrong"}`)
		return allocatedBy(t, func() {
			if p.unmarshal(data, new(hookedTree)) == nil {
				t.Error("got no error")
			}
		})
	}
	wantLinear(t, "codec/json", 2000, func(depth int) int { return cost(jsonPackages["codec/json"], depth) })
	if release.V2 {
		wantLinear(t, "compat/json", 2000, func(depth int) int { return cost(jsonPackages["compat/json"], depth) })
		return
	}
	// Go 1.26 gives the error its whole path at each level, and compat/json must return the same.
	ours, theirs := cost(jsonPackages["compat/json"], 1000), cost(calls{std.Marshal, std.Unmarshal}, 1000)
	if ours > theirs*3/2 {
		t.Errorf("compat/json allocates %d bytes, and encoding/json %d", ours, theirs)
	}
}

// A binaryTree is a tree for the formats' own unmarshalers.
type binaryTree struct {
	Next *binaryTree `json:"next,omitempty"`
	Text string      `json:"text,omitempty"`
}

type plainBinaryTree binaryTree

func (t *binaryTree) UnmarshalCBOR(data []byte) error {
	return cbor.Unmarshal(data, (*plainBinaryTree)(t))
}

func (t *binaryTree) UnmarshalMsgpack(data []byte) error {
	return msgpack.Unmarshal(data, (*plainBinaryTree)(t))
}

func TestARecursiveBinaryUnmarshalerCostsLittleAtEachLevel(t *testing.T) {
	for _, c := range []codec.Codec{cbor.Default(), msgpack.Default()} {
		for _, isWrong := range []bool{false, true} {
			wantLinear(t, fmt.Sprint(c.Name(), ", wrong: ", isWrong), 1000, func(depth int) int {
				var v any = map[string]any{"text": strings.Repeat("x", 500*depth)}
				if isWrong {
					v = map[string]any{"text": true}
				}
				for range depth {
					v = map[string]any{"next": v}
				}
				data := must(c.Marshal(v))
				return allocatedBy(t, func() {
					if err := c.Unmarshal(data, new(binaryTree)); (err != nil) != isWrong {
						t.Errorf("got %.200v", err)
					}
				})
			})
		}
	}
}

func TestACycleIsFoundBeforeMuchIsWritten(t *testing.T) {
	type ring struct {
		Text string `json:"text" yard:"1"`
		Next *ring  `json:"next" yard:"2"`
	}
	v := &ring{Text: strings.Repeat("x", 20_000)}
	v.Next = v
	usual := allocatedBy(t, func() { _, _ = std.Marshal(v) })
	for name, p := range allPackages {
		cost := allocatedBy(t, func() {
			if _, err := p.marshal(v); err == nil {
				t.Errorf("%s: got no error", name)
			}
		})
		if cost > usual*3/2 {
			t.Errorf("%s allocates %d bytes, and encoding/json %d", name, cost, usual)
		}
	}
}

func TestARepeatedKeyDoesNotSizeAMap(t *testing.T) {
	const repeats = 200_000
	count := []byte{0x00, 0x03, 0x0d, 0x40}
	object := `{"v":{` + strings.Repeat(`"":0,`, repeats) + `"":0}}`
	inputs := map[string][]byte{
		"codec/json":     []byte(object),
		"compat/json":    []byte(object),
		"codec/cbor":     slices.Concat([]byte("\xa1\x61v\xba"), count, bytes.Repeat([]byte{0x60, 0}, repeats)),
		"codec/msgpack":  slices.Concat([]byte("\x81\xa1v\xdf"), count, bytes.Repeat([]byte{0xa0, 0}, repeats)),
		"codec/protobuf": bytes.Repeat([]byte{0x0a, 0}, repeats),
	}
	for name, p := range allPackages {
		targets := []any{new(box[map[string]int]), new(box[map[string]any])}
		if name != "codec/protobuf" {
			targets = append(targets, new(any))
		}
		for i := range targets {
			must(0, p.unmarshal(inputs[name], targets[i]))
			with := liveBytes()
			targets[i] = nil
			if held := with - liveBytes(); held > 16<<10 {
				t.Errorf("%s: target %d holds %d bytes", name, i, held)
			}
		}
	}
}

func TestALongValueInShortReadsIsNotCopiedForEachRead(t *testing.T) {
	for name, s := range streams {
		wantLinear(t, name, 200_000, func(length int) int {
			var data bytes.Buffer
			e := s.encoder(&data)
			must(0, e.Encode(box[string]{strings.Repeat("1", length)}))
			must(0, finish(e))
			return allocatedBy(t, func() { must(0, s.decoder(iotest.OneByteReader(&data)).Decode(new(box[string]))) })
		})
	}
	wantLinear(t, "digits", 1_000_000, func(length int) int {
		d := compat.NewDecoder(iotest.OneByteReader(strings.NewReader(strings.Repeat("1", length))))
		return allocatedBy(t, func() { must(0, d.Decode(new(compat.Number))) })
	})
}
