package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	connect1 "connectrpc.com/connect"
	connect2 "connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	yardproto "github.com/marshalyard/yard/compat/proto"
	yardjson "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/peers/pb"
)

const procedure = pb.Mirror_Reflect_FullMethodName

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An rpcCodec fits both versions.
type rpcCodec interface {
	connect1.Codec
	connect2.StableCodec
}

var codecs = map[string]rpcCodec{"compat/proto": yardproto.RPC(), "compat/protojson": yardjson.RPC(), "codec/protobuf": protobuf.RPC()}

// A side is a client's or a server's choice of codec. If ours is nil, it has connect-go's own.
type side struct {
	ours     rpcCodec
	sendJSON bool
}

// A call sends a request. If the server refuses it, the call returns how many details the refusal had.
type call func(ctx context.Context, request *pb.Sink) (reply *pb.Sink, details int, err error)

// A version makes the servers and the clients of one version of connect-go. A server refuses the text "refuse".
type version struct {
	server func(side) http.Handler
	client func(s side, server *httptest.Server, protocol string) call
}

var versions = map[string]version{"1": {server1, client1}, "2": {server2, client2}}

func server1(s side) http.Handler {
	options := []connect1.HandlerOption{connect1.WithIdempotency(connect1.IdempotencyNoSideEffects)}
	if s.ours != nil {
		options = append(options, connect1.WithCodec(s.ours))
	}
	return connect1.NewUnaryHandlerSimple(procedure, func(_ context.Context, sink *pb.Sink) (*pb.Sink, error) {
		if sink.Text != "refuse" {
			return sink, nil
		}
		detail, err := connect1.NewErrorDetail(&pb.Item{Name: "why"})
		if err != nil {
			return nil, err
		}
		refusal := connect1.NewError(connect1.CodeNotFound, errors.New("refused"))
		refusal.AddDetail(detail)
		return nil, refusal
	}, options...)
}

func client1(s side, server *httptest.Server, protocol string) call {
	options := map[string][]connect1.ClientOption{
		"GET":      {connect1.WithHTTPGet(), connect1.WithIdempotency(connect1.IdempotencyNoSideEffects)},
		"gRPC":     {connect1.WithGRPC()},
		"gRPC-Web": {connect1.WithGRPCWeb()},
	}[protocol]
	switch {
	case s.ours != nil:
		options = append(options, connect1.WithCodec(s.ours))
	case s.sendJSON:
		options = append(options, connect1.WithProtoJSON())
	}
	client := connect1.NewClient[pb.Sink, pb.Sink](server.Client(), server.URL+procedure, options...)
	return func(ctx context.Context, request *pb.Sink) (*pb.Sink, int, error) {
		reply, err := client.CallUnary(ctx, connect1.NewRequest(request))
		if refusal, ok := errors.AsType[*connect1.Error](err); ok {
			return nil, len(refusal.Details()), err
		}
		return reply.Msg, 0, err
	}
}

var spec = connect2.Spec{StreamType: connect2.StreamTypeUnary, Procedure: procedure, IdempotencyLevel: connect2.IdempotencyNoSideEffects}

func server2(s side) http.Handler {
	server := connect2.NewServer()
	server.Register(connect2.Method{Spec: spec, Handler: func(_ context.Context, _ connect2.Spec, stream connect2.ServerStream) error {
		var sink pb.Sink
		if err := stream.Receive(&sink); err != nil {
			return err
		}
		if sink.Text != "refuse" {
			return stream.Send(&sink)
		}
		detail, err := connectproto.NewErrorDetail(&pb.Item{Name: "why"})
		if err != nil {
			return err
		}
		return connect2.NewError(connect2.CodeNotFound, "refused").WithDetail(detail)
	}})
	var options []connecthttp.Option
	if s.ours != nil {
		options = append(options, connecthttp.WithCodecs(s.ours))
	}
	mux := http.NewServeMux()
	connecthttp.Mount(mux, server, options...)
	return mux
}

func client2(s side, server *httptest.Server, protocol string) call {
	options := map[string][]connecthttp.Option{
		"GET":      {connecthttp.WithHTTPGet()},
		"gRPC":     {connecthttp.WithGRPC()},
		"gRPC-Web": {connecthttp.WithGRPCWeb()},
	}[protocol]
	switch {
	case s.ours != nil:
		options = append(options, connecthttp.WithCodecs(s.ours))
	case s.sendJSON:
		options = append(options, connecthttp.WithSendCodec("json"))
	}
	client := connect2.NewClient(connecthttp.NewTransport(server.Client(), server.URL, options...))
	return func(ctx context.Context, request *pb.Sink) (*pb.Sink, int, error) {
		reply := new(pb.Sink)
		err := client.CallUnary(ctx, spec, request, reply)
		if refusal, ok := errors.AsType[*connect2.Error](err); ok {
			return nil, len(refusal.Details()), err
		}
		return reply, 0, err
	}
}

// A recordingServer speaks HTTP/2, as gRPC needs, and keeps the query of each GET request.
type recordingServer struct {
	*httptest.Server
	mu      sync.Mutex
	queries []string
}

