package grpc_test

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	yardgrpc "github.com/marshalyard/yard/contrib/grpc"
	"github.com/marshalyard/yard/contrib/grpc/internal/otlptest"
)

var (
	check     = otlptest.Check
	ourServer = []grpc.ServerOption{grpc.ForceServerCodecV2(yardgrpc.Codec())}
	ourClient = []grpc.CallOption{grpc.ForceCodecV2(yardgrpc.Codec())}
)

const export = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"

func TestTracesTravelBetweenOurCodecAndTheStockOne(t *testing.T) {
	for name, pair := range map[string]struct {
		server []grpc.ServerOption
		client []grpc.CallOption
	}{
		"a stock client and our server": {server: ourServer},
		"our client and a stock server": {client: ourClient},
		"both ours, with gzip":          {ourServer, append(ourClient[:1:1], grpc.UseCompressor(gzip.Name))},
	} {
		t.Run(name, func(t *testing.T) {
			service, conn := otlptest.Start(t, pair.server, pair.client)
			client := collector.NewTraceServiceClient(conn)

			// The sizes go from below grpc-go's threshold for pooling to many frames. All are
			// compared at the end, by when the buffers that carried the first have been reused.
			var calls sync.WaitGroup
			sizes := []int{0, 1, 5, 8, 30, 120, 500}
			for range 3 {
				for _, spans := range sizes {
					calls.Go(func() {
						reply, err := client.Export(t.Context(), otlptest.Traces(spans))
						if err != nil || reply.GetPartialSuccess().GetRejectedSpans() != 1 {
							t.Errorf("%d spans got %v and %v", spans, reply, err)
						}
					})
				}
				calls.Wait()
			}
			if len(service.Received) != 3*len(sizes) {
				t.Fatalf("%d requests arrived", len(service.Received))
			}
			for range len(service.Received) {
				got := <-service.Received
				spans := len(got.ResourceSpans[0].ScopeSpans[0].Spans)
				if !proto.Equal(got, otlptest.Traces(spans)) {
					t.Errorf("the request with %d spans was changed", spans)
				}
			}

			_, err := client.Export(t.Context(), new(collector.ExportTraceServiceRequest))
			if refusal := status.Convert(err); refusal.Code() != codes.InvalidArgument || len(refusal.Details()) != 1 {
				t.Errorf("a refusal came back as %v", err)
			}
		})
	}
}

func TestAPlainStructReachesAStockServer(t *testing.T) {
	type resourceSpans struct {
		SchemaURL string `yard:"3"`
	}
	request := struct {
		Resources []resourceSpans `yard:"1"`
	}{[]resourceSpans{{"first"}, {"second"}}}
	var reply struct {
		Partial struct {
			Rejected int64 `yard:"1"`
		} `yard:"1"`
	}
	service, conn := otlptest.Start(t, nil, ourClient)
	check(t, conn.Invoke(t.Context(), export, &request, &reply))
	if got := <-service.Received; got.ResourceSpans[1].SchemaUrl != "second" || reply.Partial.Rejected != 2 {
		t.Errorf("the server got %v, and the client %+v", got, reply)
	}
}

func TestOurServerRefusesAMalformedMessageAndGoesOn(t *testing.T) {
	_, conn := otlptest.Start(t, ourServer, nil)
	// The field that should hold a message holds a tag with no value.
	err := conn.Invoke(t.Context(), export, wrapperspb.Bytes([]byte{0x0a}), new(collector.ExportTraceServiceResponse))
	if status.Code(err) != codes.Internal {
		t.Errorf("got %v", err)
	}
	_, err = collector.NewTraceServiceClient(conn).Export(t.Context(), otlptest.Traces(1))
	check(t, err)
}

// A legacyMessage is what the old golang/protobuf generated. codec/protobuf would refuse its zigzag field.
type legacyMessage struct {
	Delta int32 `protobuf:"zigzag32,1,opt,name=delta,proto3"`
}

