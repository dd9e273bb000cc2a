//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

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

// send queues a message, and waits until there is room for it.
func (s *socket) send(ctx context.Context, frames [][]byte) error {
	if s.tracksPeers && time.Since(s.checkedAt) > time.Millisecond {
		s.report(s.check(sendGrace))
	}
	for {
		queued, err := s.offer(frames)
		if err != nil {
			return err
		}
		if queued {
			break
		}
		s.report(s.check(sendGrace))
		if err := s.stopped(ctx); err != nil {
			return err
		}
	}
	bytes := 0
	for _, frame := range frames {
		bytes += framed(len(frame))
	}
	s.sent.Add(uint64(bytes))
	if s.onlySends() {
		s.report(s.countMessage())
	}
	return nil
}

// offer tries to queue a message, for no longer than pollInterval.
func (s *socket) offer(frames [][]byte) (queued bool, err error) {
	switch {
	case s.kind == zmq4.PUB:
		for _, l := range s.links {
			err = errors.Join(err, l.publish(frames))
		}
		return err == nil, err
	case len(s.links) == 1 || s.kind == zmq4.REP:
		return s.current.queue(frames, 0)
	}
	// Among several peers, one that is not there must not be dealt its share.
	for range s.links {
		s.turn = (s.turn + 1) % len(s.links)
		l := s.links[s.turn]
		if !l.connected {
			continue
		}
		queued, err = l.queue(frames, zmq4.DONTWAIT)
		if queued || err != nil {
			s.current = l
			return queued, err
		}
	}
	return false, s.awaitRoom()
}

// awaitRoom waits until a connected link has room or any link has an event, for no longer than pollInterval.
func (s *socket) awaitRoom() error {
	poller := zmq4.NewPoller()
	for _, l := range s.links {
		poller.Add(l.events, zmq4.POLLIN)
		if l.connected {
			poller.Add(l.zmq, zmq4.POLLOUT)
		}
	}
	if _, err := poller.Poll(pollInterval); err != nil {
		return fmt.Errorf("zmq: sending: %w", err)
	}
	return nil
}

// queue queues a message if there is room. Only the first frame can find none, since libzmq
// counts whole messages against its high-water mark. wait is the flag for that frame.
func (l *link) queue(frames [][]byte, wait zmq4.Flag) (queued bool, err error) {
	for i, frame := range frames {
		flags := wait
		if i > 0 {
			// If the peer has gone since the first frame, a call that may wait drops the message and succeeds.
			flags = zmq4.DONTWAIT
		}
		if i < len(frames)-1 {
			flags |= zmq4.SNDMORE
		}
		_, err := l.zmq.SendBytes(frame, flags)
		switch {
		case err == nil:
		case !timedOut(err):
			return false, fmt.Errorf("zmq: sending: %w", err)
		case i > 0:
			return false, l.abandon(frames[i+1:])
		default:
			l.noteFull()
			return false, nil
		}
	}
	l.used, l.full = true, false
	l.unsent = !l.connected && l.owner.kind == zmq4.PUSH
	return true, nil
}

// publish queues a message for each subscriber that has room, and reports one that has none.
// libzmq shows a full queue only by refusing the whole message, so then it is sent again with leave to drop.
// After that libzmq passes the subscriber over until it has caught up.
func (l *link) publish(frames [][]byte) error {
	queued, err := l.queue(frames, zmq4.DONTWAIT)
	if queued || err != nil {
		return err
	}
	if time.Since(l.droppedAt) >= time.Second {
		l.droppedAt = time.Now()
		l.owner.report(fmt.Errorf("%w: a subscriber of %s has a full queue, and misses messages until it catches up", ErrPossibleLoss, l.name()))
	}
	if err := l.zmq.SetXpubNodrop(false); err != nil {
		return fmt.Errorf("zmq: sending: %w", err)
	}
	_, err = l.queue(frames, zmq4.DONTWAIT)
	return errors.Join(err, l.zmq.SetXpubNodrop(true))
}

// abandon ends a message whose peer has gone in the middle. libzmq discards what is left
// of it, and would take the next message for that.
func (l *link) abandon(rest [][]byte) error {
	if len(rest) > 0 {
		_, _ = l.zmq.SendBytes(nil, zmq4.DONTWAIT)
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
