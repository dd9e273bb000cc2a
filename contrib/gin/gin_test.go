package gin_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"
	ginjson "github.com/gin-gonic/gin/codec/json"

	"github.com/marshalyard/yard/codec/cbor"
	yardgin "github.com/marshalyard/yard/contrib/gin"
	"github.com/marshalyard/yard/internal/testkit/webcases"
	"github.com/marshalyard/yard/rollout"
)

func init() { gin.SetMode(gin.ReleaseMode) }

// restoreGin gives Gin its own library back when the test ends.
func restoreGin(t *testing.T) {
	stock := ginjson.API
	t.Cleanup(func() { ginjson.API = stock })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var renders = map[string]func(*gin.Context, int, any){
	"JSON":         (*gin.Context).JSON,
	"IndentedJSON": (*gin.Context).IndentedJSON,
	"SecureJSON":   (*gin.Context).SecureJSON,
	"JSONP":        (*gin.Context).JSONP,
	"AsciiJSON":    (*gin.Context).AsciiJSON,
	"PureJSON":     (*gin.Context).PureJSON,
}

var binders = map[string]func(*gin.Context, any) error{
	"BindJSON":               (*gin.Context).BindJSON,
	"ShouldBindBodyWithJSON": (*gin.Context).ShouldBindBodyWithJSON,
	"MaxBytesReader": func(c *gin.Context, v any) error {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, webcases.Limit)
		return c.Bind(v)
	},
	"UseNumber": func(c *gin.Context, v any) error {
		binding.EnableDecoderUseNumber = true
		defer func() { binding.EnableDecoderUseNumber = false }()
		return c.ShouldBindJSON(v)
	},
	"DisallowUnknownFields": func(c *gin.Context, v any) error {
		binding.EnableDecoderDisallowUnknownFields = true
		defer func() { binding.EnableDecoderDisallowUnknownFields = false }()
		return c.ShouldBindJSON(v)
	},
}

// serve sends one request to a handler.
func serve(query, body string, handler gin.HandlerFunc) webcases.Outcome {
	engine := gin.New()
	engine.POST("/", handler)
	request := httptest.NewRequest(http.MethodPost, "/?"+query, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	engine.ServeHTTP(response, request)
	return webcases.Outcome{Status: response.Code, Header: response.Header(), Body: response.Body.String()}
}

// bind has a handler decode into a target, and answer with that or with Gin's list of errors.
func bind(query, body string, target any, binder func(*gin.Context, any) error) webcases.Outcome {
	var err error
	outcome := serve(query, body, func(c *gin.Context) {
		if err = binder(c, target); err != nil {
			c.JSON(http.StatusUnprocessableEntity, gin.H{"error": err.Error(), "all": c.Errors})
			return
		}
		c.JSON(http.StatusOK, target)
	})
	outcome.Error, outcome.Target = webcases.Describe(err), target
	return outcome
}

func outcomes() map[string]webcases.Outcome {
	all := map[string]webcases.Outcome{}
	for name, v := range webcases.Values() {
		for how, render := range renders {
			var failures string
			outcome := serve("callback=f", "", func(c *gin.Context) {
				render(c, http.StatusCreated, v)
				for _, failure := range c.Errors {
					failures += webcases.Describe(failure)
				}
			})
			outcome.Error = failures
			all[how+" "+name] = outcome
		}
	}
	for name, body := range webcases.Bodies() {
		for kind, newTarget := range webcases.Targets() {
			for how, binder := range binders {
				all[fmt.Sprintf("%s %s into %s", how, name, kind)] = bind("", body, newTarget(), binder)
			}
		}
		// Gin decodes a struct in a query as JSON.
		var form struct{ Item webcases.Item }
		all["query "+name] = bind("Item="+url.QueryEscape(body), "", &form, (*gin.Context).BindQuery)
	}
	return all
}

func TestResponsesAndErrorsAreThoseOfStockGin(t *testing.T) {
	want := outcomes()
	statuses := map[int]bool{}
	for _, outcome := range want {
		statuses[outcome.Status] = true
	}
	if got := slices.Sorted(maps.Keys(statuses)); !slices.Equal(got, []int{200, 201, 400, 413, 422}) {
		t.Fatalf("the cases give only the statuses %v", got)
	}

	try := func(name string, adopt func() error) {
		t.Run(name, func(t *testing.T) {
			restoreGin(t)
			check(t, adopt())
			webcases.Compare(t, outcomes(), want)
		})
	}
	recorder, _ := webcases.NewRecorder(t)
	try("Adopt", func() error { yardgin.Adopt(); return nil })
	try("Capture", func() error { yardgin.Capture(recorder); return nil })
	for name, c := range webcases.Codecs(t) {
		try(name, func() error { return yardgin.Use(c) })
	}
	for name, s := range webcases.Switches(t) {
		try(name, func() error { return yardgin.UseSwitch(s) })
	}
}

// useEveryCall has Gin encode an Item with each of the renders, and decode one with each of the binders.
func useEveryCall(t *testing.T) {
	for _, render := range renders {
		serve("", "", func(c *gin.Context) { render(c, http.StatusOK, webcases.Item{ID: "<"}) })
	}
	for _, binder := range binders {
		serve("", `{"id":"a"}`, func(c *gin.Context) { check(t, binder(c, new(webcases.Item))) })
	}
}

func TestASwitchSeesEveryCall(t *testing.T) {
	restoreGin(t)
	s := webcases.NewSwitch(t, rollout.Policy{Stable: "encoding/json", Candidate: "yard/compat-json", CanaryPercent: 100})
	check(t, yardgin.UseSwitch(s))
	useEveryCall(t)
	if encodes, decodes := webcases.Calls(s, "yard/compat-json"); encodes != 6 || decodes != 5 {
		t.Errorf("the candidate has %d encodes and %d decodes", encodes, decodes)
	}
}

type ownCore struct{ ginjson.Core }

func TestCaptureSeesEveryCallOfThePresentLibrary(t *testing.T) {
	for name, choose := range map[string]func(){
		"encoding/json":    func() {},
		"yard/compat-json": yardgin.Adopt,
		"gin_test.ownCore": func() { ginjson.API = ownCore{ginjson.API} },
	} {
		t.Run(name, func(t *testing.T) {
			restoreGin(t)
			recorder, summary := webcases.NewRecorder(t)
			choose()
			yardgin.Capture(recorder)
			useEveryCall(t)
			if got := summary(); !slices.Equal(got, []string{name + " Item: 6 encodes, 5 decodes, 2 samples"}) {
				t.Errorf("recorded %q", got)
			}
		})
	}
}

func TestAnotherFormatIsRefusedAndChangesNothing(t *testing.T) {
	stock := ginjson.API
	if err := yardgin.Use(cbor.Default()); err == nil || ginjson.API != stock {
		t.Errorf("got %v, and Gin has %T", err, ginjson.API)
	}
}
