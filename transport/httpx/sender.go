package httpx

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"
)

// DefaultStallTimeout is how long a server waits for a client that has stopped reading, unless it sets another limit.
const DefaultStallTimeout = 2 * time.Minute

// ErrStalled is the error of Stream or Write when the client has stopped reading.
var ErrStalled = errors.New("httpx: the client has stopped reading")

// sendStep is the most that is written under one timeout, so that a large record gets more time than a small one.
const sendStep = 64 << 10

type connKey struct{}

// ConnContext is for the field of that name in http.Server, and makes Server.StallTimeout more exact.
//
// A system may buffer megabytes for a connection, and take no more until the client has read a good part
// of them, so that a very slow client looks like a stalled one. On Linux and macOS, ConnContext keeps that
// backlog small. It also lets a stalled answer be ended where the handler cannot reach the connection: behind an
// HTTP/1 middleware whose writer has no Unwrap method, and on an HTTP/2 connection that takes nothing at all.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	if tcp, ok := withoutTLS(conn).(*net.TCPConn); ok {
		limitBacklog(tcp)
	}
	return context.WithValue(ctx, connKey{}, conn)
}

func withoutTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}

// A sender writes a response's body in steps, and gives up on a step that takes too long. It uses a timer
// and not a deadline, which would replace the one that the server's WriteTimeout or the handler has set.
// After Write or flush has failed, the handler must call wait before it returns.
type sender struct {
	w       http.ResponseWriter
	r       *http.Request
	timeout time.Duration
	step    []byte // It holds what is not sent yet. It is a copy, since a stalled step goes on reading it.
	stalled *task  // It is nil unless a stalled step is still to be waited for.
	err     error  // It is the first failure, after which nothing is written.
}

func (s Server) newSender(w http.ResponseWriter, r *http.Request) *sender {
	return &sender{w: w, r: r, timeout: cmp.Or(s.StallTimeout, DefaultStallTimeout)}
}

