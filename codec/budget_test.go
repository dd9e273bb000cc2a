package codec_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compatjson "github.com/marshalyard/yard/compat/json"
)

// A Kilobyte is large in memory, and may be empty on the wire.
type Kilobyte struct {
	ID      int        `json:"id,omitempty" yard:"1"`
	Padding [1016]byte `json:"-"`
}

type onlyID struct {
	ID int `json:"id,omitempty" yard:"1"`
}

// viaJSON travels as JSON in every format, and leaves the decoding to the JSON engine.
type viaJSON[T any] struct{ Items []T }

func (v viaJSON[T]) MarshalJSON() ([]byte, error) { return json.Marshal(struct{ Items []T }(v)) }

func isOverBudget(err error) bool {
	return errors.Is(err, codec.ErrTooLarge) && strings.Contains(err.Error(), "Limits.MaxMemory")
}

func memoryLimit(bytes int) codec.Options {
	return codec.Options{Limits: codec.Limits{MaxMemory: bytes}}
}

func TestEveryKindOfAllocationCountsAgainstMaxMemory(t *testing.T) {
	const count, limit = 4000, 128 << 10
	type embeds struct{ *Kilobyte }
	byName := map[string]onlyID{}
	for i := range count {
		byName[fmt.Sprint(i)] = onlyID{}
	}
	// Each case needs between 1 and 16 MiB.
	for name, c := range map[string]struct {
		sent   any
		target func() any
	}{
		"slice":             {make([]onlyID, count), func() any { return new([]Kilobyte) }},
		"pointers":          {make([]onlyID, count), func() any { return new([]*Kilobyte) }},
		"pointer fields":    {make([]box[onlyID], count), func() any { return new([]box[*Kilobyte]) }},
		"embedded pointers": {slices.Repeat([]onlyID{{1}}, count), func() any { return new([]embeds) }},
		"map":               {byName, func() any { return new(map[string]Kilobyte) }},
		"maps in any":       {box[any]{slices.Repeat([]any{map[string]any{"": nil}}, count)}, func() any { return new(box[any]) }},
		"lists in any":      {box[any]{slices.Repeat([]any{make([]any, 20)}, count)}, func() any { return new(box[any]) }},
		"through JSON":      {slices.Repeat([]viaJSON[onlyID]{{make([]onlyID, 10)}}, count/10), func() any { return new([]viaJSON[Kilobyte]) }},
		"long string":       {strings.Repeat("x", 4<<20), func() any { return new(string) }},
		"escaped string":    {strings.Repeat("x", 4<<20) + "\n", func() any { return new(string) }},
		"short strings":     {slices.Repeat([]string{strings.Repeat("x", 500)}, count), func() any { return new([]string) }},
		"bytes":             {make([]byte, 4<<20), func() any { return new([]byte) }},
	} {
		roomy := codecs(memoryLimit(16 << 20))
		for i, tight := range codecs(memoryLimit(limit)) {
			data := must(tight.Marshal(c.sent))
			var err error
			allocated := allocatedBy(t, func() { err = tight.Unmarshal(data, c.target()) })
			// JSON's tape is not counted, and takes some bytes for each byte of input.
			if !isOverBudget(err) || allocated > 4*limit+min(8*len(data), 3<<20) {
				t.Errorf("%s, %s: allocated %d bytes for %d of input, and gave %v", tight.Name(), name, allocated, len(data), err)
			}
			if err := roomy[i].Unmarshal(data, c.target()); err != nil {
				t.Errorf("%s, %s: with enough memory it gave %v", tight.Name(), name, err)
			}
		}
	}
}

func TestContainersOfUnknownLengthCountAgainstMaxMemory(t *testing.T) {
	c := must(cbor.New(memoryLimit(64 << 10)))
	list := "\x9f" + strings.Repeat("\xf6", 20000) + "\xff"
	entries := []byte{0xbf}
	for i := range 20000 {
		entries = append(entries, 0x19, byte(i>>8), byte(i), 0xf6)
	}
	entries = append(entries, 0xff)
	for target, data := range map[any]string{new([]Kilobyte): list, new(any): list, new(map[int]Kilobyte): string(entries), new(any): string(entries)} {
		if err := c.Unmarshal([]byte(data), target); !isOverBudget(err) {
			t.Errorf("%x… into %T gave %v", data[0], target, err)
		}
	}
}

func TestTheDefaultBudgetRefusesAGigabyteFromAMegabyte(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		data := must(c.Marshal(box[[]onlyID]{make([]onlyID, 1<<20)}))
		err := c.Unmarshal(data, new(box[[]Kilobyte]))
		if failure, _ := errors.AsType[*codec.Error](err); !isOverBudget(err) || failure.Path == "" || failure.Offset < 0 {
			t.Errorf("got %v", err)
		}
	})
	if got := (codec.Limits{}).Memory(codec.MaxSize); got < 100*codec.MaxSize {
		t.Errorf("the largest input may use only %d bytes", got)
	}
	if memoryLimit(-1).Check() == nil {
		t.Error("a negative limit was accepted")
	}
}

func TestEachRecordOfAStreamHasItsOwnBudget(t *testing.T) {
	options := memoryLimit(100 << 10)
	j, c, m, p := must(json.New(options)), must(cbor.New(options)), must(msgpack.New(options)), must(protobuf.New(options))
	var stream bytes.Buffer
	type decoder interface{ Decode(any) error }
	for i, pair := range []struct {
		encoder
		decoder
	}{
		{j.NewEncoder(&stream), j.NewDecoder(&stream)}, {j.NewEncoder(&stream), j.NewLineDecoder(&stream)},
		{c.NewEncoder(&stream), c.NewDecoder(&stream)}, {m.NewEncoder(&stream), m.NewDecoder(&stream)},
		{p.NewEncoder(&stream), p.NewDecoder(&stream)},
	} {
		lengths := []int{90, 90, 110, 90}
		for _, length := range lengths {
			if err := pair.Encode(make([]onlyID, length)); err != nil {
				t.Fatal(err)
			}
		}
		for _, length := range lengths {
			err := pair.Decode(new([]Kilobyte))
			if length > 100 && !isOverBudget(err) || length < 100 && err != nil {
				t.Errorf("stream %d: %d elements gave %v", i, length, err)
			}
		}
	}
}

func TestCompatJSONHasNoBudget(t *testing.T) {
	// A pointer-free slice that is never written to costs only address space.
	type huge struct {
		Padding [1 << 20]byte `json:"-"`
	}
	data := must(json.Marshal(make([]onlyID, 520)))
	if err := json.Unmarshal(data, new([]huge)); !isOverBudget(err) {
		t.Errorf("codec/json gave %v", err)
	}
	if err := compatjson.Unmarshal(data, new([]huge)); err != nil {
		t.Errorf("compat/json gave %v", err)
	}
}
