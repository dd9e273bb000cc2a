//go:build zmq

package zmq

import (
	"context"
	"fmt"
	"slices"
	"syscall"

	"github.com/pebbe/zmq4"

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
	if err := s.countMessage(); err != nil {
		return nil, err
	}
	from, frame, err := s.awaitMessage(ctx)
	if err != nil {
		return nil, err
	}
	// A message arrives whole or not at all, so its other frames need no wait.
	for {
		// Once the room is used up it stays at -1, and the rest of the message is read and dropped.
		room = max(room-max(len(frame), frameCost), -1)
		if room >= 0 {
			s.frames = append(s.frames, frame)
		}
		more, err := from.zmq.GetRcvmore()
		if err == nil && more {
			frame, err = from.zmq.RecvBytes(0)
		}
		if err != nil {
			return nil, fmt.Errorf("zmq: receiving: %w", err)
		}
		if !more {
			break
		}
	}
	if room < 0 {
		return nil, &transport.MessageError{Err: envelope.TooLarge(s.options.MaxSize)}
	}
	return s.frames, nil
}

// awaitMessage returns the first frame of the next message, and the link that has the rest.
func (s *socket) awaitMessage(ctx context.Context) (from *link, frame []byte, err error) {
	for {
		// A client's reply comes by the link that took its request.
		if len(s.links) == 1 || s.kind == zmq4.REQ {
			from = s.current
			frame, err = from.zmq.RecvBytes(0)
		} else {
			from, frame, err = s.readAnyLink()
		}
		if err == nil {
			s.current = from
			return from, frame, nil
		}
		if !timedOut(err) {
			return nil, nil, fmt.Errorf("zmq: receiving: %w", err)
		}
		if err := s.stopped(ctx); err != nil {
			return nil, nil, err
		}
		if err := s.check(idleGrace); err != nil {
			return nil, nil, err
		}
	}
}

// readAnyLink reads a frame from the links in turn. Like a single link, it times out after pollInterval.
func (s *socket) readAnyLink() (*link, []byte, error) {
	// A poll is too slow for every message, but without one a busy link would shut out the others.
	const roundsPerPoll = 16
	for {
		if len(s.readable) == 0 || s.reads >= roundsPerPoll*len(s.readable) {
			if err := s.pollLinks(); err != nil {
				return nil, nil, err
			}
		}
		i := s.reads % len(s.readable)
		l := s.readable[i]
		frame, err := l.zmq.RecvBytes(zmq4.DONTWAIT)
		if err == nil || !timedOut(err) {
			s.reads++
			return l, frame, err
		}
		s.readable = slices.Delete(s.readable, i, i+1)
	}
}

// pollLinks finds the links that have a message. It times out if there is none.
func (s *socket) pollLinks() error {
	poller := zmq4.NewPoller()
	for _, l := range s.links {
		poller.Add(l.zmq, zmq4.POLLIN)
	}
	states, err := poller.PollAll(pollInterval)
	if err != nil {
		return err
	}
	s.readable, s.reads = s.readable[:0], 0
	for i, state := range states {
		if state.Events&zmq4.POLLIN != 0 {
			s.readable = append(s.readable, s.links[i])
		}
	}
	if len(s.readable) == 0 {
		return syscall.EAGAIN
	}
	return nil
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
