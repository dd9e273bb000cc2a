package echo5_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/labstack/echo/v5"
	"github.com/labstack/echo/v5/middleware"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/contrib/echo/echo5"
	"github.com/marshalyard/yard/internal/testkit/webcases"
	"github.com/marshalyard/yard/rollout"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var renders = map[string]func(c *echo.Context, v any) error{
	"JSON":       func(c *echo.Context, v any) error { return c.JSON(http.StatusCreated, v) },
	"JSONPretty": func(c *echo.Context, v any) error { return c.JSONPretty(http.StatusCreated, v, "\t") },
	"JSONP":      func(c *echo.Context, v any) error { return c.JSONP(http.StatusCreated, "f", v) },
}

var binders = map[string]func(c *echo.Context, v any) error{
	"BindBody": func(c *echo.Context, v any) error { return echo.BindBody(c, v) },
	// This first binds the path's parameter, which the body must not erase.
	"Bind": func(c *echo.Context, v any) error { return c.Bind(v) },
	"MaxBytesReader": func(c *echo.Context, v any) error {
		c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, webcases.Limit)
		return echo.BindBody(c, v)
	},
	"BodyLimit": func(c *echo.Context, v any) error {
		return middleware.BodyLimit(webcases.Limit)(func(c *echo.Context) error { return echo.BindBody(c, v) })(c)
	},
}

// serve sends one request, whose length is not declared, to a handler on an Echo with e's serializer.
func serve(e *echo.Echo, query, body string, handler echo.HandlerFunc) webcases.Outcome {
	server := echo.New()
	server.JSONSerializer = e.JSONSerializer
	var err error
	server.POST("/:id", func(c *echo.Context) error {
		err = handler(c)
		return err
	})
	request := httptest.NewRequest(http.MethodPost, "/from-path?"+query, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.ContentLength = -1
	response := httptest.NewRecorder()
	server.ServeHTTP(response, request)
	return webcases.Outcome{Status: response.Code, Header: response.Header(), Body: response.Body.String(), Error: webcases.Describe(err)}
}

func outcomes(e *echo.Echo) map[string]webcases.Outcome {
	all := map[string]webcases.Outcome{}
	for name, v := range webcases.Values() {
		for how, render := range renders {
			for _, query := range []string{"", "pretty"} {
				all[fmt.Sprintf("%s?%s %s", how, query, name)] = serve(e, query, "", func(c *echo.Context) error { return render(c, v) })
			}
		}
	}
	for name, body := range webcases.Bodies() {
		for kind, newTarget := range webcases.Targets() {
			if kind == "no pointer" {
				continue // Echo's own binder panics on it.
			}
			for how, binder := range binders {
				target := newTarget()
				outcome := serve(e, "", body, func(c *echo.Context) error {
					if err := binder(c, target); err != nil {
						return err
					}
					return c.JSON(http.StatusOK, target)
				})
				outcome.Target = target
				all[fmt.Sprintf("%s %s into %s", how, name, kind)] = outcome
			}
		}
	}
	return all
}

func TestResponsesAndErrorsAreThoseOfStockEcho(t *testing.T) {
	want := outcomes(echo.New())
	statuses := map[int]bool{}
	for _, outcome := range want {
		statuses[outcome.Status] = true
	}
	if got := slices.Sorted(maps.Keys(statuses)); !slices.Equal(got, []int{200, 201, 400, 413, 500}) {
		t.Fatalf("the cases give only the statuses %v", got)
	}

	try := func(name string, adopt func(*echo.Echo) error) {
		t.Run(name, func(t *testing.T) {
			e := echo.New()
			check(t, adopt(e))
			webcases.Compare(t, outcomes(e), want)
		})
	}
	recorder, _ := webcases.NewRecorder(t)
	try("Adopt", func(e *echo.Echo) error { echo5.Adopt(e); return nil })
	try("Capture", func(e *echo.Echo) error { return echo5.Capture(e, recorder) })
	for name, c := range webcases.Codecs(t) {
		try(name, func(e *echo.Echo) error { return echo5.Use(e, c) })
	}
	for name, s := range webcases.Switches(t) {
		try(name, func(e *echo.Echo) error { return echo5.UseSwitch(e, s) })
	}
}

// useEveryCall has Echo encode an Item with each of the renders, and decode one with each of the binders.
func useEveryCall(e *echo.Echo) {
	for _, render := range renders {
		serve(e, "", "", func(c *echo.Context) error { return render(c, webcases.Item{}) })
	}
	for _, binder := range binders {
		serve(e, "", `{"count":1}`, func(c *echo.Context) error { return binder(c, new(webcases.Item)) })
	}
}

func TestASwitchSeesEveryCall(t *testing.T) {
	e := echo.New()
	s := webcases.NewSwitch(t, rollout.Policy{Stable: "encoding/json", Candidate: "yard/compat-json", CanaryPercent: 100})
	check(t, echo5.UseSwitch(e, s))
	useEveryCall(e)
	if encodes, decodes := webcases.Calls(s, "yard/compat-json"); encodes != 3 || decodes != 4 {
		t.Errorf("the candidate has %d encodes and %d decodes", encodes, decodes)
	}
}

func TestCaptureSeesEveryCallOfThePresentLibrary(t *testing.T) {
	for name, choose := range map[string]func(*echo.Echo){"encoding/json": func(*echo.Echo) {}, "yard/compat-json": echo5.Adopt} {
		e := echo.New()
		recorder, summary := webcases.NewRecorder(t)
		choose(e)
		check(t, echo5.Capture(e, recorder))
		useEveryCall(e)
		if got := summary(); !slices.Equal(got, []string{name + " Item: 3 encodes, 4 decodes, 2 samples"}) {
			t.Errorf("recorded %q", got)
		}
	}
}

func TestRequestsAtOnceGetTheirOwnAnswers(t *testing.T) {
	e := echo.New()
	recorder, _ := webcases.NewRecorder(t)
	s := webcases.NewSwitch(t, rollout.Policy{Stable: "encoding/json", Candidate: "yard/compat-json", ShadowPercent: 50, CanaryPercent: 50})
	check(t, echo5.UseSwitch(e, s))
	check(t, echo5.Capture(e, recorder))
	sendBack := func(c *echo.Context) error {
		var item webcases.Item
		if err := echo.BindBody(c, &item); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, item)
	}
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for n := range 50 {
				body := fmt.Sprintf(`{"id":"client %d","count":%d}`+"\n", client, n)
				if got := serve(e, "", body, sendBack); got.Body != body {
					t.Errorf("sent %s, and got %v", body, got)
				}
			}
		})
	}
	clients.Wait()
}

type ownSerializer struct{ echo.DefaultJSONSerializer }

func TestARefusalChangesNothing(t *testing.T) {
	e := echo.New()
	e.JSONSerializer = ownSerializer{}
	recorder, _ := webcases.NewRecorder(t)
	for _, err := range []error{echo5.Capture(e, recorder), echo5.Use(e, cbor.Default()), echo5.UseSwitch(e, nil)} {
		if err == nil || e.JSONSerializer != (ownSerializer{}) {
			t.Errorf("got %v, and Echo has %T", err, e.JSONSerializer)
		}
	}
}
