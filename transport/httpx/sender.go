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

// A sender writes a response's body, and interrupts a write that takes too long. It uses a timer and not
// a deadline, which would replace the one that the server's WriteTimeout or the handler has set.
type sender struct {
	w       http.ResponseWriter
	r       *http.Request
	timeout time.Duration
	err     error // It is the first failure, after which nothing is written.
}

func (s Server) newSender(w http.ResponseWriter, r *http.Request) *sender {
	return &sender{w: w, r: r, timeout: cmp.Or(s.StallTimeout, DefaultStallTimeout)}
}

func (s *sender) Write(data []byte) (written int, err error) {
	for written < len(data) && s.err == nil {
		step := data[written:min(written+sendStep, len(data))]
		s.watch(func() error {
			_, err := s.w.Write(step)
			if err == nil {
				written += len(step)
			}
			return err
		})
	}
	return written, s.err
}

func (s *sender) flush() error {
	s.watch(func() error {
		err := http.NewResponseController(s.w).Flush()
		if errors.Is(err, http.ErrNotSupported) {
			return nil // A writer that cannot flush sends it later.
		}
		return err
	})
	return s.err
}

// watch runs a write under the timeout, unless an earlier one has failed, and records its failure.
func (s *sender) watch(write func() error) {
	if s.err != nil {
		return
	}
	if s.timeout < 0 {
		s.err = write()
		return
	}
	returned, interrupted := make(chan struct{}), make(chan bool, 1)
	timer := time.AfterFunc(s.timeout, func() { interrupted <- s.unblock(returned) })
	defer func() {
		close(returned)
		// A timer that has fired is waited for, since it must not use the writer after the handler has returned.
		fired := !timer.Stop()
		if fired && <-interrupted {
			s.err = fmt.Errorf("%w: the connection took nothing for %v", ErrStalled, s.timeout)
		}
	}()
	s.err = write()
}

// unblock interrupts a stalled write, and reports whether it could.
//
// HTTP/2 ends a stream with a frame, and the write returns only when that is sent. If it
// has not been sent after another timeout, the whole connection is stuck, and is failed.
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
