//go:build zmq

package zmq

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func TestAClientRecoversAfterATimeout(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		server, late := opened(NewServer[string, string](via.bind(t)))(t), make(chan struct{})
		client, ctx := opened(NewClient[string, string](via.connect(server)))(t), patient(t)
		slow, giveUp := context.WithCancel(ctx)
		go func() {
			_ = server.Serve(ctx, func(_ context.Context, request *string) (*string, error) {
				switch *request {
				case "slow":
					giveUp()
					<-late
				case "bad":
					return nil, errors.New("no such order")
				}
				return new("re: " + *request), nil
			})
		}()
		var reply string
		err := client.Call(slow, "", new("slow"), &reply)
		if close(late); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %q, %v", reply, err)
		}
		if err := client.Call(ctx, "", new("next"), &reply); err != nil || reply != "re: next" {
			t.Errorf("got %q, %v", reply, err)
		}
		if err := client.Call(ctx, "", new("bad"), &reply); !errors.Is(err, RemoteError("no such order")) || reply != "" {
			t.Errorf("got %q, %v", reply, err)
		}
		wrong := opened(NewClient[int, string](via.connect(server)))(t)
		if _, ok := errors.AsType[RemoteError](wrong.Call(ctx, "", new(1), &reply)); !ok {
			t.Error("a request of the wrong type got no error")
		}
	})
}

func TestCloseEndsAHandler(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		server, handling, served := opened(NewServer[int, int](via.bind(t)))(t), make(chan struct{}), make(chan error)
		client := opened(NewClient[int, int](via.connect(server)))(t)
		go func() { _ = client.Call(t.Context(), "", new(1), new(int)) }()
		go func() {
			served <- server.Serve(t.Context(), func(ctx context.Context, _ *int) (*int, error) {
				close(handling)
				<-ctx.Done()
				return nil, ctx.Err()
			})
		}()
		<-handling
		if err := errors.Join(server.Close(patient(t)), <-served); !errors.Is(err, ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestServeCanBeCalledAgainAfterAHandlerThatDidNotReturn(t *testing.T) {
	handler := func(ctx context.Context, request *string) (*string, error) {
		switch *request {
		case "panic":
			panic("a secret")
		case "exit":
			runtime.Goexit()
		}
		return request, ctx.Err()
	}
	forEachWay(t, func(t *testing.T, via way) {
		server := opened(NewServer[string, string](via.bind(t)))(t)
		client, ctx := opened(NewClient[string, string](via.connect(server)))(t), patient(t)
		recovered := make(chan any, 1)
		serve := func() {
			defer func() { recovered <- recover() }()
			_ = server.Serve(ctx, handler)
		}
		var reply string
		for request, want := range map[string]any{"panic": "a secret", "exit": nil} {
			go serve()
			err := client.Call(ctx, "", &request, &reply)
			if !errors.Is(err, RemoteError("the handler did not return")) {
				t.Fatalf("%s: got %v", request, err)
			}
			if got := <-recovered; got != want {
				t.Errorf("%s: recovered %v", request, got)
			}
		}
		go serve()
		if err := client.Call(ctx, "", new("next"), &reply); err != nil || reply != "next" {
			t.Errorf("got %q, %v", reply, err)
		}
	})
}

func TestAServerThatConnectsToSeveralClientsAnswersTheOneThatAsked(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		a := opened(NewClient[int, int](via.bind(t)))(t)
		b := opened(NewClient[int, int](via.bind(t)))(t)
		server, ctx := opened(NewServer[int, int](via.connect(a, b)))(t), patient(t)
		go func() { _ = server.Serve(ctx, func(_ context.Context, n *int) (*int, error) { return n, nil }) }()
		for i, client := range []*Client[int, int]{a, a, b, b, a, b} {
			var reply int
			if err := client.Call(ctx, "", &i, &reply); err != nil || reply != i {
				t.Fatalf("call %d: got %d, %v", i, reply, err)
			}
		}
	})
}

func TestAClientCallsEachOfItsServers(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		ctx := patient(t)
		start := func(name string) *Server[int, string] {
			server := opened(NewServer[int, string](via.bind(t)))(t)
			go func() { _ = server.Serve(ctx, func(context.Context, *int) (*string, error) { return &name, nil }) }()
			return server
		}
		client := opened(NewClient[int, string](via.connect(start("a"), start("b"))))(t)
		for seen := map[string]bool{}; !seen["a"] || !seen["b"]; {
			var reply string
			check(t, client.Call(ctx, "", new(1), &reply))
			seen[reply] = true
		}
	})
}
