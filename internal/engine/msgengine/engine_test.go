package msgengine

import (
	"bytes"
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// The tests of compat/proto and of the module peers cover the rest of this package.

func TestAnUnrecognizedMessageInsideAnotherGoesToProtobufGo(t *testing.T) {
	layout, _ := msglayout.Of(new(typepb.Option))
	if layout == nil {
		t.Skip("this build recognizes no layout")
	}
	layout.Recognized = false

	options := []*typepb.Option{{Name: "short"}, {}, {Value: &anypb.Any{Value: bytes.Repeat([]byte{1}, 3*longestCopied)}}, {Name: "last"}}
	m := &typepb.Type{Name: "Order", Fields: []*typepb.Field{{Name: "id", Options: options}}, Options: options}
	want, _ := proto.Marshal(m)
	if got, err := Marshal(m, proto.MarshalOptions{}); err != nil || !bytes.Equal(got, want) {
		t.Errorf("wrote %x (%v), want %x", got, err, want)
	}
	for limit := range 5 {
		reader := proto.UnmarshalOptions{RecursionLimit: limit}
		back := new(typepb.Type)
		gotErr, wantErr := Unmarshal(want, back, &reader), reader.Unmarshal(want, new(typepb.Type))
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || wantErr == nil && !proto.Equal(back, m) {
			t.Errorf("with the limit %d, read %v (%v), want the error %v", limit, back, gotErr, wantErr)
		}
	}
}
