package protojson_test

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/types/known/typepb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/protojson"
)

func TestACodecUsesItsOptions(t *testing.T) {
	c := protojson.NewCodec(protojson.MarshalOptions{UseProtoNames: true}, protojson.UnmarshalOptions{DiscardUnknown: true})
	field := new(typepb.Field)
	check(t, c.Unmarshal([]byte(`{"jsonName":"a","other":1}`), field))
	marshalled, err := c.Marshal(field)
	check(t, err)
	both, err := c.Append(marshalled, field)
	if err != nil || string(both) != `{"json_name":"a"}{"json_name":"a"}` {
		t.Errorf("got %s (%v)", both, err)
	}
}

func TestTheCodecRefusesAPlainStruct(t *testing.T) {
	c, plain := protojson.Codec(), new(struct{ Name string })
	_, marshalErr := c.Marshal(plain)
	_, appendErr := c.Append(nil, plain)
	for _, err := range []error{marshalErr, appendErr, c.Unmarshal([]byte("{}"), plain)} {
		if !errors.Is(err, codec.ErrType) {
			t.Errorf("got %v", err)
		}
	}
}
