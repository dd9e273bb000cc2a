//go:build zmq

package zmq

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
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

func TestTheReceiverGoesOnAfterABadMessage(t *testing.T) {
	in := bind(anyPort)
	in.MaxSize = 1000
	r := opened(NewReceiver[string](in))(t)
	s, ctx := opened(NewSender[string](connect(r)))(t), patient(t)
	for want, frames := range map[string][]string{
		"too large": {strings.Repeat("x", 5000)}, "the limit is 1000 B": strings.Split(strings.Repeat("x", 9000), ""),
		"version 9": {"\xffY\x09"}, "declares 2 chunks": {"\xffY\x01\x00\x01\x00\x02", "1"}, "no codec": {"\xffY\x01\x00\x00\x00\x00\x01x"}, "empty input": {""},
	} {
		var raw [][]byte
		for _, frame := range frames {
			raw = append(raw, []byte(frame))
		}
		check(t, errors.Join(s.send(ctx, raw), s.Send(ctx, "", new("next"))))
		got := "stale"
		if err, ok := errors.AsType[*transport.MessageError](r.Receive(ctx, &got)); !ok || !strings.Contains(err.Error(), want) || got != "" {
			t.Errorf("no %q: got %q, %v", want, got, err)
		}
		expect(t, r, "next")
	}
}

