//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/transport/internal/envelope"
)

var (
	// ErrClosed is the error for a socket that has been closed.
	ErrClosed = errors.New("zmq: the socket is closed")
	// ErrPossibleLoss is the class of error for messages that may not have arrived, though it cannot be known.
	ErrPossibleLoss = errors.New("zmq: messages may have been lost")
)

// defaultFlush is how long Close waits if its context has no deadline.
const defaultFlush = 5 * time.Second

// A socket is what the typed sockets share. It has a libzmq context to itself, since ending
// a context is the only way to wait for the queue to empty.
type socket struct {
	options   Options
	endpoints []string
	kind      zmq4.Type
	closed    atomic.Bool
	// life ends with Close.
	life    context.Context
	endLife context.CancelFunc
	sent    atomic.Uint64
	// callLock is held by the one call that may use the fields below, since a libzmq socket is not safe for concurrent use.
	callLock

	context *zmq4.Context
	zmq     *zmq4.Socket
	watcher *watcher
	packer  envelope.Packer
	framer  envelope.Framer
	frames  [][]byte
}

func open(kind zmq4.Type, options Options, prepare func(*zmq4.Socket) error) (*socket, error) {
	s := &socket{options: options, kind: kind, callLock: callLock{freed: make(chan struct{}, 1)}}
	s.life, s.endLife = context.WithCancel(context.Background())
	if err := s.open(kind, prepare); err != nil {
		s.endLife()
		s.end()
		return nil, fmt.Errorf("zmq: %w", err)
	}
	if s.onlySends() {
		go s.watcher.patrol()
	}
	return s, nil
}

func (s *socket) onlySends() bool { return s.kind == zmq4.PUSH || s.kind == zmq4.PUB }

func (s *socket) open(kind zmq4.Type, prepare func(*zmq4.Socket) error) (err error) {
	if err := s.options.resolve(); err != nil {
		return err
	}
	if s.context, err = zmq4.NewContext(); err != nil {
		return err
	}
	if s.zmq, err = s.context.NewSocket(kind); err != nil {
		return err
	}
	err = s.options.configure(s.zmq)
	if err == nil && prepare != nil {
		err = prepare(s.zmq)
	}
	if err == nil {
		s.watcher, err = watch(s)
	}
	if err != nil {
		return err
	}
	for _, endpoint := range s.options.Connect {
		if err := s.zmq.Connect(endpoint); err != nil {
			return fmt.Errorf("cannot connect to %q: %w", endpoint, err)
		}
		s.endpoints = append(s.endpoints, endpoint)
	}
	for _, endpoint := range s.options.Bind {
		if err := s.zmq.Bind(endpoint); err != nil {
			return fmt.Errorf("cannot bind to %q: %w", endpoint, err)
		}
		if endpoint, err = s.zmq.GetLastEndpoint(); err != nil {
			return err
		}
		s.endpoints = append(s.endpoints, endpoint)
	}
	return nil
}

// Endpoints returns where the socket is bound or connected, with the port that a * was given.
func (s *socket) Endpoints() []string { return append([]string(nil), s.endpoints...) }

// BytesSent counts what has been queued, with ZeroMQ's own framing.
func (s *socket) BytesSent() uint64 { return s.sent.Load() }

// stopped returns the reason why a call must give up, or nil.
func (s *socket) stopped(ctx context.Context) error {
	if s.closed.Load() {
		return ErrClosed
	}
	return ctx.Err()
}

// acquire takes the lock for a call. Unless it returns an error, the caller must call release.
func (s *socket) acquire(ctx context.Context) error {
	if s.closed.Load() {
		return ErrClosed
	}
	if err := s.take(ctx); err != nil {
		return err
	}
	err := s.stopped(ctx)
	if err != nil {
		s.release()
	}
	return err
}

// Close ends any call in progress, and then waits for queued messages to go out, until
// ctx ends or, if it has no deadline, for 5 seconds. If they have not, its error wraps ErrPossibleLoss.
func (s *socket) Close(ctx context.Context) error {
	if s.closed.Swap(true) {
		return nil
	}
	s.endLife()
	flush := defaultFlush
	if deadline, ok := ctx.Deadline(); ok {
		flush = time.Until(deadline)
	}
	// libzmq does not say whether it emptied the queue or gave up. So it is told to linger a little
	// longer than Close waits, and if it ends in time, the queue was emptied.
	const margin = 100 * time.Millisecond
	if ctx.Err() != nil || flush < 0 {
		flush = 0
	}
	ended := make(chan error, 1)
	go func() {
		_ = s.take(context.WithoutCancel(ctx))
		defer s.release()
		var err error
		if s.onlySends() || s.kind == zmq4.REP { // What another kind has queued is no longer wanted.
			err = s.watcher.finalCheck()
			_ = s.zmq.SetLinger(flush + 2*margin) // On an open socket this cannot fail.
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
		return fmt.Errorf("%w: some were still queued when Close gave up", ErrPossibleLoss)
	}
}

// end releases whatever was opened.
func (s *socket) end() {
	if s.watcher != nil {
		s.watcher.close()
	}
	if s.zmq != nil {
		_ = s.zmq.Close()
	}
	if s.context != nil {
		_ = s.context.Term()
	}
}

func timedOut(err error) bool { return zmq4.AsErrno(err) == zmq4.Errno(syscall.EAGAIN) }
