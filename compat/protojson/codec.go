package protojson

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine/msgjson"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	_ "github.com/marshalyard/yard/internal/engine/msgreflect" // It shows messages to the guard and to a rollout.
)

// Codec returns the package's functions as a codec named "yard/protojson". Its values must be proto.Messages.
//
// Its content type is application/protobuf+json. It also serves application/json wherever no other codec does.
func Codec() codec.Codec { return NewCodec(MarshalOptions{}, UnmarshalOptions{}) }

// NewCodec is Codec with options.
func NewCodec(marshal MarshalOptions, unmarshal UnmarshalOptions) codec.Codec {
	return &messageCodec{marshal: marshal, unmarshal: unmarshal}
}

type messageCodec struct {
	msglayout.OwnCodec
	marshal   MarshalOptions
	unmarshal UnmarshalOptions
}

func (*messageCodec) Name() string        { return "yard/protojson" }
func (*messageCodec) ContentType() string { return mediatype.ProtoJSON }

func (c *messageCodec) Marshal(v any) ([]byte, error) {
	m, ok := v.(proto.Message)
	if !ok {
		return nil, notAMessage(v)
	}
	return c.marshal.Marshal(m)
}

func (c *messageCodec) Append(dst []byte, v any) ([]byte, error) {
	m, ok := v.(proto.Message)
	if !ok {
		return dst, notAMessage(v)
	}
	return c.marshal.append(dst, m)
}

func (c *messageCodec) Unmarshal(data []byte, v any) error {
	m, ok := v.(proto.Message)
	if !ok {
		return notAMessage(v)
	}
	return c.unmarshal.Unmarshal(data, m)
}

func notAMessage(v any) error {
	cause := fmt.Sprintf("%T is not a proto.Message", v)
	return msgjson.NewError(fault.ErrType, cause, "pass a pointer to a generated message, or use codec/json for a plain struct")
}
