package scrub

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

// volume has the form of Kubernetes' types: JSON flattens its source, and Protobuf does not.
type volume struct {
	Source `json:",inline" protobuf:"bytes,2,opt,name=source"`

	Sizes  map[string]struct{} `protobuf:"bytes,3,rep,name=sizes"`
	Owner  struct{}            `protobuf:"bytes,4,opt,name=owner,customtype=Owner"`
	Choice any                 `protobuf_oneof:"choice"`
}

type Source struct {
	Path  string  `protobuf:"bytes,1,opt,name=path"`
	Modes []int32 `protobuf:"varint,2,rep,packed,name=modes"`
}

type chosenSource struct {
	Source *Source `protobuf:"bytes,5,opt,name=source,oneof"`
}

func (*volume) ProtoMessage() {}

func (*volume) XXX_OneofWrappers() []any { return []any{(*chosenSource)(nil)} }

func TestAnOlderMessageIsReadByItsTags(t *testing.T) {
	const (
		source = "\x12\x0e\x0a\x08margaret\x12\x02\x61\x62"
		sizes  = "\x1a\x12\x0a\x06apollo\x12\x08\x0a\x06eleven"
		owner  = "\x22\x08hahahaha" // These letters are also four fields with numbers in them.
		choice = "\x2a\x0a\x0a\x08hamilton"
	)
	original := []byte(source + sizes + owner + choice)
	out, err := New(mediatype.Protobuf, reflect.TypeFor[volume](), func([]byte) error { return nil }).Message(original)
	check(t, err)
	for _, secret := range []string{"margaret", "apollo", "eleven", "hahahaha", "hamilton"} {
		at := bytes.Index(original, []byte(secret))
		if bytes.Contains(out, []byte(secret)) {
			t.Errorf("%s is readable in %q", secret, out)
		}
		copy(out[at:], secret)
	}
	if !bytes.Equal(out, original) {
		t.Errorf("more than the strings changed: %q", out)
	}
}
