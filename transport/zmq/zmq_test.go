//go:build zmq

package zmq

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport"
)

var _ transport.Sender[int] = (*Sender[int])(nil)

const anyPort = "tcp://127.0.0.1:*"

func plain() transport.Options {
	return transport.Options{Codecs: transport.Use(json.Default(), cbor.Default()), Report: func(error) {}}
}

func bind(endpoint string) Options { return Options{Options: plain(), Bind: []string{endpoint}} }

func connect(to interface{ Endpoints() []string }) Options {
	return Options{Options: plain(), Connect: to.Endpoints()}
}

// A way is a kind of endpoint.
type way string

var inprocNames atomic.Int32

// forEachWay runs a test over every kind of endpoint. They run at once, since they mostly wait.
func forEachWay(t *testing.T, test func(*testing.T, way)) {
	var running sync.WaitGroup
	for _, via := range []way{"address", "host", "IPv6", "ipc", "inproc"} {
		running.Go(func() {
			t.Run(string(via), func(t *testing.T) { test(t, via) })
		})
	}
	running.Wait()
}

// bind returns options with an endpoint that is not in use.
func (w way) bind(t *testing.T) Options {
	t.Helper()
	switch w {
	case "IPv6":
		listener, err := net.Listen("tcp", "[::1]:0")
		if err != nil {
			t.Skipf("this system has no IPv6 loopback: %v", err)
		}
		check(t, listener.Close())
		return bind("tcp://[::1]:*")
	case "ipc":
		directory, err := os.MkdirTemp("", "zmq") //nolint:usetesting // A path with the test's name is too long for a socket.
		check(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(directory) })
		return bind("ipc://" + directory + "/socket")
	case "inproc":
		return bind(fmt.Sprint("inproc://test", inprocNames.Add(1)))
	}
	return bind(anyPort)
}

func (w way) connect(peers ...interface{ Endpoints() []string }) Options {
	o := Options{Options: plain()}
	for _, peer := range peers {
		for _, endpoint := range peer.Endpoints() {
			if w == "host" {
				endpoint = strings.Replace(endpoint, "127.0.0.1", "localhost", 1)
			}
			o.Connect = append(o.Connect, endpoint)
		}
	}
	return o
}

// sendFrames sends a message as another program might write it.
func sendFrames(ctx context.Context, s *socket, frames [][]byte) error {
	if err := s.acquire(ctx); err != nil {
		return err
	}
	defer s.release()
	return s.send(ctx, frames)
}

