package proto

import (
	"fmt"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	_ "github.com/marshalyard/yard/internal/engine/msgreflect" // It shows messages to the guard and to a rollout.
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Codec returns the package's functions as a codec named "yard/proto". A value that is not a Message is
// an error that wraps codec.ErrType. Its other errors are protobuf-go's.
func Codec() codec.Codec { return messageCodec{} }

type messageCodec struct{ msglayout.OwnCodec }

func (messageCodec) Name() string { return "yard/proto" }

func (messageCodec) ContentType() string { return mediatype.Protobuf }

func (messageCodec) Marshal(v any) ([]byte, error) {
	m, ok := v.(Message)
	if !ok {
		return nil, notAMessage(v)
	}
	return Marshal(m)
}

func (messageCodec) Append(dst []byte, v any) ([]byte, error) {
	m, ok := v.(Message)
	if !ok {
		return dst, notAMessage(v)
	}
	return Append(dst, m)
}

func (messageCodec) Unmarshal(data []byte, v any) error {
	m, ok := v.(Message)
	if !ok {
		return notAMessage(v)
	}
	if !m.ProtoReflect().IsValid() {
		return fault.New(pbwire.Format, fault.ErrType, fmt.Sprintf("cannot decode into a nil %T", v), "pass a pointer to a message")
	}
	return Unmarshal(data, m)
}

func notAMessage(v any) error {
	return fault.New(pbwire.Format, fault.ErrType, fmt.Sprintf("%T is not a proto.Message", v),
		"pass a pointer to a generated message, or use codec/protobuf for a plain struct")
}
