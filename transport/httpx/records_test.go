package httpx

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/rollout"
)

// gather returns the records up to the first error.
func gather[Record any](c *Client, request *http.Request) ([]Record, error) {
	records := []Record{}
	for record, err := range Records[Record](c, request, "", nil) {
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

func TestEveryStreamIsReadByRecordsAndByDo(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	for _, n := range []int{0, 1, len(orders)} {
		server := serve(t, streaming(Server{Switch: client.Switch, Compress: true}, orders[:n], nil))
		for _, f := range framings {
			for _, coding := range []string{"identity", "gzip, identity;q=0", "zstd, identity;q=0"} {
				request := requestTo(t, server, "Accept", f.contentType, "Accept-Encoding", coding)
				got, err := gather[workload.Order](client, request)
				if err != nil || !reflect.DeepEqual(got, orders[:n]) {
					t.Errorf("%s, %s: Records gave %d of %d, %v", f.contentType, coding, len(got), n, err)
				}
				response, err := client.Do(request, "", nil, &got)
				if err != nil || !reflect.DeepEqual(got, orders[:n]) || response.Uncompressed == (coding == "identity") {
					t.Errorf("%s, %s: Do gave %d of %d, %v", f.contentType, coding, len(got), n, err)
				}
			}
		}
	}
}

func TestDoDoesNotTakeAProtobufStreamForOneMessage(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	for _, n := range []int{0, 1, 2} {
		server := serve(t, streaming(Server{Switch: client.Switch}, orders[:n], nil))
		for _, accept := range []string{mediatype.Protobuf, "application/protobuf"} {
			response, err := client.Do(requestTo(t, server, "Accept", accept), "", nil, new(workload.Order))
			if !errors.Is(err, codec.ErrType) || response.Header.Get("Content-Type") != accept+"; delimited=true" {
				t.Errorf("%d records as %s: got %v", n, accept, err)
			}
		}
	}
}

func TestGeneratedMessagesAreRecordsEvenIfEmpty(t *testing.T) {
	google := protobufgo.Codec()
	s := newSwitch(t, rollout.Policy{Stable: google.Name()}, google)
	sent := []*wrapperspb.StringValue{wrapperspb.String("a"), {}, wrapperspb.String("b")}
	got, err := gather[*wrapperspb.StringValue](&Client{Switch: s}, requestTo(t, serve(t, streaming(Server{Switch: s}, sent, nil))))
	same := func(x, y *wrapperspb.StringValue) bool { return x != nil && x.GetValue() == y.GetValue() }
	if err != nil || !slices.EqualFunc(got, sent, same) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRecordsArriveBeforeTheEndAndLeavingEndsTheExport(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), Compress: true}
	ended := make(chan error, 1)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		ended <- Stream(s, w, r, func(yield func(workload.Order, error) bool) {
			for _, order := range orders {
				if !yield(order, nil) {
					return
				}
			}
			<-r.Context().Done()
			yield(orders[0], nil)
		})
	})
	for _, coding := range []string{"identity", "gzip", "zstd"} {
		for order, err := range Records[workload.Order](&Client{Switch: s.Switch}, requestTo(t, server, "Accept-Encoding", coding), "", nil) {
			if err != nil || !reflect.DeepEqual(order, orders[0]) {
				t.Errorf("%s: got %+v, %v", coding, order, err)
			}
			break
		}
		if err := <-ended; err == nil {
			t.Errorf("%s: the export was not told", coding)
		}
	}
}

func TestAFailedStreamEndsWithErrBrokenStream(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), Compress: true}
	for _, http2 := range []bool{false, true} {
		server := httptest.NewUnstartedServer(streaming(s, orders, errCursor))
		server.EnableHTTP2 = http2
		server.StartTLS()
		t.Cleanup(server.Close)
		client := &Client{Switch: s.Switch, HTTP: server.Client()}
		for _, f := range framings {
			for _, coding := range []string{"identity", "gzip", "zstd"} {
				got, err := gather[workload.Order](client, requestTo(t, server, "Accept", f.contentType, "Accept-Encoding", coding))
				if !errors.Is(err, ErrBrokenStream) || !reflect.DeepEqual(got, orders[:len(got)]) {
					t.Errorf("%s, %s, HTTP/2 %v: got %d records, %v", f.contentType, coding, http2, len(got), err)
				}
			}
		}
	}
}

func TestASequenceThatEndsWithItsConnectionIsNotTrusted(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	lines := answering(t, 200, "1\n2\n", "Content-Type", "application/x-ndjson", "Transfer-Encoding", "identity")
	if got, err := gather[int](client, requestTo(t, lines)); len(got) != 2 || !errors.Is(err, ErrBrokenStream) {
		t.Errorf("lines gave %v, %v", got, err)
	}
	array := answering(t, 200, "[1,2]", "Content-Type", mediatype.JSON, "Transfer-Encoding", "identity")
	if got, err := gather[int](client, requestTo(t, array)); len(got) != 2 || err != nil {
		t.Errorf("an array gave %v, %v", got, err)
	}
}

func TestABadOrLargeRecordIsReportedAndTheRestFollow(t *testing.T) {
	body := "1\n\"two\"\n" + strings.Repeat("3", 100) + "\nnull\n5\n"
	server := answering(t, 200, body, "Content-Type", "application/x-ndjson")
	var (
		got  []*int
		errs []error
	)
	for record, err := range Records[*int](&Client{Switch: jsonSwitch(t), MaxBody: 20}, requestTo(t, server), "", nil) {
		got, errs = append(got, record), append(errs, err)
	}
	if !reflect.DeepEqual(got, []*int{new(1), nil, nil, nil, new(5)}) {
		t.Fatalf("got %v, %v", got, errs)
	}
	if errs[1] == nil || !errors.Is(errs[2], codec.ErrTooLarge) || errors.Join(errs[0], errs[3], errs[4]) != nil {
		t.Errorf("got %v", errs)
	}
}

func TestACBORArrayIsReadWithAnyLengthAndOnlyWhole(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	for _, body := range []string{"\x82\x01\x02", "\x98\x02\x01\x02", "\x9b\x00\x00\x00\x00\x00\x00\x00\x02\x01\x02", "\x9f\x01\x02\xff"} {
		read := func(body string) ([]int, error) {
			return gather[int](client, requestTo(t, answering(t, 200, body, "Content-Type", mediatype.CBOR)))
		}
		if got, err := read(body); err != nil || !slices.Equal(got, []int{1, 2}) {
			t.Errorf("%x gave %v, %v", body, got, err)
		}
		for n := range len(body) {
			if _, err := read(body[:n]); !errors.Is(err, ErrBrokenStream) {
				t.Errorf("%x gave %v", body[:n], err)
			}
		}
		if _, err := read(body + "\x03"); !errors.Is(err, ErrBrokenStream) {
			t.Errorf("%x and another byte gave %v", body, err)
		}
	}
}
