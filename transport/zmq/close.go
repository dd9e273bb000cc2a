//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/pebbe/zmq4"
)

// defaultFlush is how long Close waits if its context has no deadline.
const defaultFlush = 5 * time.Second

var errStillQueued = fmt.Errorf("%w: some were still queued when Close gave up", ErrPossibleLoss)

// Close ends any call in progress, and then waits for queued messages to go out, until ctx ends
// or, if it has no deadline, for 5 seconds. Its error wraps ErrPossibleLoss if they have not, or if
// a queue was discarded earlier. Messages that a Receiver leaves unread go to Options.Report.
func (s *socket) Close(ctx context.Context) error {
	if s.closed.Swap(true) {
		return nil
	}
	s.endLife()
	flush := defaultFlush
	if deadline, ok := ctx.Deadline(); ok {
		flush = time.Until(deadline)
	}
	if ctx.Err() != nil || flush < 0 {
		flush = 0
	}
	// libzmq does not say whether it emptied the queue or gave up. So it is told to linger a little
	// longer than Close waits, and if it ends in time, the queue was emptied.
	const margin = 100 * time.Millisecond
	giveUp := time.Now().Add(flush).Add(margin)
	ended := make(chan error, 1)
	go func() {
		_ = s.take(context.WithoutCancel(ctx))
		defer s.release()
		var err error
		switch s.kind { // What a client or a subscriber has queued is no longer wanted.
		case zmq4.PUSH, zmq4.PUB, zmq4.REP:
			err = s.flush(giveUp, margin)
		case zmq4.PULL:
			// A receiver that stops while its senders go on always leaves some, so its Close has not failed.
			s.report(s.unread())
		}
		s.end()
		ended <- err
	}()
	waiting, cancel := context.WithTimeout(ctx, flush)
	defer cancel()
	select {
	case err := <-ended:
		return err
	case <-waiting.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(margin):
		return errStillQueued
	}
}

// unread returns an error if a message has arrived that no call has returned.
func (s *socket) unread() error {
	for _, l := range s.links {
		state, _ := l.zmq.GetEvents() // On an open socket this cannot fail.
		if state&zmq4.POLLIN != 0 {
			return fmt.Errorf("%w: some had arrived at %s, and were not read before Close", ErrPossibleLoss, l.name())
		}
	}
	return nil
}

// flush closes the links, and waits until their queues are empty or giveUp has come.
func (s *socket) flush(giveUp time.Time, margin time.Duration) (err error) {
	// An ipc connection can be held only if it is made before its link is closed.
	awaitsIPC := func(l *link) bool { return l.unsent && isIPC(l.address) }
	s.report(s.check(sendGrace))
	for slices.ContainsFunc(s.links, awaitsIPC) && time.Now().Before(giveUp) {
		time.Sleep(time.Millisecond)
		s.report(s.check(sendGrace))
	}
	links := s.links // awaitThread adds one, which has no messages.
	if threadErr := s.awaitThread(giveUp); threadErr != nil {
		err = fmt.Errorf("%w: cannot wait for libzmq: %w", ErrPossibleLoss, threadErr)
	}
	held := make([]heldSockets, len(links))
	for i, l := range links {
		held[i] = l.hold()
		// libzmq has an int of milliseconds for the linger.
		const longest = 24 * 24 * time.Hour
		_ = l.zmq.SetLinger(min(max(time.Until(giveUp), 0), longest) + margin) // On an open socket this cannot fail.
		_ = l.zmq.Close()
	}
	for i, l := range links {
		endErr := l.awaitEnd(held[i], giveUp)
		err = errors.Join(err, endErr, l.discarded)
		if drainErr := held[i].drain(giveUp); drainErr != nil {
			err = errors.Join(err, fmt.Errorf("%w: a peer of %s did not read them all: %w", ErrPossibleLoss, l.name(), drainErr))
		}
	}
	return err
}

// awaitThread waits until libzmq's thread has seen every message that was queued.
//
// When that thread is woken for a message, it writes without asking if the kernel has room. If it
// finds the end of the queue in the same step, it closes the connection and discards what did not fit.
// It takes its work in order, so it has caught up once it answers a request to connect. The
// request is for a path that cannot exist.
func (s *socket) awaitThread(giveUp time.Time) error {
	isUsed := func(l *link) bool { return l.used }
	if !slices.ContainsFunc(s.links, isUsed) || !zmq4.HasIpc() {
		return nil
	}
	const nowhere = "ipc://" + os.DevNull + "/nowhere"
	probe, err := s.addLink(nil)
	if err != nil {
		return err
	}
	if err := probe.zmq.Connect(nowhere); err != nil {
		return err
	}
	for answered := false; !answered && time.Now().Before(giveUp); {
		_, answered = probe.nextEvent(0)
	}
	return probe.zmq.Disconnect(nowhere)
}

// heldSockets maps libzmq's descriptors of ipc connections to duplicates, which keep them open.
// A Unix socket that closes hangs up on its peer. If the peer's queue is full just then, its
// libzmq discards whatever is still in the kernel.
type heldSockets map[int]int

// hold duplicates the link's ipc connections.
func (l *link) hold() heldSockets {
	held := heldSockets{}
	if !l.used {
		return held
	}
	l.readEvents()
	for descriptor := range l.unixSockets {
		if err := held.add(descriptor); err != nil {
			l.discarded = fmt.Errorf("%w: cannot wait for a peer of %s: %w", ErrPossibleLoss, l.name(), err)
		}
	}
	return held
}

// awaitEnd follows a closed link's events until libzmq is done with it. libzmq tells of a break
// before it frees the descriptor, so every duplicate that is left in held is of the right connection.
func (l *link) awaitEnd(held heldSockets, giveUp time.Time) error {
	// A connection with an empty queue ends within a moment. So a queue was not empty if a peer leaves later
	// than that after the listener has closed, or if a connection breaks and there is time to make it again.
	// A peer that leaves sooner may have read everything, and is reported like one that left before Close.
	const moment = 100 * time.Millisecond
	var (
		stoppedListening   time.Time
		broke, interrupted bool
	)
	for {
		e, ok := l.nextEvent(0)
		if time.Now().After(giveUp) {
			for descriptor := range held {
				held.remove(descriptor)
			}
			return errStillQueued
		}
		if !ok {
			continue
		}
		l.note(e)
		switch e.kind {
		case zmq4.EVENT_CLOSED:
			stoppedListening = time.Now()
		case zmq4.EVENT_DISCONNECTED:
			held.remove(e.descriptor)
			broke = true
			wasFlushing := l.isBound() && !stoppedListening.IsZero() && time.Since(stoppedListening) > moment
			interrupted = interrupted || wasFlushing
		case zmq4.EVENT_CONNECTED:
			// An ipc connection that comes this late is not held. It follows a break with messages queued.
			interrupted = interrupted || broke || isIPC(e.address)
		case zmq4.EVENT_MONITOR_STOPPED:
			if !l.brokenAt.IsZero() {
				l.owner.report(l.noteDropped())
			}
			if interrupted && l.used && l.owner.kind == zmq4.PUSH {
				return fmt.Errorf("%w: a peer of %s left while Close was flushing", ErrPossibleLoss, l.name())
			}
			return nil
		}
	}
}

// end releases whatever was opened.
func (s *socket) end() {
	for _, l := range s.links {
		_ = l.zmq.Monitor("", 0) // This fails harmlessly if flush has closed the link.
		_ = l.zmq.Close()
		if l.events != nil {
			_ = l.events.Close()
		}
	}
	if s.context != nil {
		_ = s.context.Term()
	}
	for _, release := range s.atEnd {
		release()
	}
}