// sendAll sends a whole body. It does not flush, since a middleware may want to see all of it first.
func (s *sender) sendAll(body []byte) error {
	for step := range slices.Chunk(body, sendStep) {
		err := s.watch(func() error {
			_, err := s.w.Write(step)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Write sends each step that it fills, and keeps the rest for the next call or for flush.
func (s *sender) Write(data []byte) (written int, err error) {
	for written < len(data) && s.err == nil {
		n := min(len(data)-written, sendStep-len(s.step))
		s.step = append(s.step, data[written:written+n]...)
		written += n
		if len(s.step) == sendStep {
			s.err = s.flush()
		}
	}
	return written, s.err
}

// flush sends what Write has kept.
func (s *sender) flush() error {
	if s.err != nil {
		return s.err
	}
	step := s.step
	s.step = s.step[:0]
	write := func() error { return writeAndFlush(s.w, step) }
	if s.timeout < 0 || s.canUnblock() {
		s.err = s.watch(write)
	} else {
		s.err = s.watchFromAfar(write)
	}
	return s.err
}

func writeAndFlush(w http.ResponseWriter, data []byte) error {
	if _, err := w.Write(data); err != nil {
		return err
	}
	err := http.NewResponseController(w).Flush()
	if errors.Is(err, http.ErrNotSupported) {
		return nil // A writer that cannot flush sends it later.
	}
	return err
}

// watch runs a write, and unblocks it if it outlasts the timeout.
func (s *sender) watch(write func() error) (err error) {
	if s.timeout < 0 {
		return write()
	}
	returned, interrupted := make(chan struct{}), make(chan bool, 1)
	timer := time.AfterFunc(s.timeout, func() { interrupted <- s.unblock(returned) })
	defer func() {
		close(returned)
		// A timer that has fired is waited for, since it must not use the writer after the handler has returned.
		fired := !timer.Stop()
		if fired && <-interrupted {
			err = s.stallError()
		}
	}()
	return write()
}

// watchFromAfar is watch for a write that may be impossible to unblock. It runs the write on another
// goroutine, which is slower, so that an export can release its source while the write is still stuck.
func (s *sender) watchFromAfar(write func() error) error {
	running := startTask(write)
	timer := time.NewTimer(s.timeout)
	defer timer.Stop()
	select {
	case <-running.done:
		return running.result()
	case <-timer.C:
		s.stalled = running
		return s.stallError()
	}
}

// wait returns when no stalled write is using the writer.
func (s *sender) wait() {
	stalled := s.stalled
	if stalled == nil {
		return
	}
	s.stalled = nil
	s.unblock(stalled.done)
	_ = stalled.result() // The stall is the failure that counts.
}

func (s *sender) stallError() error {
	return fmt.Errorf("%w: the connection took nothing for %v", ErrStalled, s.timeout)
}

// canUnblock reports whether unblock is sure to make a write return.
func (s *sender) canUnblock() bool {
	hasDeadline, hasConn := hasWriteDeadline(s.w), s.conn() != nil
	if s.r.ProtoMajor == 1 {
		return hasDeadline || hasConn
	}
	return hasDeadline && hasConn
}

// hasWriteDeadline reports whether an http.ResponseController could set a deadline, without setting one.
func hasWriteDeadline(w http.ResponseWriter) bool {
	switch w := w.(type) {
	case interface{ SetWriteDeadline(time.Time) error }:
		return true
	case interface{ Unwrap() http.ResponseWriter }:
		return hasWriteDeadline(w.Unwrap())
	}
	return false
}

// unblock interrupts a stalled write, and reports whether it could.
//
// HTTP/2 ends a stream with a frame, and the write returns only when that is sent. If it has
// not been sent after another timeout, the whole connection is stuck, and is closed.
func (s *sender) unblock(returned <-chan struct{}) bool {
	interrupted := s.interrupt()
	conn := s.conn()
	if !interrupted || conn == nil || s.r.ProtoMajor == 1 {
		return interrupted
	}
	select {
	case <-returned:
	case <-time.After(s.timeout):
		_ = withoutTLS(conn).Close() // The TLS layer would wait to say goodbye.
	}
	return true
}

// conn returns the request's connection, or nil if the server does not use ConnContext.
func (s *sender) conn() net.Conn {
	conn, _ := s.r.Context().Value(connKey{}).(net.Conn)
	return conn
}

// interrupt fails the write that is under way and the rest of the response, and with it the mark of
// its end. It reports whether it could, which it cannot if the writer hides the connection.
func (s *sender) interrupt() bool {
	expire := func(setDeadline func(time.Time) error) bool {
		err := setDeadline(time.Unix(1, 0))
		return err == nil || errors.Is(err, net.ErrClosed) // net/http closes a connection on which a write has failed.
	}
	if expire(http.NewResponseController(s.w).SetWriteDeadline) {
		return true
	}
	conn := s.conn()
	isShared := s.r.ProtoMajor > 1
	return conn != nil && !isShared && expire(conn.SetWriteDeadline)
}

// reset closes an HTTP/1 connection so that the client's read fails, where it would otherwise end.
func (s *sender) reset() {
	conn, _, err := http.NewResponseController(s.w).Hijack()
	if err != nil {
		conn = s.conn()
	}
	if conn == nil {
		return
	}
	conn = withoutTLS(conn) // Closing the TLS layer would tell the client that all is well.
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// A task is a write that runs on a goroutine of its own.
type task struct {
	done     chan struct{}
	err      error
	panicked any
}

func startTask(write func() error) *task {
	t := &task{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer func() { t.panicked = recover() }()
		t.err = write()
	}()
	return t
}

// result waits for the write and returns its error, or passes its panic on to the caller's goroutine.
func (t *task) result() error {
	<-t.done
	if t.panicked != nil {
		panic(t.panicked)
	}
	return t.err
}
