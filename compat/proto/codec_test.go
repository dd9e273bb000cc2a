package proto_test

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/codec"
	yard "github.com/marshalyard/yard/compat/proto"
)

func TestTheCodecCarriesAMessage(t *testing.T) {
	c, back := yard.Codec(), new(descriptorpb.FileDescriptorProto)
	data, err := c.Marshal(sample())
	check(t, err)
	check(t, c.Unmarshal(data, back))
	if c.Name() != "yard/proto" || !proto.Equal(back, sample()) {
		t.Errorf("%s gives %v", c.Name(), back)
	}
}

func TestTheCodecRefusesWhatIsNoMessage(t *testing.T) {
	c := yard.Codec()
	_, marshalErr := c.Marshal(struct{}{})
	_, appendErr := c.Append(nil, nil)
	for _, err := range []error{marshalErr, appendErr, c.Unmarshal(nil, new(int)), c.Unmarshal(nil, (*descriptorpb.FileOptions)(nil))} {
		if !errors.Is(err, codec.ErrType) {
			t.Errorf("got %v", err)
		}
	}
}
