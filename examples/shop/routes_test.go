package main

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	ginjson "github.com/gin-gonic/gin/codec/json"

	yardgin "github.com/marshalyard/yard/contrib/gin"
	"github.com/marshalyard/yard/examples/shop/traffic"
)

// varying matches the members of an order that are new each time.
var varying = regexp.MustCompile(`"(id":"[A-Z2-7]{26}|placed_at":"[^"]*)"`)

func answers(t *testing.T) (all []string) {
	router := newRouter(slog.New(slog.DiscardHandler))
	for _, r := range append(traffic.Mix(),
		traffic.Request{Method: http.MethodPost, Path: "/orders", Body: []byte(`{"items":[{"quantity":"2"}]}`), Status: http.StatusBadRequest},
		traffic.Request{Method: http.MethodPost, Path: "/events", Body: []byte(`[{},]`), Status: http.StatusBadRequest},
		traffic.Request{Method: http.MethodGet, Path: "/products?offset=9999", Status: http.StatusOK},
	) {
		response := httptest.NewRecorder()
		router.ServeHTTP(response, httptest.NewRequest(r.Method, r.Path, bytes.NewReader(r.Body)))
		if response.Code != r.Status {
			t.Fatalf("%s %s: %d %s", r.Method, r.Path, response.Code, response.Body)
		}
		all = append(all, varying.ReplaceAllString(response.Body.String(), ""))
	}
	return all
}

func TestAdoptingChangesNoAnswer(t *testing.T) {
	before := answers(t)
	defer func(stock ginjson.Core) { ginjson.API = stock }(ginjson.API)
	yardgin.Adopt()
	if after := answers(t); !slices.Equal(after, before) {
		t.Error("the answers differ")
	}
}

func TestTheLoadIsBoundedAndChecksItsAnswers(t *testing.T) {
	send := func(handler http.Handler) (int64, error) {
		server := httptest.NewServer(handler)
		defer server.Close()
		return traffic.Send(t.Context(), netip.MustParseAddrPort(server.Listener.Addr().String()), 50)
	}
	if answered, err := send(newRouter(slog.New(slog.DiscardHandler))); answered != 50 || err != nil {
		t.Errorf("%d were answered, with %v", answered, err)
	}
	if _, err := send(http.NotFoundHandler()); err == nil {
		t.Error("a wrong status went unnoticed")
	}
	if _, err := traffic.Send(t.Context(), netip.AddrPort{}, 1); fmt.Sprint(err) != "invalid AddrPort is not a loopback address" {
		t.Errorf("got %v", err)
	}
}

func TestTheLoadWaitsForAShopAndSaysIfThereIsNone(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	if err := traffic.Await(t.Context(), address); err != nil {
		t.Error(err)
	}
	server.Close()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := traffic.Await(ended, address); !strings.HasPrefix(fmt.Sprint(err), "no shop is listening") {
		t.Errorf("got %v", err)
	}
}
