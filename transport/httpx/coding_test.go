package httpx

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/zstd"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

var codings = []transport.Compression{transport.Gzip, transport.Zstd}

// echoAll answers with the list of orders that it is sent.
func echoAll(s Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var list []workload.Order
		if s.Read(w, r, &list) == nil {
			_ = s.Write(w, r, http.StatusOK, list)
		}
	}
}

func TestTheCodingFollowsAcceptEncoding(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), Compress: true}
	h := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"7"`)
		_ = s.Write(w, r, http.StatusOK, orders[:20])
	})
	for accept, want := range map[string]string{
		"": "", "identity": "", "br": "", "gzip;q=0": "", "*;q=0": "", "gzip;q=0.5, identity": "", "gzip;q=2": "",
		"gzip": "gzip", "X-GZIP": "gzip", "*": "gzip", "zstd;q=0.5, gzip": "gzip", "zstd;q=0, *": "gzip",
		"zstd": "zstd", "gzip, deflate, br, zstd": "zstd", "gzip;q=0, *": "zstd",
	} {
		header := post(h, nil, "Accept-Encoding", accept).Header()
		tagIsWeak := header.Get("ETag") == `W/"7"`
		if header.Get("Content-Encoding") != want || tagIsWeak != (want != "") || !slices.Contains(header.Values("Vary"), "Accept-Encoding") {
			t.Errorf("%q: got %v", accept, header)
		}
	}
	s.Compress = false
	if header := post(h, nil, "Accept-Encoding", "gzip").Header(); header.Get("Content-Encoding") != "" {
		t.Errorf("without Compress: got %v", header)
	}
}

func TestBodiesAreCompressedInBothDirections(t *testing.T) {
	s := jsonSwitch(t)
	for _, coding := range codings {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Received", r.Header.Get("Content-Encoding"))
			echoAll(Server{Switch: s, Compress: true})(w, r)
		})
		var got []workload.Order
		client := Client{Switch: s, Compression: coding}
		response, err := client.Do(requestTo(t, server), "", orders, &got)
		if err != nil || !reflect.DeepEqual(got, orders) {
			t.Fatalf("%s: got %d orders, %v", coding, len(got), err)
		}
		if response.Header.Get("Received") != string(coding) || !response.Uncompressed {
			t.Errorf("%s: got %v", coding, response.Header)
		}
	}
}

func TestAnEmptyMessageCanBeCompressed(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), Compress: true}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { _ = s.Write(w, r, http.StatusOK, &struct{}{}) })
	for _, coding := range codings {
		request := requestTo(t, server, "Accept", mediatype.Protobuf, "Accept-Encoding", string(coding)+", identity;q=0")
		response, err := (&Client{Switch: s.Switch}).Do(request, "", nil, &struct{}{})
		if err != nil || !response.Uncompressed {
			t.Errorf("%s: got %v", coding, err)
		}
	}
}

func TestTheLimitAppliesAfterDecompression(t *testing.T) {
	const limit = 100 << 10
	s := jsonSwitch(t)
	for _, coding := range codings {
		for size, tooLarge := range map[int]bool{limit: false, limit + 1: true, 16 << 20: true} {
			body := envelope.Compress(nil, []byte(strings.Repeat(" ", size-2)+"{}"), coding)
			headers := []string{"Content-Type", mediatype.JSON, "Content-Encoding", string(coding)}
			w := post(echo(Server{Switch: s, MaxBody: limit}), bytes.NewReader(body), headers...)
			if tooLarge && w.Code != http.StatusRequestEntityTooLarge || !tooLarge && w.Code != http.StatusCreated {
				t.Errorf("%s, %d bytes: the server gave %d", coding, size, w.Code)
			}
			client := Client{Switch: s, MaxBody: limit}
			_, err := client.Do(requestTo(t, answering(t, 200, string(body), headers...)), "", nil, new(workload.Order))
			if tooLarge && !errors.Is(err, codec.ErrTooLarge) || !tooLarge && err != nil {
				t.Errorf("%s, %d bytes: the client gave %v", coding, size, err)
			}
		}
	}
}

// Protobuf is the format here because it takes an empty body for a message.
func TestACompressedBodyThatIsCutShortOrGoesOnIsRefused(t *testing.T) {
	h := echo(Server{Switch: jsonSwitch(t)})
	message, _ := protobuf.Marshal(&orders[0])
	for _, coding := range codings {
		whole := envelope.Compress(nil, message, coding)
		whole = slices.Clip(whole)
		bodies := [][]byte{append(whole, 0), append(whole, "more data"...)}
		for n := range whole {
			bodies = append(bodies, whole[:n])
		}
		for _, body := range bodies {
			w := post(h, bytes.NewReader(body), "Content-Type", mediatype.Protobuf, "Content-Encoding", string(coding))
			if w.Code != http.StatusBadRequest {
				t.Errorf("%s, %d bytes for %d: got %d", coding, len(body), len(whole), w.Code)
			}
		}
	}
}

func TestZstdWindowsKeepTo8MiB(t *testing.T) {
	s := Server{Switch: jsonSwitch(t), Compress: true}
	// Each frame has one raw block that holds {}. Its sixth byte gives the window.
	for frame, want := range map[string]int{
		"\x28\xb5\x2f\xfd\x00\x68\x11\x00\x00{}": http.StatusCreated,
		"\x28\xb5\x2f\xfd\x00\x69\x11\x00\x00{}": http.StatusRequestEntityTooLarge,
	} {
		if w := post(echo(s), strings.NewReader(frame), "Content-Type", mediatype.JSON, "Content-Encoding", "zstd"); w.Code != want {
			t.Errorf("%x: got %d %s", frame, w.Code, w.Body)
		}
	}

	w := post(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = s.Write(w, r, http.StatusOK, strings.Repeat("a", largestWindow+1))
	}), nil, "Accept-Encoding", "zstd")
	var header zstd.Header
	if err := header.Decode(w.Body.Bytes()); err != nil || header.SingleSegment || header.WindowSize > largestWindow {
		t.Errorf("a large answer has %+v, %v", header, err)
	}
}

func TestAClientStopsCompressingForAHostThatRefusesIt(t *testing.T) {
	s := jsonSwitch(t)
	var sent []string
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Header.Get("Content-Encoding"))
		if r.Header.Get("Content-Encoding") != "" {
			w.Header().Set("Accept-Encoding", "identity")
			w.WriteHeader(http.StatusUnsupportedMediaType)
		}
	})
	client := Client{Switch: s, Compression: transport.Zstd}
	for range 2 {
		if _, err := client.Do(requestTo(t, server), "", orders[:20], nil); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(sent, []string{"zstd", "", ""}) {
		t.Errorf("sent %q", sent)
	}
}

// A gzipWriter belongs to the simplest middleware, which compresses everything and knows nothing of Content-Length.
type gzipWriter struct {
	http.ResponseWriter
	to io.Writer
}

func (w gzipWriter) Write(data []byte) (int, error) { return w.to.Write(data) }

func gzipEverything(h http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close() //nolint:errcheck // The client notices a failure.
		h.ServeHTTP(gzipWriter{w, packer}, r)
	}
}

func TestAnswersAreRightBehindACompressingMiddleware(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	for name, middleware := range map[string]func(http.Handler) http.HandlerFunc{"simple": gzipEverything, "gzhttp": gzhttp.GzipHandler} {
		for _, compress := range []bool{false, true} {
			s := Server{Switch: client.Switch, Compress: compress}
			list := serve(t, middleware(echoAll(s)))
			var got []workload.Order
			if _, err := client.Do(requestTo(t, list), "", orders, &got); err != nil || !reflect.DeepEqual(got, orders) {
				t.Errorf("%s, Compress %v: Write gave %d orders, %v", name, compress, len(got), err)
			}
			_, err := client.Do(requestTo(t, list), "", nil, nil)
			if p, ok := errors.AsType[*Problem](err); !ok || len(p.Accepted) == 0 {
				t.Errorf("%s, Compress %v: a refusal gave %v", name, compress, err)
			}
			whole := serve(t, middleware(streaming(s, orders, nil)))
			if got, err := gather[workload.Order](client, requestTo(t, whole)); err != nil || !reflect.DeepEqual(got, orders) {
				t.Errorf("%s, Compress %v: Stream gave %d orders, %v", name, compress, len(got), err)
			}
			failing := serve(t, middleware(streaming(s, orders, errCursor)))
			if _, err := gather[workload.Order](client, requestTo(t, failing, "Accept", "application/x-ndjson")); err == nil {
				t.Errorf("%s, Compress %v: a failed stream passed for a whole one", name, compress)
			}
		}
	}
}
