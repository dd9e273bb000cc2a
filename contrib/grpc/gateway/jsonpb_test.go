package gateway_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	stockjson "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/contrib/grpc/gateway"
	"github.com/marshalyard/yard/contrib/grpc/internal/otlptest"
)

var check = otlptest.Check

// pairs has our marshaler and grpc-gateway's with each of some sets of options.
var pairs = []struct {
	ours  *gateway.JSONPb
	stock *runtime.JSONPb
}{
	{&gateway.JSONPb{}, &runtime.JSONPb{}},
	{
		&gateway.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitUnpopulated: true}, UnmarshalOptions: protojson.UnmarshalOptions{DiscardUnknown: true}},
		&runtime.JSONPb{MarshalOptions: stockjson.MarshalOptions{EmitUnpopulated: true}, UnmarshalOptions: stockjson.UnmarshalOptions{DiscardUnknown: true}},
	},
	{
		&gateway.JSONPb{MarshalOptions: protojson.MarshalOptions{Indent: "\t", UseProtoNames: true, UseEnumNumbers: true}},
		&runtime.JSONPb{MarshalOptions: stockjson.MarshalOptions{Indent: "\t", UseProtoNames: true, UseEnumNumbers: true}},
	},
}

// lines returns the lines of some JSON without the spaces that protojson adds at random. The samples have none that matter.
func lines(data []byte) []string {
	return strings.Split(strings.ReplaceAll(string(data), " ", ""), "\n")
}

func TestValuesAreWrittenAsTheStockMarshalerWritesThem(t *testing.T) {
	span := otlptest.Traces(2).ResourceSpans[0].ScopeSpans[0].Spans[1]
	bad := wrapperspb.String("\xff")
	values := []any{
		nil, span, &span, (*trace.Span)(nil), bad,
		[]*trace.Span{span, nil, span}, []*trace.Span{}, []*trace.Span(nil), []*wrapperspb.StringValue{bad}, []proto.Message{span},
		map[string]any{"result": span}, map[string]any{"result": []*trace.Span{span}}, map[string]any{"result": bad}, map[string]any(nil),
		map[string]proto.Message{"error": status.New(codes.NotFound, "gone").Proto()}, map[int32]*trace.Span{7: span},
		"<text>", int64(1) << 60, []byte{1}, []string(nil), span.Kind, []trace.Span_SpanKind{span.Kind},
	}
	for _, pair := range pairs {
		for i, v := range values {
			var got, want bytes.Buffer
			err, wantErr := pair.ours.NewEncoder(&got).Encode(v), pair.stock.NewEncoder(&want).Encode(v)
			if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(lines(got.Bytes()), lines(want.Bytes())) {
				t.Errorf("value %d with %+v:\n got %s, %v\nwant %s, %v", i, pair.ours, &got, err, &want, wantErr)
			}
		}
	}
}

func TestBodiesAreReadAsTheStockMarshalerReadsThem(t *testing.T) {
	targets := []func() any{
		func() any { return &trace.Span{Flags: 1} },
		func() any { return new(*trace.Span) },
		func() any { return new(*structpb.Value) },
		func() any { return &[]*trace.Span{{Name: "old"}} },
		func() any { return new([]*structpb.Value) },
		func() any { return new(map[string]*trace.Span) },
		func() any { return new(trace.Span_SpanKind) },
		func() any { return new(*string) },
		func() any { return new([]byte) },
		func() any { return "no pointer" },
	}
	bodies := []string{
		``, ` `, `null`, `{}`, `[]`, ` [ {"name":"a"}, {"kind":2} ]`, `[null]`, `[{"new":1}]`, `{"name":"a"} trailing`, `{"name":"a"}{"name":"b"}`,
		`{"new":1}`, `{"name":1}`, `{"name":"a","name":"b"}`, `{"name":`, `{]`, `{"a":{"name":"a"}}`, `"SPAN_KIND_CLIENT"`, `"YQ=="`, `3`, "\"\xff\"",
	}
	for _, pair := range pairs {
		for _, target := range targets {
			for _, body := range bodies {
				got, want := target(), target()
				err, wantErr := pair.ours.Unmarshal([]byte(body), got), pair.stock.Unmarshal([]byte(body), want)
				// Generated handlers take io.EOF for an empty body, and go on with the target.
				if (err == nil) != (wantErr == nil) || errors.Is(err, io.EOF) != errors.Is(wantErr, io.EOF) {
					t.Errorf("%q into a %T: got %v, want %v", body, got, err, wantErr)
				}
				if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" && (err == nil || errors.Is(err, io.EOF)) {
					t.Errorf("%q into a %T:\n%s", body, got, diff)
				}
			}
		}
	}
}

