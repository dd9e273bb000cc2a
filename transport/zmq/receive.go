//go:build zmq

package zmq

import (
	"context"
	"fmt"

	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// receive returns a message's frames, which are borrowed until the next call. If the
// message is too large, its error is a *transport.MessageError.
func (s *socket) receive(ctx context.Context) ([][]byte, error) {
	// Beside the payload there may be a topic and a header. An empty frame still costs memory.
	const allowance, frameCost = 1 << 10, 1
	clear(s.frames)
	s.frames = s.frames[:0]
	room := s.options.MaxSize + allowance
	if err := s.watcher.countMessage(); err != nil {
		return nil, err
	}
	for more, started := true, false; more; {
		frame, err := s.zmq.RecvBytes(0)
		// A message arrives whole or not at all, so only the wait for its first frame can time out.
		if err != nil && timedOut(err) && !started {
			if err := s.stopped(ctx); err != nil {
				return nil, err
			}
			if err := s.watcher.check(idleGrace); err != nil {
				return nil, err
			}
			continue
		}
		if err == nil {
			more, err = s.zmq.GetRcvmore()
		}
		if err != nil {
			return nil, fmt.Errorf("zmq: receiving: %w", err)
		}
		started = true
		// Once the room is used up it stays at -1, and the rest of the message is read and dropped.
		room = max(room-max(len(frame), frameCost), -1)
		if room >= 0 {
			s.frames = append(s.frames, frame)
		}
	}
	if room < 0 {
		return nil, &transport.MessageError{Err: envelope.TooLarge(s.options.MaxSize)}
	}
	return s.frames, nil
}

// decode decodes the frames that receive returned into v. Its error is a *transport.MessageError.
func (s *socket) decode(frames [][]byte, v any) error {
	payload, err := envelope.Parse(frames, s.options.BareType)
	switch {
	case err != nil:
		return envelope.Unusable(payload.ContentType, err, v)
	case payload.ContentType == errorType:
		return envelope.Unusable(errorType, remoteError(payload.Data), v)
	}
	return envelope.Unpack(&s.options.Options, "", payload, v)
}
