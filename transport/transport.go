// Package transport is what the transports below it share: the codecs, compression and
// limits of a connection, and the error for a message that cannot be used.
//
//	options := transport.Options{Codecs: transport.Use(cbor.Default()), Compression: transport.Zstd}
//	out, err := zmq.NewSender[Order](zmq.Options{Options: options, Connect: []string{"tcp://127.0.0.1:5555"}})
//	err = out.Send(ctx, order.UserID, &order)
//
// Each message carries its content type, so a stream can change its format at any point.
package transport

import (
	"context"
	"errors"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/rollout"
)

// A Sender sends values of one type. The key is for a switch's canary, and in Kafka also
// the record's. Send is done with v when it returns.
type Sender[T any] interface {
	Send(ctx context.Context, key string, v *T) error
	// Close waits for what is queued, until ctx ends.
	Close(ctx context.Context) error
}

// A Compression is a way to pack a payload.
type Compression string

// The compressions, named as in HTTP's Content-Encoding.
const (
	None Compression = ""
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)

// The defaults of Options.
const (
	DefaultCompressAbove = 1 << 10
	DefaultMaxSize       = 16 << 20
)

// Options are those of every transport.
type Options struct {
	// Codecs is a *rollout.Switch, or the result of Use.
	Codecs Codecs
	// Compression applies to a payload of more than CompressAbove bytes, if it makes that
	// smaller. A receiver undoes any, whatever its own options.
	Compression   Compression
	CompressAbove int
	// MaxSize bounds a payload that is sent or received, both before and after decompression.
	MaxSize int
	// BareType is the content type of messages that do not give theirs. "" means that of
	// the codec that is stable when the connection is opened.
	BareType string
	// Report receives the errors that no call can return; nil means a warning through slog.Default.
	Report func(error)
}

// The classes of a MessageError, beside the codecs' own.
var (
	ErrEnvelope    = errors.New("malformed envelope") // It also covers an unknown version or compression, and a wrong number of chunks.
	ErrTooLarge    = codec.ErrTooLarge
	ErrContentType = rollout.ErrContentType
)

// A MessageError is about one message that was received. The connection is sound, and the next message can be read.
type MessageError struct {
	ContentType string // It is empty if the fault came before the content type was read.
	Err         error
}

func (e *MessageError) Error() string { return "transport: unusable message: " + e.Err.Error() }
func (e *MessageError) Unwrap() error { return e.Err }
