//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// A socket is what the typed sockets share. It has a libzmq context, and so a thread for I/O, to itself.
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
	links   []*link
	// current is the link of the last message, in or out. A reply takes the same link as its request.
	current *link
	// turn is the index of the link that was last offered a message.
	turn int
	// readable has the links that had a message at the last poll, and reads counts the messages since.
	readable []*link
	reads    int
	// messages counts the messages in or out, and checkedAt is when the links' events were last read.
	messages  uint
	checkedAt time.Time
	// tracksPeers is set if sending must know which links are connected.
	tracksPeers bool
	// atEnd has the functions to call once the links are closed.
	atEnd []func()

	packer envelope.Packer
	framer envelope.Framer
	frames [][]byte
}

// open opens a socket. If prepare is not nil, it sets the options of each link.
func open(kind zmq4.Type, options Options, prepare func(*zmq4.Socket) error) (*socket, error) {
	s := &socket{options: options, kind: kind, callLock: callLock{freed: make(chan struct{}, 1)}}
	s.life, s.endLife = context.WithCancel(context.Background())
	if err := s.open(prepare); err != nil {
		s.endLife()
		s.end()
		return nil, fmt.Errorf("zmq: %w", err)
	}
	s.current = s.links[0]
	if s.onlySends() {
		go s.patrol()
	}
	return s, nil
}

func (s *socket) onlySends() bool { return s.kind == zmq4.PUSH || s.kind == zmq4.PUB }

func (s *socket) open(prepare func(*zmq4.Socket) error) (err error) {
	if err := s.options.resolve(); err != nil {
		return err
	}
	if s.context, err = zmq4.NewContext(); err != nil {
		return err
	}
	const socketsPerLink = 3                        // Its events have one at each end.
	mostLinks := max(len(s.options.Connect), 1) + 1 // Close needs one more.
	if err := s.context.SetMaxSockets(socketsPerLink * mostLinks); err != nil {
		return err
	}
	if len(s.options.Bind) > 0 {
		return s.bind(prepare)
	}
	return s.connect(prepare)
}

func (s *socket) bind(prepare func(*zmq4.Socket) error) error {
	l, err := s.addLink(prepare)
	if err != nil {
		return err
	}
	for _, endpoint := range s.options.Bind {
		bound, err := l.bind(endpoint)
		if err != nil {
			return fmt.Errorf("cannot bind to %q: %w", endpoint, err)
		}
		s.endpoints = append(s.endpoints, bound)
	}
	return nil
}

func (s *socket) connect(prepare func(*zmq4.Socket) error) error {
	// As in libzmq, an endpoint that is listed twice counts twice only in PUSH/PULL.
	allowsRepeats := s.kind == zmq4.PUSH || s.kind == zmq4.PULL
	for _, endpoint := range s.options.Connect {
		isRepeat := slices.Contains(s.endpoints, endpoint)
		s.endpoints = append(s.endpoints, endpoint)
		if isRepeat && !allowsRepeats {
			continue
		}
		l, err := s.addLink(prepare)
		if err != nil {
			return err
		}
		if err := l.connect(endpoint); err != nil {
			return fmt.Errorf("cannot connect to %q: %w", endpoint, err)
		}
	}
	flushesIPC := s.kind == zmq4.PUSH && isIPC(s.links[0].address)
	s.tracksPeers = len(s.links) > 1 || flushesIPC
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

func (s *socket) report(err error) {
	if err != nil {
		s.options.Report(err)
	}
}

func timedOut(err error) bool { return zmq4.AsErrno(err) == zmq4.Errno(syscall.EAGAIN) }
