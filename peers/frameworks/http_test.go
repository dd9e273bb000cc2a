package frameworks

import (
	std "encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/testkit/webcases"
	"github.com/marshalyard/yard/transport/jsonx"
)

// These three handlers differ only in what json is.

func stockHandler(w http.ResponseWriter, r *http.Request, order any) error {
	if err := std.NewDecoder(r.Body).Decode(&order); err != nil {
		return err
	}
	return std.NewEncoder(w).Encode(&order)
}

func dropInHandler(w http.ResponseWriter, r *http.Request, order any) error {
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(&order)
}

func handlerOn(json jsonx.Library) handler {
	return func(w http.ResponseWriter, r *http.Request, order any) error {
		if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(&order)
	}
}

type handler func(w http.ResponseWriter, r *http.Request, order any) error

// httpServer serves a handler on loopback, with a limit on the body.
func httpServer(t *testing.T, handle handler) server {
	targets := make(chan any, 1)
	failures := make(chan error, 1)
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 2*webcases.Limit)
		err := handle(w, r, <-targets)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		failures <- err
	}))
	t.Cleanup(running.Close)
	return func(body string, target, _ any) webcases.Outcome {
		targets <- target
		response, err := running.Client().Post(running.URL, "application/json", strings.NewReader(body))
		outcome := outcomeOf(t, response, err)
		outcome.Error, outcome.Target = webcases.Describe(<-failures), target
		return outcome
	}
}

func TestAPlainHandlerAnswersAsBefore(t *testing.T) {
	outcomes := func(t *testing.T, handle handler) map[string]webcases.Outcome {
		serve, all := httpServer(t, handle), map[string]webcases.Outcome{}
		for name, body := range webcases.Bodies() {
			// A server that refuses a long body may hang up before the client has sent it.
			if len(body) < 4*webcases.Limit {
				all[name] = serve(body, new(webcases.Order), nil)
			}
		}
		return all
	}
	want := outcomes(t, stockHandler)
	webcases.Compare(t, outcomes(t, dropInHandler), want)
	for name, library := range libraries(t) {
		t.Run(name, func(t *testing.T) { webcases.Compare(t, outcomes(t, handlerOn(library)), want) })
	}
}

func TestTheManualHasThePlainHandler(t *testing.T) {
	page, err := os.ReadFile("../../docs/frameworks.md")
	check(t, err)
	source, err := os.ReadFile("http_test.go")
	check(t, err)
	_, body, _ := strings.Cut(string(source), "func dropInHandler(w http.ResponseWriter, r *http.Request, order any) error {")
	body, _, _ = strings.Cut(body, "\n}")
	if body == "" || !strings.Contains(string(page), strings.ReplaceAll(body, "\n\t", "\n")) {
		t.Errorf("docs/frameworks.md lacks:%s", body)
	}
}
