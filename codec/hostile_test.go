package codec_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

type victim struct {
	Text    string                    `json:"a" yard:"1"`
	Small   int16                     `json:"b" yard:"2"`
	Large   uint64                    `json:"c" yard:"3"`
	Floats  []float64                 `json:"d" yard:"4"`
	Ints    []int64                   `json:"e" yard:"5"`
	Any     any                       `json:"f" yard:"6"`
	When    time.Time                 `json:"g" yard:"7"`
	Wait    *time.Duration            `json:"h" yard:"8"`
	Map     map[int8][]string         `json:"i" yard:"9"`
	Fixed   [2]uint32                 `json:"j" yard:"10"`
	Bytes   []byte                    `json:"k" yard:"11"`
	Raw     std.RawMessage            `json:"l" yard:"12"`
	IDs     map[testkit.ID]std.Number `json:"m" yard:"13"`
	Single  float32                   `json:"n,string" yard:"14"`
	Nested  []box[box[bool]]          `json:"o" yard:"300"`
	Recurse []victim                  `json:"p" yard:"15"`
}

func sampleVictim(source *testkit.Source) *victim {
	v := new(victim)
	for field, value := range reflect.ValueOf(v).Elem().Fields() {
		if field.Name != "Recurse" && source.IntN(2) == 0 {
			value.Set(reflect.ValueOf(source.Value(field.Type)).Elem())
		}
	}
	return v
}

// withstand decodes data, which may be anything. What is accepted must encode again, and then be stable.
func withstand(t *testing.T, c codec.Codec, data []byte) {
	for _, target := range []any{new(victim), new(any)} {
		if err := c.Unmarshal(data, target); err != nil {
			if e, ok := errors.AsType[*codec.Error](err); !ok || e.Offset < 0 || e.Offset > int64(len(data)) {
				t.Fatalf("%s: %x: no position in %v", c.Name(), data, err)
			}
			continue
		}
		again, err := c.Marshal(target)
		if err == nil {
			err = c.Unmarshal(again, reflect.New(reflect.TypeOf(target).Elem()).Interface())
		}
		if err != nil && !errors.Is(err, codec.ErrUnsupported) && !errors.As(err, new(*std.MarshalerError)) && !errors.Is(err, codec.ErrSyntax) {
			t.Fatalf("%s: %x: %v", c.Name(), data, err)
		}
	}
	parse := map[string]func([]byte) (dom.Value, error){
		"yard/cbor":    func(data []byte) (dom.Value, error) { return dom.ParseCBOR(nil, data) },
		"yard/msgpack": func(data []byte) (dom.Value, error) { return dom.ParseMsgPack(nil, data) },
	}[c.Name()]
	if parse == nil {
		return
	}
	if v, err := parse(data); err == nil {
		if text, err := v.AppendJSON(nil); err == nil && !std.Valid(text) {
			t.Fatalf("%s: %x became %s", c.Name(), data, text)
		}
		if out, err := v.AppendCBOR(nil); err == nil {
			must(dom.ParseCBOR(nil, out))
		}
		if out, err := v.AppendMsgPack(nil); err == nil {
			must(dom.ParseMsgPack(nil, out))
		}
	}
}

func TestDamagedAndTruncatedInputIsAnErrorOrAValue(t *testing.T) {
	source, pages := testkit.NewSource(2), testkit.Guarded(t, 1<<20)
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		for range testkit.Cases(300) {
			data := must(c.Marshal(sampleVictim(source)))
			for range min(len(data), 10) {
				damaged, cut := source.Damage(data), data[:source.IntN(len(data))]
				withstand(t, c, pages[len(pages)-copy(pages[len(pages)-len(damaged):], damaged):])
				cut = pages[len(pages)-copy(pages[len(pages)-len(cut):], cut):]
				// A Protobuf message that is cut between fields is still a message.
				if err := c.Unmarshal(cut, new(victim)); c.Name() != "yard/protobuf" || err != nil {
					wantError(t, err, codec.ErrSyntax, "")
				}
			}
			wantError(t, c.Unmarshal(append(data, 0), new(victim)), codec.ErrSyntax, "")
		}
	})
}

func TestDeclaredLengthsAreNotTrusted(t *testing.T) {
	type nest []nest
	all := codecs(codec.Options{})
	for c, inputs := range map[codec.Codec][]string{
		all[1]: {"\x9b\x00\xff\xff\xff\xff\xff\xff\xff", "\xba\xff\xff\xff\xff", "\x5a\x7f\xff\xff\xff", string(bytes.Repeat([]byte("\x99\x40\x00"), 27_000))},
		all[2]: {"\xdd\xff\xff\xff\xff", "\xdf\x7f\xff\xff\xff", "\xdb\xff\xff\xff\xff", "\xc9\x7f\xff\xff\xff\x01", string(bytes.Repeat([]byte("\xdc\x40\x00"), 27_000))},
		all[3]: {"\x0a\xff\xff\xff\xff\x07", "\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", string(bytes.Repeat([]byte{0x13}, 80_000))},
	} {
		for _, input := range inputs {
			for _, target := range []any{new(any), new(nest), new([]victim), new(map[string]victim), new(victim), new(dom.Value)} {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				err := c.Unmarshal([]byte(input), target)
				if runtime.ReadMemStats(&after); err == nil || after.TotalAlloc-before.TotalAlloc > 4<<20 {
					t.Errorf("%s: %.10x into %T: %d bytes allocated; %.100v", c.Name(), input, target, after.TotalAlloc-before.TotalAlloc, err)
				}
			}
		}
	}
}

func TestVeryDeepInputIsAnError(t *testing.T) {
	all := codecs(codec.Options{})
	for c, openers := range map[codec.Codec][]string{all[0]: {"["}, all[1]: {"\x81", "\x9f", "\xc6", "\xd9\xd9\xf7", "\xa1\x61p\x81"}, all[2]: {"\x91", "\x81\xa1p\x91"}} {
		for _, opener := range openers {
			data := append(bytes.Repeat([]byte(opener), testkit.Cases(1_000_000)), 0)
			wantError(t, c.Unmarshal(data, new(any)), codec.ErrTooDeep, "")
			if c.Unmarshal(data, new(victim)) == nil {
				t.Errorf("%s: %x is accepted", c.Name(), opener)
			}
		}
	}
}

func fuzzDecoder(f *testing.F, c codec.Codec) {
	source := testkit.NewSource(3)
	for range 40 {
		f.Add(must(c.Marshal(sampleVictim(source))))
	}
	f.Fuzz(func(t *testing.T, data []byte) { withstand(t, c, data) })
}

func FuzzCBOR(f *testing.F)     { fuzzDecoder(f, codecs(codec.Options{})[1]) }
func FuzzMsgPack(f *testing.F)  { fuzzDecoder(f, codecs(codec.Options{})[2]) }
func FuzzProtobuf(f *testing.F) { fuzzDecoder(f, codecs(codec.Options{})[3]) }
