package guardtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/segmentio"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// trusting stands for a library that must not see the input at all.
func trusting(format string) codec.Codec {
	return &adapterutil.Codec{ID: "trusting", MediaType: format, UnmarshalFunc: func([]byte, any) error { return nil }}
}

var untypedMsgp = &adapterutil.Codec{ID: "msgp", MediaType: "application/x-msgpack", UnmarshalFunc: func(data []byte, v any) (err error) {
	*v.(*any), _, err = msgp.ReadIntfBytes(data)
	return err
}}

func nestedMessages(levels int) []byte { return nestedUnder("\x0a", levels) }

func nestedUnder(tag string, levels int) []byte {
	var backwards []byte
	for range levels {
		head := binary.AppendUvarint([]byte(tag), uint64(len(backwards)))
		slices.Reverse(head)
		backwards = append(backwards, head...)
	}
	slices.Reverse(backwards)
	return backwards
}

func TestInputThatWouldKillTheProcessIsAnError(t *testing.T) {
	const deep = 3_000_000
	packers := []codec.Codec{vmihailenco.Codec(), untypedMsgp, trusting(mediatype.MsgPack)}
	for _, c := range []struct {
		codecs []codec.Codec
		data   string
		want   error
	}{
		{packers, "\xdd\xff\xff\xff\xff", codec.ErrSyntax},
		{packers, "\x81\xa1a\xdf\xff\xff\xff\xff", codec.ErrSyntax},
		{packers, "\xc6\xff\xff\xff\xff", codec.ErrSyntax},
		{packers, strings.Repeat("\xdc\x3f\xff", 9000) + strings.Repeat("\xc0", 53_000), codec.ErrSyntax},
		{packers, strings.Repeat("\xdd\x00\x00\x3f\xff", 16_000), codec.ErrTooDeep},
		{packers, strings.Repeat("\x91", deep) + "\x00", codec.ErrTooDeep},
		{packers, "\x01\x02", codec.ErrSyntax},
		{[]codec.Codec{fxamacker.Codec(), trusting(mediatype.CBOR)}, strings.Repeat("\xc6", deep) + "\x00", codec.ErrTooDeep},
		{[]codec.Codec{trusting(mediatype.CBOR)}, "\x9b\x00\x00\x00\xff\xff\xff\xff\xff", codec.ErrSyntax},
		{[]codec.Codec{jsoniter.Fastest(), segmentio.Codec(), trusting("application/vnd.api+json; v=2")}, strings.Repeat("[", deep) + strings.Repeat("]", deep), codec.ErrTooDeep},
		{[]codec.Codec{trusting(mediatype.Protobuf)}, string(nestedMessages(50_000)), codec.ErrTooDeep},
		{[]codec.Codec{trusting(mediatype.Protobuf)}, string(protowire.AppendBytes([]byte{0x0A}, nestedUnder("\x8a\x80\x80\x80\x80\x01", 50_000))), codec.ErrTooDeep},
		{[]codec.Codec{trusting(mediatype.Protobuf)}, strings.Repeat("\x0b", deep), codec.ErrTooDeep},
		{[]codec.Codec{trusting(mediatype.Protobuf)}, "\x0a\xff\xff\xff\x7f", codec.ErrSyntax},
	} {
		for _, library := range c.codecs {
			if err := codec.Guard(library, codec.Limits{}).Unmarshal([]byte(c.data), new(any)); !errors.Is(err, c.want) {
				t.Errorf("%s on %.12q: got %.200v", library.Name(), c.data, err)
			}
		}
	}
}