func TestADecoderReadsAStreamOfMessages(t *testing.T) {
	decoder := gateway.Default().NewDecoder(strings.NewReader("{\"name\":\"a\"}\n{\"name\":\"b\"}{}\n"))
	var names []string
	for range 3 {
		var span trace.Span
		check(t, decoder.Decode(&span))
		names = append(names, span.Name)
	}
	if err := decoder.Decode(new(trace.Span)); !errors.Is(err, io.EOF) || fmt.Sprint(names) != "[a b ]" {
		t.Errorf("got %q, and then %v", names, err)
	}
}

// startGateway serves OpenTelemetry's generated gateway in front of a collector. It adds a stream and a file.
func startGateway(t *testing.T, options ...runtime.ServeMuxOption) (*otlptest.Collector, *httptest.Server) {
	service, conn := otlptest.Start(t, nil, nil)
	mux := runtime.NewServeMux(options...)
	check(t, collector.RegisterTraceServiceHandler(t.Context(), mux, conn))
	check(t, mux.HandlePath(http.MethodPost, "/stream", func(w http.ResponseWriter, r *http.Request, _ map[string]string) {
		_, marshaler := runtime.MarshalerForRequest(mux, r)
		sent := 0
		ctx := runtime.NewServerMetadataContext(r.Context(), runtime.ServerMetadata{})
		runtime.ForwardResponseStream(ctx, mux, marshaler, w, r, func() (proto.Message, error) {
			sent++
			if sent > 2 {
				return nil, status.Error(codes.Aborted, "enough")
			}
			return otlptest.Traces(sent), nil
		})
	}))
	check(t, mux.HandlePath(http.MethodPost, "/file", func(w http.ResponseWriter, r *http.Request, _ map[string]string) {
		_, marshaler := runtime.MarshalerForRequest(mux, r)
		runtime.ForwardResponseMessage(r.Context(), mux, marshaler, w, r, &httpbody.HttpBody{ContentType: "text/csv", Data: []byte("a,b")})
	}))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return service, server
}

type answer struct {
	Status      int
	ContentType string
	Lines       []string
}

func post(t *testing.T, server *httptest.Server, path, body string) answer {
	response, err := server.Client().Post(server.URL+path, "application/json", strings.NewReader(body))
	check(t, err)
	data, err := io.ReadAll(response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	return answer{response.StatusCode, response.Header.Get("Content-Type"), lines(data)}
}

func TestAGatewayAnswersAsOneWithTheDefaultMarshalerDoes(t *testing.T) {
	service, ours := startGateway(t, runtime.WithMarshalerOption(runtime.MIMEWildcard, gateway.Default()))
	_, stock := startGateway(t)
	traces := otlptest.Traces(50)
	body, err := stockjson.Marshal(traces)
	check(t, err)

	for _, request := range []struct {
		path, body string
		status     int
	}{
		{"/v1/traces", string(body), http.StatusOK},
		{"/v1/traces", `{"resource_spans":[{"newField":1}]}`, http.StatusOK},
		{"/v1/traces", ``, http.StatusBadRequest},
		{"/v1/traces", `{"resourceSpans":[`, http.StatusBadRequest},
		{"/stream", ``, http.StatusOK},
		{"/file", ``, http.StatusOK},
		{"/missing", ``, http.StatusNotFound},
	} {
		got, want := post(t, ours, request.path, request.body), post(t, stock, request.path, request.body)
		if diff := cmp.Diff(want, got); diff != "" || got.Status != request.status {
			t.Errorf("%s with %.40q got %d:\n%s", request.path, request.body, got.Status, diff)
		}
	}
	if !proto.Equal(<-service.Received, traces) {
		t.Error("the traces were changed on their way")
	}

	refusal := post(t, ours, "/v1/traces", `{"resourceSpans":1}`)
	if refusal.Status != http.StatusBadRequest || !json.Valid([]byte(refusal.Lines[0])) {
		t.Errorf("a field of the wrong type got %+v", refusal)
	}
}
