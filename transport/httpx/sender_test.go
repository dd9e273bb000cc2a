package httpx

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const shortStall = 100 * time.Millisecond

// hugeExport returns a handler whose stream is far larger than a connection's buffers, and where its result goes.
func hugeExport(s Server) (http.HandlerFunc, <-chan error) {
	result := make(chan error, 1)
	record := strings.Repeat("a", 100<<10)
	return func(w http.ResponseWriter, r *http.Request) {
		result <- Stream(s, w, r, func(yield func(string, error) bool) {
			for range 5000 {
				if !yield(record, nil) {
					return
				}
			}
		})
	}, result
}

// await returns a handler's result.
func await(t *testing.T, result <-chan error) error {
	t.Helper()
	select {
	case err := <-result:
		return err
	case <-time.After(20 * time.Second):
		t.Fatal("the handler has not returned")
		return nil
	}
}

func wantStalled(t *testing.T, result <-chan error) {
	t.Helper()
	if err := await(t, result); !errors.Is(err, ErrStalled) {
		t.Errorf("the handler got %v", err)
	}
}

func TestAReaderThatStopsDoesNotHoldAnExport(t *testing.T) {
	for name, c := range map[string]struct{ tls, http2, hidden bool }{
		"HTTP/1.1": {}, "TLS": {tls: true}, "HTTP/2": {tls: true, http2: true}, "behind a middleware": {hidden: true},
	} {
		t.Run(name, func(t *testing.T) {
			h, result := hugeExport(Server{Switch: jsonSwitch(t), StallTimeout: shortStall})
			server := httptest.NewUnstartedServer(h)
			server.EnableHTTP2 = c.http2
			if c.hidden {
				server.Config.Handler, server.Config.ConnContext = hiding(h), ConnContext
			}
			if c.tls {
				server.StartTLS()
			} else {
				server.Start()
			}
			defer server.Close()
			response, err := server.Client().Do(requestTo(t, server))
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close() //nolint:errcheck // The test has what it needs.
			wantStalled(t, result)
			if _, err := io.Copy(io.Discard, response.Body); err == nil {
				t.Error("the body ended properly")
			}
		})
	}
}

// A freezingConn stops reading after its first 64 KiB, as a suspended process does, until thaw is closed.
type freezingConn struct {
	net.Conn
	read int
	thaw <-chan struct{}
}

func (c *freezingConn) Read(p []byte) (int, error) {
	if c.read > 64<<10 {
		<-c.thaw
	}
	n, err := c.Conn.Read(p)
	c.read += n
	return n, err
}

func TestAFrozenHTTP2ConnectionDoesNotHoldAnExport(t *testing.T) {
	h, result := hugeExport(Server{Switch: jsonSwitch(t), StallTimeout: shortStall})
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	server := httptest.NewUnstartedServer(h)
	server.Config.Protocols, server.Config.ConnContext = &protocols, ConnContext
	server.Start()
	t.Cleanup(server.Close)
	client := http.Client{Transport: &http.Transport{
		Protocols: &protocols,
		// The windows are so large that TCP stops the server before HTTP/2's flow control does.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 1 << 30, MaxReceiveBufferPerConnection: 1 << 30},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			return &freezingConn{Conn: conn, thaw: t.Context().Done()}, err
		},
	}}
	response, err := client.Do(requestTo(t, server))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // The test has what it needs.
	wantStalled(t, result)
}

// A stuckWriter cannot be interrupted. Its writes return only when free is closed.
type stuckWriter struct {
	http.ResponseWriter
	free <-chan struct{}
}

func (w stuckWriter) Write(data []byte) (int, error) {
	<-w.free
	return w.ResponseWriter.Write(data)
}

func TestTheSourceIsReleasedEvenIfTheWriteCannotBeInterrupted(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), StallTimeout: shortStall}
	released, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = Stream(s, stuckWriter{w, released.Done()}, r, func(yield func(string, error) bool) {
			defer cancel()
			for range 2 {
				if !yield(strings.Repeat("a", streamPiece), nil) {
					return
				}
			}
		})
	})
	_, err := gather[string](&Client{Switch: s.Switch}, requestTo(t, server, "Accept", "application/x-ndjson"))
	if !errors.Is(released.Err(), context.Canceled) || !errors.Is(err, ErrBrokenStream) {
		t.Errorf("the source ended with %v, and the client got %v", released.Err(), err)
	}
}

type panickingWriter struct{ http.ResponseWriter }

func (panickingWriter) Write([]byte) (int, error) { panic("the writer broke") }

func TestAWritersPanicReachesTheHandler(t *testing.T) {
	defer func() {
		if got := recover(); got != "the writer broke" {
			t.Errorf("recovered %v", got)
		}
	}()
	streaming(Server{Switch: jsonSwitch(t)}, orders, nil)(panickingWriter{httptest.NewRecorder()}, httptest.NewRequest(http.MethodGet, "/", nil))
}

func TestAReaderThatStopsDoesNotHoldALargeAnswer(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), StallTimeout: shortStall}
	result := make(chan error, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		result <- s.Write(w, r, http.StatusOK, strings.Repeat("a", 32<<20))
	})
	dial(t, server, "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	wantStalled(t, result)
}

func TestASlowSourceIsNotAStalledReader(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), StallTimeout: 3 * shortStall}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = Stream(s, w, r, func(yield func(string, error) bool) {
			yield(strings.Repeat("a", streamPiece), nil)
			time.Sleep(2 * s.StallTimeout)
			yield("last", nil)
		})
	})
	if got, err := gather[string](&Client{Switch: s.Switch}, requestTo(t, server)); err != nil || len(got) != 2 {
		t.Errorf("got %d records, %v", len(got), err)
	}
}

func TestAClientThatHangsUpGivesAnErrorAndNoPanic(t *testing.T) {
	h, result := hugeExport(Server{Switch: jsonSwitch(t)})
	conn := dial(t, serve(t, h), "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
	if err := await(t, result); err == nil || errors.Is(err, ErrStalled) {
		t.Errorf("got %v", err)
	}
}

func TestTheServersWriteTimeoutStillApplies(t *testing.T) {
	h, result := hugeExport(Server{Switch: jsonSwitch(t)})
	server := httptest.NewUnstartedServer(h)
	server.Config.WriteTimeout = shortStall
	server.Start()
	t.Cleanup(server.Close)
	dial(t, server, "GET / HTTP/1.1\r\nHost: test\r\n\r\n")
	if err := await(t, result); err == nil || errors.Is(err, ErrStalled) {
		t.Errorf("got %v", err)
	}
}
