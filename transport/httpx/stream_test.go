package httpx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/lab/workload"
)

var errCursor = errors.New("the cursor broke")

// streaming returns a handler that streams the records, and then fails unless failure is nil.
func streaming[Record any](s Server, records []Record, failure error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = Stream(s, w, r, func(yield func(Record, error) bool) {
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
			if failure != nil {
				yield(*new(Record), failure)
			}
		})
	}
}

// hiding is a middleware whose writer can neither flush nor be unwrapped.
func hiding(h http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { h(struct{ http.ResponseWriter }{w}, r) }
}

// dial sends a request as it is written, and returns its connection.
func dial(t *testing.T, server *httptest.Server, request string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	if _, err := io.WriteString(conn, request); err != nil {
		t.Fatal(err)
	}
	return conn
}

// export serves so many orders, and then calls last, whose error ends the stream.
func export(t *testing.T, accept string, n int, hide bool, last func() error) *http.Response {
	t.Helper()
	s := Server{Switch: newSwitch(t, cborCanary, all...)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hide {
			w = struct{ http.ResponseWriter }{w}
		}
		_ = Stream(s, w, r, func(yield func(workload.Order, error) bool) {
			for _, order := range orders[:n] {
				if !yield(order, nil) {
					return
				}
			}
			if err := last(); err != nil {
				yield(workload.Order{}, err)
			}
		})
	}))
	t.Cleanup(server.Close)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	request.Header.Set("Accept", accept)
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func TestEachFramingIsReadBackAndStartsBeforeItsEnd(t *testing.T) {
	for accept, open := range map[string]func(io.Reader) *cbor.Decoder{
		"*/*": json.NewArrayDecoder, "application/cbor-seq, application/json": json.NewArrayDecoder, "application/x-ndjson": json.NewLineDecoder,
		"application/cbor-seq": cbor.NewDecoder, "application/msgpack": msgpack.NewDecoder, "application/x-protobuf": protobuf.NewDecoder,
	} {
		for _, n := range []int{0, len(orders)} {
			started := make(chan struct{}, 1)
			response := export(t, accept, n, false, func() error {
				if n > 0 {
					<-started
				}
				return nil
			})
			started <- struct{}{}
			got, in := []workload.Order{}, open(response.Body)
			for order := (workload.Order{}); in.Decode(&order) == nil; order = (workload.Order{}) {
				got = append(got, order)
			}
			if !reflect.DeepEqual(got, orders[:n]) {
				t.Errorf("%s: %d of %d records as %s: %v", accept, len(got), n, response.Header.Get("Content-Type"), in.Err())
			}
		}
	}
	var whole []workload.Order
	data, _ := io.ReadAll(export(t, "application/cbor", len(orders), false, func() error { return nil }).Body)
	if err := cbor.Unmarshal(data, &whole); err != nil || !reflect.DeepEqual(whole, orders) {
		t.Errorf("as one array: %v", err)
	}
}

func TestAStreamThatFailsCannotPassForAWholeOne(t *testing.T) {
	fail := func() error { return errors.New("the cursor broke") }
	if response := export(t, "application/x-ndjson", 0, false, fail); response.StatusCode != http.StatusInternalServerError {
		t.Errorf("an early failure gave %s", response.Status)
	}
	for _, hide := range []bool{false, true} {
		if _, err := io.ReadAll(export(t, "application/x-ndjson", len(orders), hide, fail).Body); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a late failure gave %v", err)
		}
	}
}

// overHTTP10 returns the body that an HTTP/1.0 client gets, and the connection's error.
func overHTTP10(t *testing.T, h http.HandlerFunc, accept string) ([]byte, error) {
	t.Helper()
	conn := dial(t, serve(t, h), "GET / HTTP/1.0\r\nAccept: "+accept+"\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // The test has what it needs.
	return io.ReadAll(response.Body)
}

func TestAnHTTP10ClientCanTellThatAStreamFailed(t *testing.T) {
	s := Server{Switch: jsonSwitch(t)}
	for accept, open := range map[string]func(io.Reader) *cbor.Decoder{
		"application/json": json.NewArrayDecoder, "application/x-ndjson": json.NewLineDecoder,
		"application/cbor-seq": cbor.NewDecoder, "application/msgpack": msgpack.NewDecoder, "application/x-protobuf": protobuf.NewDecoder,
	} {
		decode := func(body []byte) (records int, err error) {
			in := open(bytes.NewReader(body))
			for {
				if err := in.Decode(new(workload.Order)); err != nil {
					return records, err
				}
				records++
			}
		}
		body, err := overHTTP10(t, streaming(s, orders, nil), accept)
		if records, end := decode(body); err != nil || records != len(orders) || end != io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
			t.Errorf("%s: a whole stream gave %d records, %v, %v", accept, records, end, err)
		}
		if _, err := overHTTP10(t, streaming(s, orders, errCursor), accept); err == nil {
			t.Errorf("%s: the connection of a failed stream ended properly", accept)
		}
		// The connection cannot be reset here, so the body itself must show the failure.
		body, _ = overHTTP10(t, hiding(streaming(s, orders, errCursor)), accept)
		if records, end := decode(body); records == 0 || end == io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
			t.Errorf("%s: behind a middleware, %d records ended with %v", accept, records, end)
		}
	}
}

func TestAStreamWhoseSourcePanicsIsBrokenEvenIfThatIsRecovered(t *testing.T) {
	s := Server{Switch: jsonSwitch(t)}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		defer func() { _ = recover() }()
		_ = Stream(s, w, r, func(yield func(workload.Order, error) bool) {
			for _, order := range orders {
				yield(order, nil)
			}
			panic(errCursor)
		})
	})
	_, err := gather[workload.Order](&Client{Switch: s.Switch}, requestTo(t, server, "Accept", "application/x-ndjson"))
	if !errors.Is(err, ErrBrokenStream) {
		t.Errorf("got %v", err)
	}
}
