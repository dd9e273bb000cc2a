//go:build zmq

package zmq

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/transport"
)

// python runs one role of testdata/peer.py, and fails the test if that finds a fault.
func python(t *testing.T, role, style string, peer interface{ Endpoints() []string }) (ended <-chan struct{}) {
	t.Helper()
	done := make(chan struct{})
	c := exec.CommandContext(patient(t), os.Getenv("YARD_PYTHON"), "testdata/peer.py", role, style, peer.Endpoints()[0])
	go func() {
		defer close(done)
		if out, err := c.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", role, err, out)
		}
	}()
	return done
}

func TestPyzmqExchangesEveryPatternBothWays(t *testing.T) {
	if os.Getenv("YARD_PYTHON") == "" {
		t.Skip("YARD_PYTHON is not set; `make test` makes an environment with pyzmq")
	}
	want := strings.Repeat("广东 ", 500)
	for _, style := range []string{"bare", "envelope"} {
		o, ctx := bind(anyPort), patient(t)
		if o.Bare = style == "bare"; !o.Bare {
			o.Compression, o.Chunk = transport.Gzip, 16
		}
		var got string
		same := func(role string, err error) {
			if t.Helper(); err != nil || got != want {
				t.Errorf("%s %s: got %.20q, %v", style, role, got, err)
			}
		}

		sender := opened(NewSender[string](o))(t)
		ended := python(t, "pull", style, sender)
		check(t, sender.Send(ctx, "", &want))
		<-ended

		receiver := opened(NewReceiver[string](o))(t)
		ended = python(t, "push", style, receiver)
		same("push", receiver.Receive(ctx, &got))
		<-ended

		client := opened(NewClient[string, string](o))(t)
		ended = python(t, "rep", style, client)
		same("rep", client.Call(ctx, "", &want, &got))
		<-ended

		server := opened(NewServer[string, string](o))(t)
		go func() { _ = server.Serve(ctx, func(_ context.Context, s *string) (*string, error) { return s, nil }) }()
		<-python(t, "req", style, server)

		publisher := opened(NewPublisher[string](o))(t)
		for ended = python(t, "sub", style, publisher); ended != nil; {
			check(t, publisher.Publish(ctx, map[string]string{"envelope": "orders"}[style], "", &want))
			select {
			case <-ended:
				ended = nil
			case <-time.After(10 * time.Millisecond):
			}
		}

		subscriber := opened(NewSubscriber[string](o))(t)
		ended = python(t, "pub", style, subscriber)
		topic, err := subscriber.Receive(ctx, &got)
		if same("pub", err); topic != map[string]string{"envelope": "orders"}[style] {
			t.Errorf("the topic is %q", topic)
		}
		<-ended
	}
}
