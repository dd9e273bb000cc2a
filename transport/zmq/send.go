//go:build zmq

package zmq

import (
	"context"
	"fmt"
	"math"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/transport/internal/envelope"
)

// encode returns v's frames, borrowed until the next call.
func (s *socket) encode(key string, v any, bare bool) ([][]byte, error) {
	payload, err := s.packer.Pack(&s.options.Options, key, v, bare)
	if err != nil {
		return nil, err
	}
	if bare {
		s.frames = append(s.frames[:0], payload.Data)
		return s.frames, nil
	}
	return s.framer.Frames(payload, s.options.Chunk)
}

func (s *socket) sendValue(ctx context.Context, topic, key string, v any) error {
	frames, err := s.encode(key, v, s.options.Bare)
	if err != nil {
		return err
	}
	if topic != "" {
		if envelope.HasMagic([]byte(topic)) {
			return fmt.Errorf("zmq: the topic %q would be taken for an envelope", topic)
		}
		frames = append([][]byte{[]byte(topic)}, frames...)
	}
	return s.send(ctx, frames)
}

// send queues a message. It can wait only at the first frame, since libzmq counts whole messages against its high-water mark.
func (s *socket) send(ctx context.Context, frames [][]byte) error {
	bytes := 0
	for i := 0; i < len(frames); {
		var flags zmq4.Flag
		if i < len(frames)-1 {
			flags = zmq4.SNDMORE
		}
		_, err := s.zmq.SendBytes(frames[i], flags)
		switch {
		case err == nil:
			bytes += framed(len(frames[i]))
			i++
		case !timedOut(err):
			return fmt.Errorf("zmq: sending: %w", err)
		case i > 0:
			return s.abandon(frames[i+1:])
		case s.stopped(ctx) != nil:
			return s.stopped(ctx)
		default:
			s.watcher.report(s.watcher.check(sendGrace))
		}
	}
	s.sent.Add(uint64(bytes))
	if s.onlySends() {
		s.watcher.report(s.watcher.countMessage())
	}
	return nil
}

// abandon ends a message whose peer has gone in the middle. libzmq discards what is left
// of it, and would take the next message for that.
func (s *socket) abandon(rest [][]byte) error {
	if len(rest) > 0 {
		_, _ = s.zmq.SendBytes(nil, zmq4.DONTWAIT)
	}
	return fmt.Errorf("%w: the peer went away in the middle of one", ErrPossibleLoss)
}

// framed returns a frame's size on the wire (ZMTP 3.1).
func framed(size int) int {
	if size > math.MaxUint8 {
		return size + 9
	}
	return size + 2
}
