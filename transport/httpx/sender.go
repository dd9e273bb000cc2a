package httpx

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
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

// A sender writes a response's body in steps, and gives up on a step that takes too long.
//
// It uses a timer and not a deadline, which would replace the one that the server's WriteTimeout or the
// handler has set. Each step runs on a goroutine of its own, so that an export can let go of its source
// even if the step cannot be interrupted. After a failure, the handler must call wait before it returns.
type sender struct {
	w       http.ResponseWriter
	r       *http.Request
	timeout time.Duration
	whole   bool           // It says that the body is one message, which a middleware may want to see before any is sent.
	step    []byte         // It holds what is not sent yet. It is a copy, since a stalled step goes on reading it.
	running <-chan outcome // It is nil unless a stalled step has yet to be waited for.
	err     error          // It is the first failure, after which nothing is written.
}

// An outcome is how a step has ended.
type outcome struct {
	err      error
	panicked any
}

// result returns the step's error, or passes its panic on to the handler's goroutine.
func (o outcome) result() error {
	if o.panicked != nil {
		panic(o.panicked)
	}
	return o.err
}

func (s Server) newSender(w http.ResponseWriter, r *http.Request) *sender {
	return &sender{w: w, r: r, timeout: cmp.Or(s.StallTimeout, DefaultStallTimeout)}
}

// Write sends each step that it fills, and keeps the rest for the next call or for flush.
func (s *sender) Write(data []byte) (written int, err error) {
	for written < len(data) && s.err == nil {
		n := min(len(data)-written, sendStep-len(s.step))
		s.step = append(s.step, data[written:written+n]...)
		written += n
		if len(s.step) == sendStep {
			s.err = s.send()
		}
	}
	return written, s.err
}

// flush sends what Write has kept.
func (s *sender) flush() error {
	if s.err == nil {
		s.err = s.send()
	}
	return s.err
}

// send runs one step under the timeout.
func (s *sender) send() error {
	step := s.step
	s.step = s.step[:0]
	if s.timeout < 0 {
		return s.write(step)
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.panicked = recover()
			done <- o
		}()
		o.err = s.write(step)
	}()
	timer := time.NewTimer(s.timeout)
	defer timer.Stop()
	select {
	case o := <-done:
		return o.result()
	case <-timer.C:
		s.running = done
		return fmt.Errorf("%w: the connection took nothing for %v", ErrStalled, s.timeout)
	}
}

func (s *sender) write(step []byte) error {
	_, err := s.w.Write(step)
	if err != nil || s.whole {
		return err
	}
	err = http.NewResponseController(s.w).Flush()
	if errors.Is(err, http.ErrNotSupported) {
		return nil // A writer that cannot flush sends it later.
	}
	return err
}

// wait interrupts a stalled step, if there is one, and returns when that has let go of the writer.
//
// HTTP/2 ends a stream with a frame, and the step returns only when that is sent. If it has
// not been sent after another timeout, the whole connection is stuck, and is closed.
func (s *sender) wait() {
	running := s.running
	if running == nil {
		return
	}
	s.running = nil
	conn := s.conn()
	if s.interrupt() && conn != nil {
		timer := time.AfterFunc(s.timeout, func() { _ = withoutTLS(conn).Close() }) // The TLS layer would wait to say goodbye.
		defer timer.Stop()
	}
	_ = (<-running).result() // The stall is the failure that counts.
}

// sendAll sends a whole body, and leaves it to net/http to flush the writer.
func (s *sender) sendAll(body []byte) error {
	s.whole = true
	s.step = make([]byte, 0, sendStep)
	_, _ = s.Write(body) // flush returns the same error.
	err := s.flush()
	s.wait()
	if errors.Is(err, ErrStalled) && !s.interrupt() {
		panic(http.ErrAbortHandler) // The writer hides the connection, and the body must not end properly.
	}
	return err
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
