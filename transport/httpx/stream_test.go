package httpx

import (
	"errors"
	"io"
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
