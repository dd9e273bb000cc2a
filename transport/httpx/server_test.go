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
		"application/x-msgpack":                                       mediatype.MsgPack,
		`application/protobuf;note="a, application/json", text/plain`: mediatype.Protobuf,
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
		{nil, []string{"Content-Type", mediatype.JSON, "Content-Encoding", "gzip"}, 415, "uncompressed"},
		{nil, []string{"Content-Type", mediatype.JSON, "Accept", "text/csv"}, 406, mediatype.CBOR},
	} {
		w, p := post(h, c.body, c.headers...), Problem{}
		err := json.Unmarshal(w.Body.Bytes(), &p)
		if err != nil || w.Code != c.status || p.Status != c.status || !strings.Contains(p.Detail, c.detail) || len(p.Accepted) != 4 || (w.Header().Get("Accept") != "") != (c.status == 415) {
			t.Errorf("%v: got %d %s", c.headers, w.Code, w.Body)
		}
	}
}

func TestAValueThatCannotBeEncodedIsTheServersProblem(t *testing.T) {
	w := httptest.NewRecorder()
	err := Server{Switch: newSwitch(t, cborCanary, all...)}.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), http.StatusOK, map[string]float64{"secret": math.NaN()})
	if p, ok := errors.AsType[*Problem](err); !ok || p.Unwrap() == nil || w.Code != 500 || strings.Contains(w.Body.String(), "NaN") {
		t.Errorf("got %v, %d %s", err, w.Code, w.Body)
	}
}
