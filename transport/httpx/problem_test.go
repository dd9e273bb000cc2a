package httpx

import (
	stdjson "encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec/json"
)

// problemFrom returns what a client makes of an answer with status 403.
func problemFrom(t *testing.T, document string) *Problem {
	t.Helper()
	client := Client{Switch: jsonSwitch(t)}
	_, err := client.Do(requestTo(t, answering(t, 403, document, "Content-Type", problemType+"; charset=utf-8")), "", nil, nil)
	p, ok := errors.AsType[*Problem](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	return p
}

func TestAProblemKeepsEveryMemberAndSendsThemOn(t *testing.T) {
	const document = `{"type":"urn:shop:no-stock","status":403,"title":"Sold out","detail":"None is left.","instance":"/orders/7",` +
		`"item":12345678901234567890,"extensions":["a"],"stores":{"north":null}}`
	got := problemFrom(t, document)
	want := &Problem{
		Type: "urn:shop:no-stock", Status: 403, Title: "Sold out", Detail: "None is left.", Instance: "/orders/7",
		Extensions: map[string]json.RawMessage{"item": []byte("12345678901234567890"), "extensions": []byte(`["a"]`), "stores": []byte(`{"north":null}`)},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v", *got)
	}

	w := httptest.NewRecorder()
	var before, after map[string]stdjson.RawMessage
	err := errors.Join(got.Send(w), stdjson.Unmarshal([]byte(document), &before), stdjson.Unmarshal(w.Body.Bytes(), &after))
	if err != nil || w.Code != 403 || w.Header().Get("Content-Type") != problemType || !reflect.DeepEqual(after, before) {
		t.Errorf("sent %d %s, %v", w.Code, w.Body, err)
	}
}

func TestAnOddMemberDoesNotSpoilAProblem(t *testing.T) {
	for document, want := range map[string]*Problem{
		`{"status":500,"detail":"d"}`: {Detail: "d"},
		`{"Detail":"d"}`:              {Detail: "d"},
		`{"type":7,"accepted":true,"detail":"d"}`: {
			Detail: "d", Extensions: map[string]json.RawMessage{"type": []byte("7"), "accepted": []byte("true")},
		},
		`no way`: {Detail: "no way"},
	} {
		want.Status, want.Title = 403, "Forbidden"
		if got := problemFrom(t, document); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", document, *got)
		}
	}
}

func TestAProblemThatCannotBeSentGives500(t *testing.T) {
	for _, p := range []*Problem{{}, {Status: 200}, {Status: 400, Extensions: map[string]json.RawMessage{"a": []byte("{")}}} {
		w := httptest.NewRecorder()
		if err := p.Send(w); err == nil || w.Code != http.StatusInternalServerError || !strings.Contains(w.Body.String(), "could not be sent") {
			t.Errorf("%+v: got %d %s, %v", *p, w.Code, w.Body, err)
		}
	}
}
