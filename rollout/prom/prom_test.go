package prom

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/rollout"
)

func TestARollbackShowsInTheMetricsAndTheStatus(t *testing.T) {
	s, err := rollout.New(rollout.Policy{Stable: "yard/json", Candidate: "jsoniter/fastest", ShadowPercent: 100, MinCalls: 3},
		[]codec.Codec{json.Default(), jsoniter.Fastest()}, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		_, _, _ = s.Marshal("", map[string]float64{"alice": 0.123456789})
	}
	_ = s.Unmarshal("", "application/json", []byte("{"), new(any))
	var pool arena.Pool
	a := pool.Get()
	a.Alloc(64, 1)
	_, _ = a.Release(), pool.Get()

	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(NewCollector(s), NewArenaCollector(map[string]*arena.Pool{"requests": &pool}))
	if problems, err := testutil.GatherAndLint(registry); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
	ask := func(h http.Handler, method string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(method, "/", nil))
		return w
	}
	text := ask(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), http.MethodGet).Body.String() + ask(StatusHandler(s), http.MethodGet).Body.String()
	for _, want := range []string{
		`yard_codec_calls_total{codec="yard/json",operation="encode"} 3`, `yard_codec_bytes_total{codec="yard/json",operation="encode"} 63`,
		`yard_codec_duration_seconds_count{codec="yard/json",operation="encode"} 3`, `yard_codec_errors_total{cause="input",codec="yard/json",operation="decode"} 1`,
		`yard_shadow_mismatches_total{codec="jsoniter/fastest",path="/*",what="changes values"} 3`, `yard_rollout_state{state="rolled_back"} 1`,
		`yard_rollout_type_state{operation="encode",state="lossy",type="map[string]float64"} 1`,
		`yard_arena_in_use{pool="requests"} 1`, `yard_arena_used_bytes_total{pool="requests"} 64`, `"guardrail": "mismatches"`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s", want)
		}
	}
	if strings.Contains(text, "alice") || ask(StatusHandler(s), http.MethodPost).Code != http.StatusMethodNotAllowed {
		t.Error("a key is shown, or the status takes a POST")
	}
}

func TestTypesPastTheLimitAreCountedAndALossyOneKeepsItsLabel(t *testing.T) {
	options := rollout.Options{Logger: slog.New(slog.DiscardHandler), Store: rollout.NewFileStore(t.TempDir())}
	policy := rollout.Policy{Stable: "yard/json", Candidate: "jsoniter/fastest", ShadowPercent: 100, MinCalls: 1000}
	s, err := rollout.New(policy, []codec.Codec{json.Default(), jsoniter.Fastest()}, options)
	if err != nil {
		t.Fatal(err)
	}
	for length := range 2 * maxTypes {
		_, _, _ = s.Marshal("", reflect.New(reflect.ArrayOf(length, reflect.TypeFor[int]())).Interface())
	}
	_, _, _ = s.Marshal("", 0.123456789)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}

	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(NewCollector(s))
	w := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	text := w.Body.String()
	for _, want := range []string{`state="lossy",type="float64"} 1`, `yard_rollout_types{operation="encode",state="pending"} 200`, "yard_rollout_store_up 1"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s", want)
		}
	}
	if labelled := strings.Count(text, "yard_rollout_type_state{"); labelled != maxTypes {
		t.Errorf("%d types have labels", labelled)
	}
}
