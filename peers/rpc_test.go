package peers

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	"connectrpc.com/connect"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/peers/pb"
	"github.com/marshalyard/yard/peers/shapes"
)

// A mirror is a stock server, with generated types and the default codec.
type mirror struct{ pb.UnimplementedMirrorServer }

func (mirror) Reflect(_ context.Context, s *pb.Sink) (*pb.Sink, error) {
	s.Text += "!"
	return s, nil
}

func reflects(t *testing.T, call func(*shapes.Sink) (*shapes.Sink, error)) {
	for _, sent := range sinks(30) {
		got, err := call(sent)
		check(t, err)
		if sent.Text += "!"; !reflect.DeepEqual(got, sent) {
			t.Fatalf("got %+v\nwant %+v", got, sent)
		}
	}
}

func TestAGRPCServerTakesPlainStructs(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer()
	pb.RegisterMirrorServer(server, mirror{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	check(t, err)
	defer func() { check(t, conn.Close()) }()
	reflects(t, func(s *shapes.Sink) (*shapes.Sink, error) {
		reply := new(shapes.Sink)
		return reply, conn.Invoke(t.Context(), pb.Mirror_Reflect_FullMethodName, s, reply, grpc.ForceCodec(protobuf.RPC()))
	})
}

func TestAConnectServerTakesPlainStructs(t *testing.T) {
	const method = pb.Mirror_Reflect_FullMethodName
	mux := http.NewServeMux()
	mux.Handle(method, connect.NewUnaryHandlerSimple(method, func(ctx context.Context, s *pb.Sink) (*pb.Sink, error) {
		if s.Text == "refuse" {
			refusal := connect.NewError(connect.CodeNotFound, errors.New("refused"))
			detail, _ := connect.NewErrorDetail(&pb.Item{Name: "why"})
			refusal.AddDetail(detail)
			return nil, refusal
		}
		return mirror{}.Reflect(ctx, s)
	}))
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, protocol := range []connect.ClientOption{connect.WithClientOptions(), connect.WithGRPCWeb()} {
		client := connect.NewClient[shapes.Sink, shapes.Sink](server.Client(), server.URL+method, connect.WithCodec(protobuf.RPC()), protocol)
		call := func(s *shapes.Sink) (*shapes.Sink, error) {
			reply, err := client.CallUnary(t.Context(), connect.NewRequest(s))
			if err != nil {
				return nil, err
			}
			return reply.Msg, nil
		}
		reflects(t, call)
		_, err := call(&shapes.Sink{Text: "refuse"})
		if refusal, ok := errors.AsType[*connect.Error](err); !ok || refusal.Code() != connect.CodeNotFound || len(refusal.Details()) != 1 {
			t.Errorf("a refusal came back as %v", err)
		}
	}
}