func TestADroppedPeerIsReportedAndConnectedAgain(t *testing.T) {
	huge, ctx := strings.Repeat("x", 100_000), patient(t)
	for _, host := range []string{"127.0.0.1", "localhost"} {
		s := opened(NewSender[string](bind(anyPort)))(t)
		in := connect(s)
		in.MaxSize, in.Connect[0] = 100, strings.Replace(in.Connect[0], "127.0.0.1", host, 1)
		r := opened(NewReceiver[string](in))(t)
		check(t, errors.Join(s.Send(ctx, "", new("before")), s.Send(ctx, "", &huge)))
		// libzmq may discard what came just before.
		var got string
		err := r.Receive(ctx, &got)
		if err == nil {
			err = r.Receive(ctx, &got)
		}
		if !errors.Is(err, ErrPossibleLoss) {
			t.Fatalf("got %v", err)
		}
		sendUntilReceived(t, s, r)
	}

	var log testkit.Log
	in := bind(anyPort)
	in.MaxSize, in.Report = 100, log.Report
	r := opened(NewReceiver[string](in))(t)
	s := opened(NewSender[string](connect(r)))(t)
	check(t, s.Send(ctx, "", &huge))
	for !strings.Contains(log.String(), "dropped for a frame") && ctx.Err() == nil {
		_ = r.Receive(within(t, 50*time.Millisecond), new(string))
	}
	sendUntilReceived(t, s, r)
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

func TestARestartedPeerIsPickedUpAgain(t *testing.T) {
	r := opened(NewReceiver[string](bind(anyPort)))(t)
	s := opened(NewSender[string](connect(r)))(t)
	sendUntilReceived(t, s, r)
	check(t, r.Close(patient(t)))
	sendUntilReceived(t, s, opened(NewReceiver[string](bind(r.Endpoints()[0])))(t))

	s = opened(NewSender[string](bind(anyPort)))(t)
	r = opened(NewReceiver[string](connect(s)))(t)
	sendUntilReceived(t, s, r)
	check(t, s.Close(patient(t)))
	if err := r.Receive(within(t, 3*idleGrace), new(string)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a peer that left gave %v", err)
	}
	sendUntilReceived(t, opened(NewSender[string](bind(s.Endpoints()[0])))(t), r)
}

func TestAFullQueuePushesBackAndCloseSaysWhatItCouldNotFlush(t *testing.T) {
	gone := opened(NewReceiver[string](bind(anyPort)))(t)
	check(t, gone.Close(patient(t)))
	out := connect(gone)
	out.HighWaterMark = 3
	abandoned := opened(NewSender[string](out))(t)
	check(t, abandoned.Send(patient(t), "", new("lost")))
	if err := abandoned.Close(within(t, 100*time.Millisecond)); !errors.Is(err, ErrPossibleLoss) {
		t.Errorf("got %v", err)
	}

	s := opened(NewSender[string](out))(t)
	for _, text := range []string{"a", "b", "c"} {
		check(t, s.Send(patient(t), "", &text))
	}
	if err := s.Send(within(t, 50*time.Millisecond), "", new("d")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	r := opened(NewReceiver[string](bind(gone.Endpoints()[0])))(t)
	check(t, s.Close(patient(t)))
	for _, want := range []string{"a", "b", "c"} {
		expect(t, r, want)
	}

	go func() { _ = r.Close(patient(t)) }()
	if err := r.Receive(patient(t), new(string)); !errors.Is(err, ErrClosed) || !errors.Is(s.Send(patient(t), "", new("e")), ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestAClientRecoversAfterATimeout(t *testing.T) {
	server, late := opened(NewServer[string, string](bind(anyPort)))(t), make(chan struct{})
	client, ctx := opened(NewClient[string, string](connect(server)))(t), patient(t)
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
	wrong := opened(NewClient[int, string](connect(server)))(t)
	if _, ok := errors.AsType[RemoteError](wrong.Call(ctx, "", new(1), &reply)); !ok {
		t.Error("a request of the wrong type got no error")
	}
}

func TestASubscriberGetsOnlyItsTopics(t *testing.T) {
	p := opened(NewPublisher[string](bind(anyPort)))(t)
	s, ctx := opened(NewSubscriber[string](connect(p), "orders."))(t), patient(t)
	seen := map[string]string{}
	for len(seen) < 2 {
		check(t, errors.Join(p.Publish(ctx, "users.new", "", new("u")), p.Publish(ctx, "", "", new("none")),
			p.Publish(ctx, "orders.paid", "", new("o")), p.send(ctx, [][]byte{[]byte(`orders.bare "a b"`)})))
		for {
			var got string
			topic, err := s.Receive(within(t, 50*time.Millisecond), &got)
			if err != nil {
				break
			}
			seen[topic] = got
		}
	}
	if !reflect.DeepEqual(seen, map[string]string{"orders.paid": "o", "orders.bare": "a b"}) {
		t.Errorf("got %v", seen)
	}
}

func TestCurveKeepsOutAClientWithTheWrongKey(t *testing.T) {
	serverPublic, serverSecret, err1 := NewKeyPair()
	public, secret, err2 := NewKeyPair()
	check(t, errors.Join(err1, err2))
	in := bind(anyPort)
	in.Curve = Curve{SecretKey: serverSecret}
	r := opened(NewReceiver[string](in))(t)
	for text, keys := range map[string]Curve{"none": {}, "wrong": {public, secret, public}, "right": {public, secret, serverPublic}} {
		out := connect(r)
		out.Curve = keys
		_ = opened(NewSender[string](out))(t).Send(within(t, time.Second), "", &text)
	}
	expect(t, r, "right")
	if err := r.Receive(within(t, 200*time.Millisecond), new(string)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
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

func TestASenderReportsAFailedHandshakeAndTriesAgain(t *testing.T) {
	_, secret, err := NewKeyPair()
	check(t, err)
	in := bind(anyPort)
	in.Curve.SecretKey = secret
	locked := opened(NewReceiver[string](in))(t)
	var log testkit.Log
	out := connect(locked)
	out.Report = log.Report
	s, ctx := opened(NewSender[string](out))(t), patient(t)
	for !strings.Contains(log.String(), ErrPossibleLoss.Error()) {
		_ = locked.Receive(within(t, 50*time.Millisecond), new(string))
		check(t, ctx.Err())
	}
	check(t, locked.Close(ctx))
	sendUntilReceived(t, s, opened(NewReceiver[string](bind(locked.Endpoints()[0])))(t))
}

func TestAPeerThatIsNotThereIsDealtNothing(t *testing.T) {
	gone, r := opened(NewReceiver[string](bind(anyPort)))(t), opened(NewReceiver[string](bind(anyPort)))(t)
	check(t, gone.Close(patient(t)))
	out := connect(gone)
	out.Connect = append(out.Connect, r.Endpoints()...)
	s := opened(NewSender[string](out))(t)
	for _, text := range []string{"a", "b", "c"} {
		check(t, s.Send(patient(t), "", &text))
		expect(t, r, text)
	}
}

func TestCloseEndsAHandler(t *testing.T) {
	server, handling, served := opened(NewServer[int, int](bind(anyPort)))(t), make(chan struct{}), make(chan error)
	client := opened(NewClient[int, int](connect(server)))(t)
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
}