func start(t *testing.T, handler http.Handler) *recordingServer {
	s := new(recordingServer)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			s.mu.Lock()
			s.queries = append(s.queries, r.URL.RawQuery)
			s.mu.Unlock()
		}
		handler.ServeHTTP(w, r)
	}))
	s.EnableHTTP2 = true
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func sinkWithLabels(n int) *pb.Sink {
	sink := &pb.Sink{Text: "héllo", Signed: -1 << 60, Blob: []byte{0, 255}, Items: []*pb.Item{{Name: "nail", Price: 0.1}}, Labels: map[string]string{}}
	for i := range n {
		sink.Labels[fmt.Sprint("key", i)] = fmt.Sprint("value", i)
	}
	return sink
}

// eachCase runs a test for each version of connect-go and each of our codecs.
func eachCase(t *testing.T, test func(*testing.T, version, rpcCodec)) {
	for number, v := range versions {
		for name, ours := range codecs {
			t.Run("connect-go "+number+" with "+name, func(t *testing.T) { test(t, v, ours) })
		}
	}
}

func TestOurCodecsTalkToStockOnesInEveryProtocol(t *testing.T) {
	eachCase(t, func(t *testing.T, v version, ours rpcCodec) {
		stock := side{sendJSON: ours.Name() == "json"}
		for _, pair := range []struct{ client, server side }{{side{ours: ours}, stock}, {stock, side{ours: ours}}} {
			server := start(t, v.server(pair.server))
			for _, protocol := range []string{"Connect", "GET", "gRPC", "gRPC-Web"} {
				send := v.client(pair.client, server.Server, protocol)
				for _, request := range []*pb.Sink{{}, sinkWithLabels(3), sinkWithLabels(2000)} {
					reply, _, err := send(t.Context(), request)
					if err != nil || !proto.Equal(reply, request) {
						t.Fatalf("%s with %+v: the message with %d labels did not come back: %v", protocol, pair, len(request.Labels), err)
					}
				}
				_, details, err := send(t.Context(), &pb.Sink{Text: "refuse"})
				if err == nil || err.Error() != "not_found: refused" || details != 1 {
					t.Errorf("%s with %+v: a refusal came back as %v, with %d details", protocol, pair, err, details)
				}
			}
		}
	})
}

func TestOneMessageAlwaysHasOneURL(t *testing.T) {
	eachCase(t, func(t *testing.T, v version, ours rpcCodec) {
		const calls = 5
		server := start(t, v.server(side{}))
		send := v.client(side{ours: ours}, server.Server, "GET")
		for range calls {
			_, _, err := send(t.Context(), sinkWithLabels(20))
			check(t, err)
		}
		server.mu.Lock()
		defer server.mu.Unlock()
		if len(server.queries) != calls {
			t.Fatalf("%d of %d calls were GET requests", len(server.queries), calls)
		}
		for _, query := range server.queries {
			if query != server.queries[0] {
				t.Fatalf("the queries differ:\n%s\n%s", query, server.queries[0])
			}
		}
	})
}

func TestOurServerAnswersOddBodiesAsAStockOneDoes(t *testing.T) {
	bodies := map[string][]string{
		"proto": {"", "\x0a\x05ab", "\x0a\x01\xff", "\xf8\x7f\x01"},
		"json":  {"", "{", `{"newField":1}`, `{"text":1}`, `{} {}`},
	}
	eachCase(t, func(t *testing.T, v version, ours rpcCodec) {
		status := func(s side, body string) int {
			request := httptest.NewRequest(http.MethodPost, procedure, strings.NewReader(body))
			request.Header.Set("Content-Type", "application/"+ours.Name())
			response := httptest.NewRecorder()
			v.server(s).ServeHTTP(response, request)
			return response.Code
		}
		for _, body := range bodies[ours.Name()] {
			if got, want := status(side{ours: ours}, body), status(side{}, body); got != want {
				t.Errorf("%q got %d, want %d", body, got, want)
			}
		}
	})
}

func TestConnect2SendsPlainStructs(t *testing.T) {
	type plainSink struct {
		Text   string            `yard:"1"`
		Labels map[string]string `yard:"14"`
	}
	server := start(t, server2(side{}))
	client := connect2.NewClient(connecthttp.NewTransport(server.Client(), server.URL, connecthttp.WithCodecs(protobuf.RPC())))
	var reply plainSink
	check(t, client.CallUnary(t.Context(), spec, &plainSink{"hello", map[string]string{"a": "b"}}, &reply))
	if reply.Text != "hello" || reply.Labels["a"] != "b" {
		t.Errorf("got %+v", reply)
	}
}

func TestUnmarshalReadStopsAtTheLimitOnSize(t *testing.T) {
	limited, err := protobuf.New(codec.Options{Limits: codec.Limits{MaxSize: 100}})
	check(t, err)
	src := strings.NewReader(strings.Repeat("\x10\x01", 1000))
	err = limited.RPC().UnmarshalRead(t.Context(), src, new(pb.Sink))
	rest, _ := io.ReadAll(src)
	if !errors.Is(err, codec.ErrTooLarge) || len(rest) != 2000-101 {
		t.Errorf("got %v, with %d bytes unread", err, len(rest))
	}
}
