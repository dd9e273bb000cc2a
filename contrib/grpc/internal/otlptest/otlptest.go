// Package otlptest has what the module's tests share: OpenTelemetry's traces, and a collector of them.
package otlptest

import (
	"context"
	"fmt"
	"net"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Traces returns a request with some spans. Each number of them gives other contents.
func Traces(spans int) *collector.ExportTraceServiceRequest {
	text := func(key, value string) *common.KeyValue {
		return &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}}
	}
	scope := &trace.ScopeSpans{Scope: &common.InstrumentationScope{Name: "net/http", Version: "1.0"}}
	for i := range spans {
		scope.Spans = append(scope.Spans, &trace.Span{
			TraceId:           fmt.Appendf(nil, "%016d", spans),
			SpanId:            fmt.Appendf(nil, "%08d", i),
			Name:              fmt.Sprint("GET /orders/", i),
			Kind:              trace.Span_SPAN_KIND_SERVER,
			StartTimeUnixNano: 1_700_000_000_000_000_000 + uint64(i),
			Attributes: []*common.KeyValue{
				text("url.query", "a=<é>&b"),
				{Key: "http.status_code", Value: &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: int64(200 + i)}}},
				{Key: "ratio", Value: &common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: float64(i) / 7}}},
			},
			Status: &trace.Status{Code: trace.Status_STATUS_CODE_OK},
		})
	}
	return &collector.ExportTraceServiceRequest{ResourceSpans: []*trace.ResourceSpans{{
		Resource:   &resource.Resource{Attributes: []*common.KeyValue{text("service.name", "orders")}},
		ScopeSpans: []*trace.ScopeSpans{scope},
	}}}
}

// A Collector passes each request to Received, and reports the number of its resources as rejected.
// It refuses a request that has none, with a status that has a detail.
type Collector struct {
	collector.UnimplementedTraceServiceServer
	Received chan *collector.ExportTraceServiceRequest
}

// Export implements the service.
func (c *Collector) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	if len(request.ResourceSpans) == 0 {
		refusal, err := status.New(codes.InvalidArgument, "no spans").WithDetails(&trace.Status{Message: "why"})
		if err != nil {
			return nil, err
		}
		return nil, refusal.Err()
	}
	c.Received <- request
	partial := &collector.ExportTracePartialSuccess{RejectedSpans: int64(len(request.ResourceSpans))}
	return &collector.ExportTraceServiceResponse{PartialSuccess: partial}, nil
}

// Start serves a collector on loopback until the test ends, and connects to it. Received has room for 100 requests.
func Start(t testing.TB, serverOptions []grpc.ServerOption, callOptions []grpc.CallOption) (*Collector, *grpc.ClientConn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	service := &Collector{Received: make(chan *collector.ExportTraceServiceRequest, 100)}
	server := grpc.NewServer(serverOptions...)
	collector.RegisterTraceServiceServer(server, service)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	conn, err := grpc.NewClient(listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(), grpc.WithDefaultCallOptions(callOptions...))
	Check(t, err)
	t.Cleanup(func() { Check(t, conn.Close()) })
	return service, conn
}
