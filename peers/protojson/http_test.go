package protojson

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	adapter "github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	ours "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/peers/pb/mapping"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/httpx"
)

func TestClientsOfPlainJSONAreServedDuringARollout(t *testing.T) {
	stable, candidate := adapter.Codec(), ours.Codec()
	policy := rollout.Policy{Stable: stable.Name(), Candidate: candidate.Name(), CanaryPercent: 100}
	codecs, err := rollout.New(policy, []codec.Codec{stable, candidate}, rollout.Options{})
	check(t, err)
	server := httpx.Server{Switch: codecs}

	for _, c := range []struct {
		contentType, accept, body string
		status                    int
		want                      string
	}{
		{"application/json", "application/json", `{"one_int64": 1, "x": 2}`, http.StatusOK, `{"oneInt64":"1","x":2}`},
		{"application/json; charset=utf-8", "", `{"x": 2}`, http.StatusOK, `{"x":2}`},
		{"application/protobuf+json", "*/*", `{"x": 2}`, http.StatusOK, `{"x":2}`},
		{"application/json", "application/json", `{"y": 2}`, http.StatusBadRequest, "unknown field"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(c.body))
		r.Header.Set("Content-Type", c.contentType)
		r.Header.Set("Accept", c.accept)
		w, m := httptest.NewRecorder(), new(mapping.Scalars)
		if server.Read(w, r, m) == nil {
			check(t, server.Write(w, r, http.StatusOK, m))
		}
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("%+v gives %d %s", c, w.Code, w.Body)
		}
	}
}