// awaitReport waits until the log has the text.
func awaitReport(t *testing.T, log *testkit.Log, text string) {
	t.Helper()
	ctx := patient(t)
	for !strings.Contains(log.String(), text) {
		if ctx.Err() != nil {
			t.Fatalf("no %q in %q", text, log.String())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// opened closes a socket when the test ends.
func opened[S interface{ Close(context.Context) error }](s S, err error) func(testing.TB) S {
	return func(t testing.TB) S {
		t.Helper()
		check(t, err)
		t.Cleanup(func() { _ = s.Close(within(t, 0)) })
		return s
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func within(t testing.TB, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), limit)
	t.Cleanup(cancel)
	return ctx
}

// patient is a context that ends only if the test has gone wrong.
func patient(t testing.TB) context.Context { return within(t, time.Minute) }

func expect(t *testing.T, r *Receiver[string], want string) {
	t.Helper()
	var got string
	if err := r.Receive(patient(t), &got); err != nil || got != want {
		t.Fatalf("got %.20q, %v; want %.20q", got, err, want)
	}
}

func TestAStreamThatChangesFormatUnderLoadArrivesWholeAndInOrder(t *testing.T) {
	const n = 30_000
	policies := []rollout.Policy{{Stable: "yard/json"}, {Stable: "yard/json", Candidate: "yard/protobuf", CanaryPercent: 50, MaxSlowdown: 1e6}, {Stable: "yard/protobuf"}}
	s, err := rollout.New(policies[0], []codec.Codec{json.Default(), protobuf.Default()}, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	in := bind(anyPort)
	in.Codecs = s
	r := opened(NewReceiver[workload.Order](in))(t)
	out := connect(r)
	out.Codecs, out.Compression, out.CompressAbove, out.Chunk, out.HighWaterMark = s, transport.Zstd, 450, 200, 50
	sender, orders, ctx := opened(NewSender[workload.Order](out))(t), workload.Orders(n, 1), patient(t)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < n && err == nil; i++ {
			if i%1000 == 0 {
				err = s.Apply(policies[i/1000%3])
			}
			err = errors.Join(err, sender.Send(ctx, orders[i].UserID, &orders[i]))
		}
		done <- errors.Join(err, sender.Close(ctx))
	}()
	var got workload.Order
	for i := range orders {
		if err := r.Receive(ctx, &got); err != nil || !reflect.DeepEqual(got, orders[i]) {
			t.Fatalf("message %d: got %+v, %v", i, got, err)
		}
	}
	check(t, <-done)
	for _, c := range s.Status().Codecs {
		if c.Decode.Calls < n/3 {
			t.Errorf("%s read only %d", c.Name, c.Decode.Calls)
		}
	}
}

// sendUntilReceived allows for what a broken connection takes with it.
func sendUntilReceived(t *testing.T, s *Sender[string], r *Receiver[string]) {
	t.Helper()
	got := ""
	for ctx := patient(t); got != "again"; {
		check(t, s.Send(ctx, "", new("again")))
		_ = r.Receive(within(t, 100*time.Millisecond), &got)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"Codecs is nil": func(o *Options) { o.Codecs = nil }, "either Bind or Connect": func(o *Options) { o.Connect = o.Bind },
		"cannot bind": func(o *Options) { o.Bind = []string{"nowhere"} }, "40 characters": func(o *Options) { o.Curve.SecretKey = "short" },
		"bare message": func(o *Options) { o.Bare, o.Chunk = true, 1 }, "use None": func(o *Options) { o.Compression = "lz4" },
	} {
		o := bind(anyPort)
		change(&o)
		if _, err := NewReceiver[int](o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

func TestTheReceiverGoesOnAfterABadMessage(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		in := via.bind(t)
		in.MaxSize = 1000
		r := opened(NewReceiver[string](in))(t)
		s, ctx := opened(NewSender[string](via.connect(r)))(t), patient(t)
		for want, frames := range map[string][]string{
			"too large": {strings.Repeat("x", 5000)}, "the limit is 1000 B": strings.Split(strings.Repeat("x", 9000), ""),
			"version 9": {"\xffY\x09"}, "declares 2 chunks": {"\xffY\x01\x00\x01\x00\x02", "1"}, "no codec": {"\xffY\x01\x00\x00\x00\x00\x01x"}, "empty input": {""},
		} {
			var raw [][]byte
			for _, frame := range frames {
				raw = append(raw, []byte(frame))
			}
			check(t, errors.Join(sendFrames(ctx, s.socket, raw), s.Send(ctx, "", new("next"))))
			got := "stale"
			if err, ok := errors.AsType[*transport.MessageError](r.Receive(ctx, &got)); !ok || !strings.Contains(err.Error(), want) || got != "" {
				t.Errorf("no %q: got %q, %v", want, got, err)
			}
			expect(t, r, "next")
		}
	})
}

func TestCurveKeepsOutAClientWithTheWrongKey(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		serverPublic, serverSecret, err1 := NewKeyPair()
		public, secret, err2 := NewKeyPair()
		check(t, errors.Join(err1, err2))
		in := via.bind(t)
		in.Curve = Curve{SecretKey: serverSecret}
		r := opened(NewReceiver[string](in))(t)
		for text, keys := range map[string]Curve{"none": {}, "wrong": {public, secret, public}, "right": {public, secret, serverPublic}} {
			out := via.connect(r)
			out.Curve = keys
			_ = opened(NewSender[string](out))(t).Send(within(t, time.Second), "", &text)
		}
		expect(t, r, "right")
		if err := r.Receive(within(t, 200*time.Millisecond), new(string)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
