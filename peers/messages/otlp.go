package messages

import (
	"fmt"
	"math/rand/v2"

	"google.golang.org/protobuf/proto"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	logs "go.opentelemetry.io/proto/slim/otlp/logs/v1"
	metrics "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	resource "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
)

// Nobody publishes their telemetry, so it is drawn from a fixed seed, with the names of OpenTelemetry's conventions.

type source struct{ *rand.Rand }

func generated(n int, next func(*source) proto.Message) func(string) ([]proto.Message, error) {
	return func(string) (all []proto.Message, _ error) {
		s := &source{rand.New(rand.NewPCG(1, 17))}
		for range n {
			all = append(all, next(s))
		}
		return all, nil
	}
}

func (s *source) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *source) path() string {
	return fmt.Sprintf("/v1/%s/%d", s.pick("orders", "users", "shipping-labels"), s.IntN(1e7))
}

func (s *source) id(size int) []byte {
	id := make([]byte, size)
	for i := range id {
		id[i] = byte(s.Uint32())
	}
	return id
}

func (s *source) nanos() uint64 { return 1_740_000_000_000_000_000 + s.Uint64N(1e13) }

func text(value string) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}
}

func integer(value int64) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: value}}
}

// attributes returns between least and most attributes of a request, which has ten.
func (s *source) attributes(least, most int) []*common.KeyValue {
	all := []*common.KeyValue{
		{Key: "http.request.method", Value: text(s.pick("GET", "POST", "DELETE"))},
		{Key: "url.path", Value: text(s.path())},
		{Key: "http.response.status_code", Value: integer(200 + 100*s.Int64N(4))},
		{Key: "server.address", Value: text(s.pick("api.example.com", "checkout.internal.example.com"))},
		{Key: "server.port", Value: integer(8080)},
		{Key: "user_agent.original", Value: text(s.pick("curl/8.5.0", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"))},
		{Key: "db.query.text", Value: text("SELECT id, status, total FROM orders WHERE user_id = $1 LIMIT $2")},
		{Key: "cache.hit", Value: &common.AnyValue{Value: &common.AnyValue_BoolValue{BoolValue: s.IntN(2) == 0}}},
		{Key: "sampling.ratio", Value: &common.AnyValue{Value: &common.AnyValue_DoubleValue{DoubleValue: s.Float64()}}},
		{Key: "client.address", Value: text(fmt.Sprintf("192.0.2.%d", s.IntN(256)))},
	}
	s.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:least+s.IntN(most-least+1)]
}

func (s *source) resource() *resource.Resource {
	return &resource.Resource{Attributes: []*common.KeyValue{
		{Key: "service.name", Value: text(s.pick("checkout", "gateway", "search-indexer"))},
		{Key: "service.version", Value: text(fmt.Sprintf("1.%d.0", s.IntN(40)))},
		{Key: "k8s.pod.name", Value: text(fmt.Sprintf("web-%x", s.Uint32()))},
		{Key: "telemetry.sdk.language", Value: text("go")},
		{Key: "process.pid", Value: integer(s.Int64N(32768))},
	}}
}

func scope() *common.InstrumentationScope {
	return &common.InstrumentationScope{Name: "go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp", Version: "0.60.0"}
}

// traces returns a batch of 50 spans.
func traces(s *source) proto.Message {
	spans := make([]*trace.Span, 50)
	for i := range spans {
		start := s.nanos()
		span := &trace.Span{
			TraceId: s.id(16), SpanId: s.id(8), Flags: 257,
			Name: s.pick("GET /v1/orders/{id}", "SELECT orders", "redis.get"), Kind: trace.Span_SpanKind(1 + s.IntN(5)),
			StartTimeUnixNano: start, EndTimeUnixNano: start + s.Uint64N(1e9),
			Attributes: s.attributes(3, 10), Status: &trace.Status{},
		}
		if s.IntN(4) > 0 {
			span.ParentSpanId = s.id(8)
		}
		if s.IntN(5) == 0 {
			span.Status = &trace.Status{Code: trace.Status_STATUS_CODE_ERROR, Message: "upstream timed out"}
			span.Events = []*trace.Span_Event{{TimeUnixNano: start + 1000, Name: "exception", Attributes: s.attributes(1, 3)}}
		}
		spans[i] = span
	}
	return &trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{
		Resource: s.resource(), ScopeSpans: []*trace.ScopeSpans{{Scope: scope(), Spans: spans}},
	}}}
}

// logBatch returns a batch of 50 log records.
func logBatch(s *source) proto.Message {
	records := make([]*logs.LogRecord, 50)
	for i := range records {
		records[i] = &logs.LogRecord{
			TimeUnixNano: s.nanos(), ObservedTimeUnixNano: s.nanos(),
			SeverityNumber: logs.SeverityNumber(1 + 4*s.IntN(5)), SeverityText: s.pick("INFO", "WARN", "ERROR"),
			Body:       text(s.pick("request served", "upstream timed out, retrying", `no route for "`+s.path()+`"`)),
			Attributes: s.attributes(2, 6), TraceId: s.id(16), SpanId: s.id(8),
		}
	}
	return &logs.LogsData{ResourceLogs: []*logs.ResourceLogs{{
		Resource: s.resource(), ScopeLogs: []*logs.ScopeLogs{{Scope: scope(), LogRecords: records}},
	}}}
}

// metricBatch returns ten counters and ten histograms, with a few points each.
func metricBatch(s *source) proto.Message {
	const cumulative = metrics.AggregationTemporality_AGGREGATION_TEMPORALITY_CUMULATIVE
	bounds := []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10}
	var all []*metrics.Metric
	for range 10 {
		sum := &metrics.Sum{AggregationTemporality: cumulative, IsMonotonic: true}
		histogram := &metrics.Histogram{AggregationTemporality: cumulative}
		for range 1 + s.IntN(6) {
			sum.DataPoints = append(sum.DataPoints, &metrics.NumberDataPoint{
				Attributes: s.attributes(1, 4), StartTimeUnixNano: s.nanos(), TimeUnixNano: s.nanos(),
				Value: &metrics.NumberDataPoint_AsInt{AsInt: s.Int64N(1e6)},
			})
			point := &metrics.HistogramDataPoint{
				Attributes: s.attributes(1, 4), StartTimeUnixNano: s.nanos(), TimeUnixNano: s.nanos(),
				Sum: new(s.Float64() * 1000), Min: new(s.Float64()), Max: new(s.Float64() * 20), ExplicitBounds: bounds,
			}
			for i := range len(bounds) + 1 {
				point.BucketCounts = append(point.BucketCounts, s.Uint64N(1000))
				point.Count += point.BucketCounts[i]
			}
			histogram.DataPoints = append(histogram.DataPoints, point)
		}
		all = append(all,
			&metrics.Metric{Name: "http.server.requests", Unit: "{request}", Data: &metrics.Metric_Sum{Sum: sum}},
			&metrics.Metric{
				Name: "http.server.request.duration", Description: "Duration of HTTP server requests.", Unit: "s",
				Data: &metrics.Metric_Histogram{Histogram: histogram},
			})
	}
	return &metrics.MetricsData{ResourceMetrics: []*metrics.ResourceMetrics{{
		Resource: s.resource(), ScopeMetrics: []*metrics.ScopeMetrics{{Scope: scope(), Metrics: all}},
	}}}
}
