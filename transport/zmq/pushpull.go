//go:build zmq

package zmq

import (
	"context"

	"github.com/pebbe/zmq4"
)

// A Sender is a PUSH socket, which deals its messages out among its peers. It implements transport.Sender.
type Sender[T any] struct{ *socket }

// NewSender opens a sender.
func NewSender[T any](options Options) (*Sender[T], error) {
	s, err := open(zmq4.PUSH, options, nil)
	if err != nil {
		return nil, err
	}
	return &Sender[T]{s}, nil
}

// Send queues v, and waits while every peer's queue is full. The key is for a switch's
// canary, and is not sent. If ctx ends first, nothing was queued.
func (s *Sender[T]) Send(ctx context.Context, key string, v *T) error {
	if err := s.acquire(ctx); err != nil {
		return err
	}
	defer s.release()
	return s.sendValue(ctx, "", key, v)
}

// A Receiver is a PULL socket.
type Receiver[T any] struct{ *socket }

// NewReceiver opens a receiver.
func NewReceiver[T any](options Options) (*Receiver[T], error) {
	s, err := open(zmq4.PULL, options, nil)
	if err != nil {
		return nil, err
	}
	return &Receiver[T]{s}, nil
}

// Receive waits for a message and decodes it into v. After a *transport.MessageError or
// ErrPossibleLoss, call it again for the next one.
func (r *Receiver[T]) Receive(ctx context.Context, v *T) error {
	if err := r.acquire(ctx); err != nil {
		return err
	}
	defer r.release()
	zero(v)
	frames, err := r.receive(ctx)
	if err != nil {
		return err
	}
	return r.decode(frames, v)
}

// zero keeps the last message from showing through the next, or passing for one that failed.
func zero[T any](v *T) {
	if v != nil {
		var nothing T
		*v = nothing
	}
}
