package codec_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/testkit"
)

// liveBytes returns the size of the heap. It takes two collections to empty a sync.Pool.
func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

type keepable struct {
	Text     string            `json:"text" yard:"1"`
	Pointer  *string           `json:"pointer" yard:"2"`
	Number   *int64            `json:"number" yard:"3"`
	Numbers  []int32           `json:"numbers" yard:"4"`
	Any      any               `json:"any" yard:"5"`
	Struct   *box[*string]     `json:"struct" yard:"6"`
	Map      map[string]string `json:"map" yard:"7"`
	Pointers []*string         `json:"pointers" yard:"8"`
	Long     *string           `json:"long" yard:"9"`
}

func keepableMessage() *keepable {
	text := "eleven byte"
	m := &keepable{
		Text: text, Pointer: &text, Number: new(int64(1 << 40)), Numbers: []int32{1, 2}, Any: text,
		Struct: &box[*string]{&text}, Map: map[string]string{"k": text}, Long: new(strings.Repeat("x", 20_000)),
	}
	for i := range 150 {
		m.Pointers = append(m.Pointers, new(fmt.Sprint("a string of some length, number ", i)))
	}
	return m
}

var keptParts = map[string]func(*keepable) any{
	"a string":              func(m *keepable) any { return m.Text },
	"a pointer to a string": func(m *keepable) any { return m.Pointer },
	"a pointer to a number": func(m *keepable) any { return m.Number },
	"a slice of numbers":    func(m *keepable) any { return m.Numbers },
	"an interface":          func(m *keepable) any { return m.Any },
	"a pointer to a struct": func(m *keepable) any { return m.Struct },
	"a map's value":         func(m *keepable) any { return m.Map["k"] },
	"a list's last element": func(m *keepable) any { return m.Pointers[len(m.Pointers)-1] },
}

func TestAKeptValueHoldsLittleElse(t *testing.T) {
	count := max(testkit.Cases(500), 100) // With fewer, the heap's noise would weigh on each value.
	for most, options := range map[int]codec.Options{4096: {}, 128: {OwnMemory: true}} {
		for _, c := range codecs(options) {
			data := must(c.Marshal(keepableMessage()))
			for name, part := range keptParts {
				kept := make([]any, count)
				for i := range kept {
					var m keepable
					must(0, c.Unmarshal(data, &m))
					kept[i] = part(&m)
				}
				with := liveBytes()
				clear(kept)
				if each := (with - liveBytes()) / count; each > most {
					t.Errorf("%s, %+v: %s holds %d bytes", c.Name(), options, name, each)
				}
				runtime.KeepAlive(kept)
			}
		}
	}
}

func TestAStreamDoesNotKeepTheBufferOfAHugeValue(t *testing.T) {
	huge := testkit.Cases(20 << 20)
	for name, s := range streams {
		var data bytes.Buffer
		e := s.encoder(&data)
		must(0, e.Encode(box[string]{strings.Repeat("x", huge)}))
		must(0, e.Encode(box[string]{"small"}))
		must(0, e.Encode(box[string]{"last"}))
		must(0, finish(e))

		before := liveBytes()
		d, idle := s.decoder(bytes.NewReader(data.Bytes())), s.encoder(io.Discard)
		for range 2 {
			var record box[string]
			must(0, d.Decode(&record))
			must(0, idle.Encode(&record))
		}
		if held := liveBytes() - before; held > huge/10 {
			t.Errorf("%s: the streams hold %d bytes", name, held)
		}
		var last box[string]
		if err := d.Decode(&last); err != nil || last.V != "last" || idle.Encode(last) != nil {
			t.Errorf("%s: the last record is %q, %v", name, last.V, err)
		}
		runtime.KeepAlive(data)
	}
}

// heldBy returns the bytes that each of some kept values holds.
func heldBy(keep func() any) int {
	kept := make([]any, 20)
	for i := range kept {
		kept[i] = keep()
	}
	with := liveBytes()
	clear(kept)
	held := (with - liveBytes()) / len(kept)
	runtime.KeepAlive(kept)
	return held
}

func TestARepeatedFieldDoesNotTieItsStringToAKeptPointer(t *testing.T) {
	type message struct {
		ID     *string   `yard:"1"`
		Body   *string   `yard:"2"`
		Others []*string `yard:"3"`
	}
	huge := strings.Repeat("x", 100_000)
	for _, others := range []int{0, 100} {
		first := message{ID: new("eleven byte"), Body: new("x"), Others: slices.Repeat([]*string{new("other")}, others)}
		for _, c := range codecs(codec.Options{}) {
			data := withRepeatedField(c, must(c.Marshal(first)), must(c.Marshal(struct {
				Body string `yard:"2"`
			}{huge})))
			held := heldBy(func() any {
				var m message
				if err := c.Unmarshal(data, &m); err != nil || *m.Body != huge {
					t.Fatalf("%s: the last body is not read: %v", c.Name(), err)
				}
				return m.ID
			})
			if held > 4096 {
				t.Errorf("%s, with %d other strings: the ID holds %d bytes", c.Name(), others, held)
			}
		}
	}
}

// withRepeatedField adds the one field of a second message to a first, which has fewer than 15.
func withRepeatedField(c codec.Codec, first, second []byte) []byte {
	switch c.Name() {
	case "yard/json":
		return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
	case "yard/protobuf":
		return slices.Concat(first, second)
	}
	return slices.Concat([]byte{first[0] + 1}, first[1:], second[1:])
}

type forgetful struct{}

func (forgetful) MarshalText() ([]byte, error) { return bytes.Repeat([]byte("x"), 500), nil }
func (*forgetful) UnmarshalText([]byte) error  { return nil }

func TestAKeptValueDoesNotHoldWhatItsUnmarshalersWereGiven(t *testing.T) {
	type item struct {
		ID      string     `yard:"1"`
		Dropped *forgetful `yard:"2"`
	}
	const items, ownBytes = 100, 100 * (24 + 11)
	for _, c := range codecs(codec.Options{}) {
		data := must(c.Marshal(box[[]item]{slices.Repeat([]item{{"eleven byte", new(forgetful)}}, items)}))
		held := heldBy(func() any {
			kept := new(box[[]item])
			must(0, c.Unmarshal(data, kept))
			return kept
		})
		if held > ownBytes+4096 {
			t.Errorf("%s: the list holds %d bytes", c.Name(), held)
		}
	}
}
