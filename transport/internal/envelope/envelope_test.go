package envelope

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/transport"
)

func options(t *testing.T, o transport.Options) *transport.Options {
	t.Helper()
	o.Codecs = transport.Use(json.Default(), vmihailenco.Codec())
	o, err := Resolve(o)
	if err != nil {
		t.Fatal(err)
	}
	return &o
}

func read(o *transport.Options, frames [][]byte, v any) error {
	p, err := Parse(frames, o.BareType)
	if err != nil {
		return Unusable(p.ContentType, err, v)
	}
	return Unpack(o, "", p, v)
}

var text = strings.Repeat("yard ", 10)

func TestTheEnvelopesBytesAreStable(t *testing.T) {
	for name, chunk := range map[string]int{"whole": 0, "chunked": 20, "spelled": 0} {
		payload, _ := new(Packer).Pack(options(t, transport.Options{}), "", text, false)
		if name == "spelled" {
			payload.ContentType = "application/vnd.shop+json"
		}
		frames, _ := new(Framer).Frames(payload, chunk)
		testkit.Golden(t, "testdata/"+name+".hex", []byte(strings.ReplaceAll(strings.Trim(fmt.Sprintf("%x", frames), "[]"), " ", "\n")+"\n"))
	}
}

// The compressed ones are only read, since a compressor may change its bytes.
func TestStoredEnvelopesOpen(t *testing.T) {
	for _, name := range []string{"whole", "chunked", "spelled", "gzip", "zstd"} {
		var frames [][]byte
		for line := range strings.Lines(string(testkit.ReadFile(t, "testdata/"+name+".hex"))) {
			var frame []byte
			_, _ = fmt.Sscanf(line, "%x", &frame)
			frames = append(frames, frame)
		}
		var got string
		if err := read(options(t, transport.Options{}), frames, &got); err != nil || got != text {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOnlyALargePayloadThatShrinksIsCompressed(t *testing.T) {
	for _, method := range []transport.Compression{transport.Gzip, transport.Zstd} {
		o := options(t, transport.Options{Compression: method, CompressAbove: 10})
		for v, want := range map[string]transport.Compression{"aaaaaaaa": "", "no gain in this": "", strings.Repeat(text, 100): method} {
			payload, _ := new(Packer).Pack(o, "", v, false)
			frames, _ := new(Framer).Frames(payload, 16)
			var got string
			if err := read(o, frames, &got); err != nil || got != v || payload.Compression != want {
				t.Errorf("%.10s: %q, %v", v, payload.Compression, err)
			}
		}
	}
}

func TestABadMessageIsAnErrorThatSaysWhy(t *testing.T) {
	header := func(version, compression, chunks byte, contentType string) string {
		return Magic + string([]byte{version, compression, 0, 0, chunks, byte(len(contentType))}) + contentType
	}
	bomb := bytes.Repeat([]byte(" "), 10<<20)
	for _, c := range []struct {
		frames []string
		class  error
		want   string
	}{
		{[]string{header(2, 0, 0, mediatype.JSON) + "[]"}, transport.ErrEnvelope, "version 2"},
		{[]string{Magic}, transport.ErrEnvelope, "cut short"},
		{[]string{header(1, 0, 0, mediatype.JSON)[:12]}, transport.ErrEnvelope, "cut short"},
		{[]string{header(1, 3, 0, mediatype.JSON)}, transport.ErrEnvelope, "unknown compression 3"},
		{[]string{header(1, 0, 3, mediatype.JSON), "[", "]"}, transport.ErrEnvelope, "declares 3 chunks and has 2"},
		{[]string{header(1, 0, 0, mediatype.JSON) + "[]", "x"}, transport.ErrEnvelope, "declares 0 chunks and has 1"},
		{[]string{header(1, 0, 1, mediatype.JSON) + "[", "]"}, transport.ErrEnvelope, "both"},
		{[]string{Magic + "\x01\x00\x05\x00\x00"}, transport.ErrContentType, "code 5"},
		{[]string{Magic + "\x01\x00\x00\x00\x00"}, transport.ErrEnvelope, "cut short"},
		{[]string{"[", "]"}, transport.ErrEnvelope, "no header"},
		{[]string{header(1, 0, 0, "text/\x1b")}, transport.ErrContentType, `text/\x1b`},
		{[]string{header(1, 1, 0, mediatype.JSON) + "[]"}, transport.ErrEnvelope, "damaged gzip"},
		{[]string{header(1, 2, 0, mediatype.JSON) + string(Compress(nil, []byte(text), transport.Zstd)[:12])}, transport.ErrEnvelope, "damaged zstd"},
		{[]string{header(1, 1, 0, mediatype.JSON) + string(Compress(nil, bomb, transport.Gzip))}, transport.ErrTooLarge, "decompressed"},
		{[]string{header(1, 2, 0, mediatype.JSON) + string(Compress(nil, bomb, transport.Zstd))}, transport.ErrTooLarge, "decompressed"},
		{[]string{string(bomb)}, transport.ErrTooLarge, "64 KiB"},
		{[]string{header(1, 0, 0, "application/x-msgpack") + "\xdd\xff\xff\xff\xff"}, codec.ErrSyntax, "unexpected end"},
		{[]string{`[1,"x"]`}, codec.ErrKind, "/1"},
	} {
		var frames [][]byte
		for _, frame := range c.frames {
			frames = append(frames, []byte(frame))
		}
		got := []int{7}
		err := read(options(t, transport.Options{MaxSize: 64 << 10}), frames, &got)
		if _, ok := errors.AsType[*transport.MessageError](err); !ok || !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.want) || !reflect.DeepEqual(got, []int(nil)) {
			t.Errorf("no %q: got %v, %v", c.want, got, err)
		}
	}
}

func TestNoBareMessageStartsLikeAnEnvelope(t *testing.T) {
	for _, format := range []string{mediatype.JSON, mediatype.CBOR, mediatype.MsgPack, mediatype.Protobuf} {
		for _, rest := range []string{"", "\x01", "\x01\x00\x00\x00\x00\x00\x00\x00"} {
			if guard.WellFormed(format, []byte(Magic+rest)) {
				t.Errorf("%s takes %q", format, Magic+rest)
			}
		}
	}
}

func TestAnUnusableMessageLeavesADynamicTargetEmptyAndUsable(t *testing.T) {
	full := wrapperspb.String("stale")
	target := dynamicpb.NewMessage(full.ProtoReflect().Descriptor())
	proto.Merge(target, full)
	_ = Unusable(protobufgo.Codec().ContentType(), errors.New("damaged"), target)
	if !proto.Equal(target, new(wrapperspb.StringValue)) {
		t.Errorf("the target has the descriptor %v", target.Descriptor())
	}
}
