package service

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/goccy"
	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/rollout/prom"
	"github.com/marshalyard/yard/transport/httpx"
)

// codecs returns those that a policy may name.
func codecs() []codec.Codec {
	return []codec.Codec{
		stdjson.Codec(), json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default(),
		goccy.Codec(), jsoniter.Fastest(), fxamacker.Codec(), vmihailenco.Codec(),
	}
}

const (
	largestOrder  = 1 << 20
	largestExport = 10_000_000
)

type handlers struct {
	httpx.Server
	arenas arena.Pool
}

func routes(s *rollout.Switch, profile bool) http.Handler {
	h := &handlers{Server: httpx.Server{
		Switch: s, MaxBody: largestOrder,
		Key: func(r *http.Request) string { return r.Header.Get("X-User-Id") },
	}}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(prom.NewCollector(s), prom.NewArenaCollector(map[string]*arena.Pool{"peek": &h.arenas}), collectors.NewGoCollector())

	mux := http.NewServeMux()
	mux.Handle("POST /orders", handler(h.create))
	mux.Handle("GET /orders/export", handler(h.export))
	mux.Handle("POST /orders/peek", handler(h.peek))
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	mux.Handle("/rollout", prom.StatusHandler(s))
	if profile {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	return mux
}

// A handler has answered by the time it returns. Its error is only for the log.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any other problem is the client's, and its text may quote the client's data.
	if p, ok := errors.AsType[*httpx.Problem](h(w, r)); ok && p.Status >= http.StatusInternalServerError {
		slog.Error("request failed", "route", r.Pattern, "problem", p.Detail)
	}
}

func (h *handlers) create(w http.ResponseWriter, r *http.Request) error {
	var order Order
	if err := h.Read(w, r, &order); err != nil {
		return err
	}
	if !order.finite() {
		http.Error(w, "a price must be a finite number", http.StatusBadRequest)
		return nil
	}
	return h.Write(w, r, http.StatusOK, &order)
}

func (h *handlers) export(w http.ResponseWriter, r *http.Request) error {
	count, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("count"), "1000"))
	if err != nil || count < 0 || count > largestExport {
		http.Error(w, "count must be from 0 to "+strconv.Itoa(largestExport), http.StatusBadRequest)
		return nil
	}
	return httpx.Stream(h.Server, w, r, archive(count))
}

// peek answers with one part of a JSON body, such as ?path=items.0.price, without decoding the rest.
func (h *handlers) peek(w http.ResponseWriter, r *http.Request) error {
	a := h.arenas.Get()
	defer a.Release() //nolint:errcheck // It fails only for a second release.
	var order dom.Value
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestOrder))
	if err == nil {
		order, err = dom.ParseJSON(a, body)
	}
	if err == nil {
		body, err = order.Get(r.URL.Query().Get("path")).AppendJSON(nil)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	_, err = w.Write(append(body, '\n'))
	return err
}
