package httpx

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/rollout"
)

var (
	all        = []codec.Codec{cbor.Default(), stdjson.Codec(), json.Default(), msgpack.Default(), protobuf.Default()}
	cborCanary = rollout.Policy{Stable: "encoding/json", Candidate: "yard/cbor", CanaryPercent: 100, MaxSlowdown: 1e6}
	orders     = workload.Orders(500, 1)
)

func newSwitch(t *testing.T, p rollout.Policy, codecs ...codec.Codec) *rollout.Switch {
	t.Helper()
	s, err := rollout.New(p, codecs, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func echo(s Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var order workload.Order
		if s.Read(w, r, &order) == nil {
			_ = s.Write(w, r, http.StatusCreated, &order)
		}
	}
}

// serve starts a server that lasts as long as the test.
func serve(t *testing.T, h http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

// answering starts a server that gives every request the same answer. The headers are names and values in turn.
func answering(t *testing.T, status int, body string, headers ...string) *httptest.Server {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// requestTo returns a POST with no body. The headers are names and values in turn.
func requestTo(t *testing.T, server *httptest.Server, headers ...string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	return request
}

// jsonSwitch returns a switch that has every format, and writes JSON unless it is asked for another.
func jsonSwitch(t *testing.T) *rollout.Switch {
	t.Helper()
	return newSwitch(t, rollout.Policy{Stable: "encoding/json"}, all...)
}

func post(h http.Handler, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", body)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func TestTheAnswerFollowsAccept(t *testing.T) {
	h := echo(Server{Switch: newSwitch(t, cborCanary, all...)})
	for accept, want := range map[string]string{
		"": mediatype.JSON, "*/*": mediatype.JSON, "application/*": mediatype.JSON, "nonsense;;": mediatype.JSON,
		"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8": mediatype.JSON,
		"text/html, image/gif, *; q=.2":                                   mediatype.JSON,
		"application/json, */*":                                           mediatype.JSON,
		"application/json, application/cbor":                              mediatype.CBOR,
		"application/json;q=0.5, APPLICATION/CBOR;Q=0.500":                mediatype.CBOR,
		"application/json, application/cbor;q=0.9":                        mediatype.JSON,
		"application/msgpack, application/json":                           mediatype.JSON,
		"application/cbor;charset=binary, application/problem+json":       mediatype.CBOR,
		"application/msgpack, application/problem+json":                   mediatype.MsgPack,
		"image/svg+json":                                              problemType,
		"application/cbor, */*":                                       mediatype.CBOR,
		"application/cbor;q=0.1, */*":                                 mediatype.JSON,
		"application/vnd.shop+json":                                   mediatype.JSON,
		"application/*+json, application/*+cbor":                      mediatype.JSON,
		"application/problem+json;q=0, */*":                           mediatype.JSON,
		"application/json;q=0, */*":                                   mediatype.MsgPack,
		"application/x-msgpack":                                       "application/x-msgpack",
		"application/protobuf":                                        "application/protobuf",
		"application/protobuf, application/x-protobuf":                mediatype.Protobuf,
		"application/protobuf, application/x-protobuf;q=0":            "application/protobuf",
		"application/x-protobuf;version=2":                            mediatype.Protobuf,
		"application/protobuf;version=2":                              problemType,
		"application/protobuf;encoding=text":                          problemType,
		"application/protobuf+json":                                   problemType,
		"application/protobuf+json, application/cbor;q=0.1":           mediatype.CBOR,
		"application/grpc+proto":                                      problemType,
		`application/protobuf;note="a, application/json", text/plain`: "application/protobuf",
		"application/json; charset=UTF-8":                             mediatype.JSON,
		"application/cbor;q=2, application/msgpack":                   mediatype.MsgPack,
		"application/json; charset=utf-16":                            problemType,
		"application/xml":                                             problemType,
		"*/*;q=0":                                                     problemType,
	} {
		w := post(h, strings.NewReader("{}"), "Content-Type", mediatype.JSON, "Accept", accept)
		if got := w.Header().Get("Content-Type"); got != want || (w.Code == 406) != (want == problemType) || len(w.Header().Values("Vary")) != 1 {
			t.Errorf("%s: got %d %v", accept, w.Code, w.Header())
		}
	}
	if w := post(h, strings.NewReader("{}"), "Content-Type", mediatype.JSON, "Accept", "text/plain", "Accept", mediatype.MsgPack); w.Header().Get("Content-Type") != mediatype.MsgPack {
		t.Errorf("two headers gave %v", w.Header())
	}
}

func TestAHandlerCanReadAQueryAndThenStream(t *testing.T) {
	s := Server{Switch: jsonSwitch(t)}
	client := &Client{Switch: s.Switch}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var query struct{ Limit int }
		if s.Read(w, r, &query) == nil {
			streaming(s, orders[:query.Limit], nil)(w, r)
		}
	})
	for _, f := range framings {
		var got []workload.Order
		_, err := client.Do(requestTo(t, server, "Accept", f.contentType), "", struct{ Limit int }{3}, &got)
		if err != nil || !reflect.DeepEqual(got, orders[:3]) {
			t.Errorf("%s: got %d records, %v", f.contentType, len(got), err)
		}
	}
}

func TestWriteGivesOneRecordToARequestThatAcceptsOnlyAStream(t *testing.T) {
	client := &Client{Switch: jsonSwitch(t)}
	server := serve(t, echo(Server{Switch: client.Switch}))
	for _, accept := range []string{"application/x-ndjson", "application/jsonl", "application/cbor-seq"} {
		var got []workload.Order
		response, err := client.Do(requestTo(t, server, "Accept", accept), "", &orders[0], &got)
		if err != nil || !reflect.DeepEqual(got, orders[:1]) {
			t.Fatalf("%s: got %d records, %v", accept, len(got), err)
		}
		if response.StatusCode != http.StatusCreated || response.Header.Get("Content-Type") != accept {
			t.Errorf("%s: got %d %v", accept, response.StatusCode, response.Header)
		}
	}

	onlyJSON := Server{Switch: newSwitch(t, rollout.Policy{Stable: "yard/json"}, json.Default())}
	w := post(echo(onlyJSON), strings.NewReader("{}"), "Content-Type", mediatype.JSON, "Accept", "application/cbor-seq")
	if w.Code != http.StatusNotAcceptable {
		t.Errorf("a stream that no codec writes gave %d", w.Code)
	}
}

// protoJSON is a codec that claims Protobuf's mapping to JSON.
type protoJSON struct{ codec.Codec }

func (protoJSON) Name() string        { return "protojson" }
func (protoJSON) ContentType() string { return mediatype.ProtoJSON }

func TestProtoJSONServesJSONOnlyIfNothingElseDoes(t *testing.T) {
	policy, own := rollout.Policy{Stable: "protojson"}, protoJSON{json.Default()}
	alone, both := newSwitch(t, policy, own), newSwitch(t, policy, own, json.Default())
	for _, c := range []struct {
		codecs      *rollout.Switch
		asked, want string
	}{
		{alone, mediatype.JSON, mediatype.ProtoJSON},
		{alone, mediatype.ProtoJSON, mediatype.ProtoJSON},
		{both, mediatype.JSON, mediatype.JSON},
		{both, mediatype.ProtoJSON, mediatype.ProtoJSON},
	} {
		w := post(echo(Server{Switch: c.codecs}), strings.NewReader("{}"), "Content-Type", c.asked, "Accept", c.asked)
		if w.Code != http.StatusCreated || w.Header().Get("Content-Type") != c.want {
			t.Errorf("%s of %v: got %d %v", c.asked, c.codecs.Writable(), w.Code, w.Header())
		}
	}

	var got []workload.Order
	client := Client{Switch: alone}
	_, err := client.Do(requestTo(t, serve(t, streaming(Server{Switch: alone}, orders[:2], nil))), "", nil, &got)
	if err != nil || !reflect.DeepEqual(got, orders[:2]) {
		t.Errorf("a stream gave %d records, %v", len(got), err)
	}
}

func TestEachFormatIsReadByItsContentType(t *testing.T) {
	s := newSwitch(t, cborCanary, all...)
	for _, c := range all {
		data, _ := c.Marshal(&orders[0])
		w := post(echo(Server{Switch: s}), strings.NewReader(string(data)), "Content-Type", c.ContentType()+"; charset=utf-8", "Accept", c.ContentType())
		var got workload.Order
		if err := c.Unmarshal(w.Body.Bytes(), &got); err != nil || w.Code != http.StatusCreated || !reflect.DeepEqual(got, orders[0]) {
			t.Errorf("%s: %d, %v", c.Name(), w.Code, err)
		}
	}
}

func TestARefusalSaysWhatIsAccepted(t *testing.T) {
	h, long := echo(Server{Switch: newSwitch(t, cborCanary, all...), MaxBody: 100}), strings.Repeat(" ", 99)+"{}"
	for _, c := range []struct {
		body    io.Reader
		headers []string
		status  int
		detail  string
	}{
		{strings.NewReader(`{"id":"a",}`), []string{"Content-Type", mediatype.JSON}, 400, "column 10: trailing comma"},
		{strings.NewReader("\xa1\x62id\x07"), []string{"Content-Type", mediatype.CBOR}, 400, "in /id"},
		{strings.NewReader(long), []string{"Content-Type", mediatype.JSON}, 413, "at most 100 B"},
		{io.MultiReader(strings.NewReader(long)), []string{"Content-Type", mediatype.JSON}, 413, "at most 100 B"},
		{nil, nil, 415, mediatype.MsgPack},
		{nil, []string{"Content-Type", "text/plain"}, 415, `"text/plain"`},
		{nil, []string{"Content-Type", "application/json; charset=latin1"}, 415, "UTF-8"},
		{nil, []string{"Content-Type", mediatype.JSON, "Content-Encoding", "br"}, 415, "zstd, gzip"},
		{nil, []string{"Content-Type", mediatype.JSON, "Content-Encoding", "gzip, gzip"}, 415, "zstd, gzip"},
		{nil, []string{"Content-Type", mediatype.ProtoJSON}, 415, mediatype.ProtoJSON},
		{nil, []string{"Content-Type", delimitedProtobuf}, 415, "delimited"},
		{nil, []string{"Content-Type", "application/grpc+proto"}, 415, "grpc"},
		{nil, []string{"Content-Type", mediatype.JSON, "Accept", "text/csv"}, 406, mediatype.CBOR},
	} {
		w, p := post(h, c.body, c.headers...), Problem{}
		err := json.Unmarshal(w.Body.Bytes(), &p)
		if err != nil || w.Code != c.status || p.Status != c.status || !strings.Contains(p.Detail, c.detail) || len(p.Accepted) != 4 || (w.Header().Get("Accept") != "") != (c.status == 415) {
			t.Errorf("%v: got %d %s", c.headers, w.Code, w.Body)
		}
	}
}

func TestALargeAnswerIsWrittenWholeAndNotFlushed(t *testing.T) {
	w, text := httptest.NewRecorder(), strings.Repeat("a", 3*sendStep)
	err := Server{Switch: jsonSwitch(t)}.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), http.StatusOK, text)
	if err != nil || w.Flushed || w.Body.String() != `"`+text+`"` {
		t.Errorf("got %d bytes, flushed %v, %v", w.Body.Len(), w.Flushed, err)
	}
}

func TestAValueThatCannotBeEncodedIsTheServersProblem(t *testing.T) {
	w := httptest.NewRecorder()
	err := Server{Switch: newSwitch(t, cborCanary, all...)}.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), http.StatusOK, map[string]float64{"secret": math.NaN()})
	if p, ok := errors.AsType[*Problem](err); !ok || p.Unwrap() == nil || w.Code != 500 || strings.Contains(w.Body.String(), "NaN") {
		t.Errorf("got %v, %d %s", err, w.Code, w.Body)
	}
}