func (m *legacyMessage) Reset()       { *m = legacyMessage{} }
func (*legacyMessage) String() string { return "legacy" }
func (*legacyMessage) ProtoMessage()  {}

// A wrappedMessage has nothing to send but its message, and an extendedMessage has more.
type (
	wrappedMessage  struct{ *wrapperspb.StringValue }
	extendedMessage struct {
		wrapperspb.StringValue
		Count int `yard:"2"`
	}
)

func encode(t *testing.T, c encoding.CodecV2, v any) []byte {
	t.Helper()
	data, err := c.Marshal(v)
	check(t, err)
	defer data.Free()
	return data.Materialize()
}

func TestEveryKindOfMessageHasItsUsualBytes(t *testing.T) {
	descriptor := new(wrapperspb.StringValue).ProtoReflect().Descriptor()
	for _, test := range []struct {
		name   string
		target any
		want   string
	}{
		{"legacy", new(legacyMessage), "\x08\x05"},
		{"dynamic", dynamicpb.NewMessage(descriptor), "\x0a\x01a"},
		{"wrapped", wrappedMessage{new(wrapperspb.StringValue)}, "\x0a\x01a"},
		{"extended", new(extendedMessage), "\x0a\x01a\x10\x07"},
	} {
		split := mem.BufferSlice{mem.SliceBuffer(test.want[:1]), mem.SliceBuffer(test.want[1:])}
		check(t, yardgrpc.Codec().Unmarshal(split, test.target))
		if got := encode(t, yardgrpc.Codec(), test.target); string(got) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
	if got := encode(t, yardgrpc.Codec(), &legacyMessage{Delta: -3}); string(got) != "\x08\x05" {
		t.Errorf("a legacy message gave %q", got)
	}
	if got := encode(t, yardgrpc.Codec(), &extendedMessage{Count: 7}); string(got) != "\x10\x07" {
		t.Errorf("the field beside an embedded message gave %q", got)
	}
}

func TestAMessageStaysWholeUntilItIsFreed(t *testing.T) {
	first, err := yardgrpc.Codec().Marshal(otlptest.Traces(100))
	check(t, err)
	defer first.Free()
	before := first.Materialize()
	encode(t, yardgrpc.Codec(), otlptest.Traces(101))
	if !bytes.Equal(first.Materialize(), before) {
		t.Error("the next message overwrote it")
	}
}

func TestUnusableValuesAreErrors(t *testing.T) {
	for _, v := range []any{nil, make(chan int), &struct{ Unnumbered int }{}, wrapperspb.String("\xff")} {
		if _, err := yardgrpc.Codec().Marshal(v); err == nil {
			t.Errorf("a %T was encoded", v)
		}
	}
	for _, v := range []any{nil, 1, (*wrapperspb.StringValue)(nil)} {
		if err := yardgrpc.Codec().Unmarshal(nil, v); err == nil {
			t.Errorf("a %T was decoded into", v)
		}
	}
}

func TestPlainStructsHaveTheGivenOptions(t *testing.T) {
	strict, err := protobuf.New(codec.Options{DisallowUnknownFields: true})
	check(t, err)
	var target struct {
		Known int `yard:"1"`
	}
	err = yardgrpc.NewCodec(strict).Unmarshal(mem.BufferSlice{mem.SliceBuffer("\x10\x01")}, &target)
	if !errors.Is(err, codec.ErrUnknownField) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkAgainstStock encodes and decodes 200 spans as grpc-go does, with the two codecs in turn.
func BenchmarkAgainstStock(b *testing.B) {
	request := otlptest.Traces(200)
	roundTrip := func(c encoding.CodecV2) time.Duration {
		start := time.Now()
		for range 20 {
			data, err := c.Marshal(request)
			check(b, err)
			check(b, c.Unmarshal(data, new(collector.ExportTraceServiceRequest)))
			data.Free()
		}
		return time.Since(start)
	}
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, float64(roundTrip(encoding.GetCodecV2("proto")))/float64(roundTrip(yardgrpc.Codec())))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "times-as-fast")
}
