//go:build zmq

package zmq

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A Publisher is a PUB socket. It never waits: a subscriber that is slow, or has not yet
// connected, misses messages. Report is told when one falls behind.
type Publisher[T any] struct{ *socket }

// NewPublisher opens a publisher.
func NewPublisher[T any](options Options) (*Publisher[T], error) {
	s, err := open(zmq4.PUB, options, func(s *zmq4.Socket) error { return s.SetXpubNodrop(true) })
	if err != nil {
		return nil, err
	}
	return &Publisher[T]{s}, nil
}

// Publish sends v after a frame with its topic, unless that is "". The key is for a switch's canary.
func (p *Publisher[T]) Publish(ctx context.Context, topic, key string, v *T) error {
	if err := p.acquire(ctx); err != nil {
		return err
	}
	defer p.release()
	return p.sendValue(ctx, topic, key, v)
}

// A Subscriber is a SUB socket.
type Subscriber[T any] struct {
	*socket
	prefixes []string
}

// NewSubscriber opens a subscriber to the topics that start with any of the prefixes, or to all if there is none.
func NewSubscriber[T any](options Options, prefixes ...string) (*Subscriber[T], error) {
	prefixes = slices.Clone(prefixes)
	if len(prefixes) == 0 {
		prefixes = []string{""}
	}
	s, err := open(zmq4.SUB, options, func(s *zmq4.Socket) (err error) {
		for _, prefix := range prefixes {
			err = errors.Join(err, s.SetSubscribe(prefix))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Subscriber[T]{s, prefixes}, nil
}

// Receive is Receiver.Receive, and also returns the message's topic.
func (s *Subscriber[T]) Receive(ctx context.Context, v *T) (topic string, err error) {
	if err := s.acquire(ctx); err != nil {
		return "", err
	}
	defer s.release()
	zero(v)
	frames, err := s.receive(ctx)
	if err != nil {
		return "", err
	}
	switch first := frames[0]; {
	case envelope.HasMagic(first):
		// The message has no topic.
	case len(frames) > 1:
		topic, frames = string(first), frames[1:]
	default:
		topic, frames[0] = s.cutTopic(first)
	}
	return topic, s.decode(frames, v)
}

// cutTopic reads the form "topic payload", which other programs often put in one frame.
// It does so only after a prefix that was asked for, since a payload may have spaces too.
func (s *Subscriber[T]) cutTopic(frame []byte) (topic string, payload []byte) {
	for _, prefix := range s.prefixes {
		if prefix != "" && bytes.HasPrefix(frame, []byte(prefix)) {
			if space := bytes.IndexByte(frame[len(prefix)-1:], ' '); space >= 0 {
				return string(frame[:len(prefix)-1+space]), frame[len(prefix)+space:]
			}
		}
	}
	return "", frame
}
