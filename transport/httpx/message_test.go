package httpx_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	yardproto "github.com/marshalyard/yard/compat/proto"
	yardjson "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/httpx"
)

// messageSwitch returns a switch over all four codecs for messages, whose canary starts after one comparison.
func messageSwitch(t *testing.T, stable, candidate string) *rollout.Switch {
	policy := rollout.Policy{Stable: stable, Candidate: candidate, ShadowPercent: 100, CanaryPercent: 100, CleanComparisons: new(1)}
	codecs := []codec.Codec{protobufgo.Codec(), protojson.Codec(), yardproto.Codec(), yardjson.Codec()}
	s, err := rollout.New(policy, codecs, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// messageServer answers /stream with a field's descriptor twice, and any other path with it once.
func messageServer(t *testing.T, s *rollout.Switch) *httptest.Server {
	helpers := httpx.Server{Switch: s}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		field := new(descriptorpb.FieldDescriptorProto)
		switch {
		case helpers.Read(w, r, field) != nil:
		case r.URL.Path == "/stream":
			_ = httpx.Stream(helpers, w, r, func(yield func(*descriptorpb.FieldDescriptorProto, error) bool) {
				if yield(field, nil) {
					yield(field, nil)
				}
			})
		default:
			_ = helpers.Write(w, r, http.StatusOK, field)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestMessagesTravelDuringARollout(t *testing.T) {
	sent := &descriptorpb.FieldDescriptorProto{TypeName: new("é"), Number: new(int32(0))}
	for _, pair := range [][2]string{{"protobuf-go", "yard/proto"}, {"protojson", "yard/protojson"}, {"yard/protojson", "yard/proto"}} {
		s := messageSwitch(t, pair[0], pair[1])
		server := messageServer(t, s)
		client := &httpx.Client{Switch: messageSwitch(t, pair[0], pair[1]), HTTP: server.Client()}
		request := func(path string) *http.Request {
			r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+path, nil)
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		for range 4 {
			got := dynamicpb.NewMessage(sent.ProtoReflect().Descriptor())
			if _, err := client.Do(request("/"), "", sent, got); err != nil || !proto.Equal(got, sent) {
				t.Fatalf("%q: got %v and %v", pair, got, err)
			}
			var all []*descriptorpb.FieldDescriptorProto
			for record, err := range httpx.Records[*descriptorpb.FieldDescriptorProto](client, request("/stream"), "", sent) {
				if err != nil {
					t.Fatalf("%q: %v", pair, err)
				}
				all = append(all, record)
			}
			if len(all) != 2 || !proto.Equal(all[1], sent) {
				t.Fatalf("%q: the stream had %v", pair, all)
			}
		}
		for _, c := range s.Status().Codecs {
			if c.Name == pair[1] && (c.Encode.Calls == 0 || c.Decode.Calls == 0 || c.Shadow.Mismatched > 0) {
				t.Errorf("%q: the candidate has %+v", pair, c)
			}
		}
	}
}

func TestABrowserSpeaksProtobufsJSONAsPlainJSON(t *testing.T) {
	server := messageServer(t, messageSwitch(t, "yard/protojson", "protojson"))
	for body, want := range map[string]int{`{"type_name":"a"}`: http.StatusOK, `{"number":"x"}`: http.StatusBadRequest} {
		response, err := server.Client().Post(server.URL, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != want || want == http.StatusOK && strings.TrimSpace(string(answer)) != `{"typeName":"a"}` {
			t.Errorf("%s got %d and %s", body, response.StatusCode, answer)
		}
	}
}