func TestAHugeMapCannotHideInAnExtension(t *testing.T) {
	type message struct {
		At    time.Time
		Inner []struct {
			Extra map[string]any `json:"extra"`
		}
	}
	g := codec.Guard(vmihailenco.Codec(), codec.Limits{})
	const hidden = "\xd7\xff\xdf\x7f\xff\xff\xff\x00\x00\x00" // a timestamp, to any scan
	for _, data := range []string{"\x81\xa5Inner\x91\x81\xa5extra" + hidden, "\x92\xc0\x91\x91" + hidden} {
		if err := g.Unmarshal([]byte(data), new(message)); !errors.Is(err, codec.ErrKind) {
			t.Errorf("%q: got %v", data, err)
		}
	}
	type Base struct{ Meta map[string]any }
	type derived struct {
		Skipped int `msgpack:"-"`
		Base
	}
	for _, data := range []string{"\x81\xa4Base\x81\xa4Meta" + hidden, "\x91" + hidden} {
		if err := g.Unmarshal([]byte(data), new(derived)); !errors.Is(err, codec.ErrKind) {
			t.Errorf("%q: got %v", data, err)
		}
	}
	var got message
	if err := g.Unmarshal([]byte("\x82\xa2At"+hidden+"\xa5Inner\x91\x81\xa5extra\x81\xa1t"+hidden), &got); err != nil || got.At.IsZero() || len(got.Inner[0].Extra) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheGuardsLimitsAreExact(t *testing.T) {
	for format, nested := range map[string]func(int) []byte{
		mediatype.JSON: func(n int) []byte {
			return []byte(strings.Repeat("[", n) + `"[\"[` + "\xff" + `"` + strings.Repeat("]", n))
		},
		mediatype.CBOR:     func(n int) []byte { return append(bytes.Repeat([]byte{0x81}, n), 0) },
		mediatype.MsgPack:  func(n int) []byte { return append(bytes.Repeat([]byte{0x91}, n), 0) },
		mediatype.Protobuf: nestedMessages,
	} {
		g := codec.Guard(codec.Guard(trusting(format), codec.Limits{MaxDepth: 5}), codec.Limits{MaxSize: 30})
		for levels, want := range map[int]error{5: nil, 6: codec.ErrTooDeep, 31: codec.ErrTooLarge} {
			if err := g.Unmarshal(nested(levels), new(any)); !errors.Is(err, want) {
				t.Errorf("%s, %d levels: got %v", format, levels, err)
			}
		}
	}
}

type link struct {
	Next   *link
	List   []any
	Parent *link `json:"-"`
}

func TestACycleIsAnErrorWhereTheCodecWouldFollowIt(t *testing.T) {
	ring, list, tree := new(link), []any{nil}, map[string]any{}
	ring.Next, list[0], tree["a"] = ring, list, []any{tree}
	var self any
	self = &self
	for _, library := range []codec.Codec{jsoniter.Fastest(), fxamacker.Codec(), vmihailenco.Codec(), gob.Codec()} {
		g := codec.Guard(library, codec.Limits{})
		for _, v := range []any{ring, link{List: list}, tree, self} {
			if out, err := g.Append([]byte("kept"), v); !errors.Is(err, codec.ErrTooDeep) || string(out) != "kept" {
				t.Errorf("%s on %T: got %.200v", library.Name(), v, err)
			}
		}

		shared, parent := new(link), new(link)
		parent.Next = &link{Parent: parent}
		for range 100 {
			shared = &link{Next: shared}
		}
		if _, err := g.Marshal([]*link{shared, shared}); err != nil {
			t.Errorf("%s on a shared value: %v", library.Name(), err)
		}
		if _, err := g.Marshal(parent); errors.Is(err, codec.ErrTooDeep) != (library.Name() == "gob") {
			t.Errorf(`%s on a cycle through json:"-": %.200v`, library.Name(), err)
		}
	}
	if _, err := codec.Guard(stdjson.Codec(), codec.Limits{MaxDepth: 2}).Marshal(map[string][][]int{"k": {{1}}}); err == nil || !strings.Contains(err.Error(), "in /k/0") {
		t.Errorf("got %v", err)
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	g := codec.Guard(&adapterutil.Codec{
		ID: "fragile", MediaType: "text/x",
		AppendFunc: func([]byte, any) ([]byte, error) { panic("boom") }, UnmarshalFunc: func([]byte, any) error { panic("boom") },
	}, codec.Limits{})
	_, fresh := g.Marshal(1)
	out, onto := g.Append([]byte("kept"), 1)
	for _, err := range []error{fresh, onto, g.Unmarshal(nil, new(int))} {
		if !errors.Is(err, codec.ErrPanic) || err.Error() != "fragile: panic: boom" || string(out) != "kept" {
			t.Errorf("got %q, %v", out, err)
		}
	}
}

func TestTheGuardPassesWhatIsSound(t *testing.T) {
	want := link{Next: &link{List: []any{"a", map[string]any{"b": 1.5}}}}
	for _, library := range []codec.Codec{stdjson.Codec(), fxamacker.Codec(), vmihailenco.Codec(), gob.Codec()} {
		g, got := codec.Guard(library, codec.Limits{}), link{}
		data, err := g.Marshal(&want)
		if err := errors.Join(err, g.Unmarshal(data, &got)); err != nil || !reflect.DeepEqual(got, want) || g.Name() != library.Name() {
			t.Errorf("%s: got %+v, %v", g.Name(), got, err)
		}
	}
}

type (
	tagged struct {
		Shown  *tagged `json:"-" msgpack:"shown" cbor:"shown"`
		Hidden *tagged `msgpack:"-" cbor:"-"`
	}
	ownJSON struct{ Loop map[string]ownJSON }
)

func (*ownJSON) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

func TestTheGuardGoesByALibrarysOwnTagsAndMethods(t *testing.T) {
	shown, hidden, own := new(tagged), new(tagged), ownJSON{map[string]ownJSON{}}
	shown.Shown, hidden.Hidden, own.Loop["a"] = shown, hidden, own
	for _, c := range []struct {
		library codec.Codec
		v       any
		want    error
	}{
		{vmihailenco.Codec(), shown, codec.ErrTooDeep}, {fxamacker.Codec(), shown, codec.ErrTooDeep}, {vmihailenco.Codec(), hidden, nil},
		{fxamacker.Codec(), &own, nil}, {vmihailenco.Codec(), &own, codec.ErrTooDeep}, {jsoniter.Fastest(), own, codec.ErrTooDeep},
	} {
		if _, err := codec.Guard(c.library, codec.Limits{}).Marshal(c.v); !errors.Is(err, c.want) {
			t.Errorf("%s on %T: got %.200v", c.library.Name(), c.v, err)
		}
	}
}
