//go:build zmq

package zmq

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestADroppedPeerIsReportedAndConnectedAgain(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		huge, ctx := strings.Repeat("x", 100_000), patient(t)
		s := opened(NewSender[string](via.bind(t)))(t)
		in := via.connect(s)
		in.MaxSize = 100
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

		var log testkit.Log
		in = via.bind(t)
		in.MaxSize, in.Report = 100, log.Report
		r = opened(NewReceiver[string](in))(t)
		s = opened(NewSender[string](via.connect(r)))(t)
		check(t, s.Send(ctx, "", &huge))
		for !strings.Contains(log.String(), "dropped for a frame") && ctx.Err() == nil {
			_ = r.Receive(within(t, 50*time.Millisecond), new(string))
		}
		sendUntilReceived(t, s, r)
	})
}

func TestARestartedPeerIsPickedUpAgain(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		r := opened(NewReceiver[string](via.bind(t)))(t)
		s := opened(NewSender[string](via.connect(r)))(t)
		sendUntilReceived(t, s, r)
		_ = r.Close(patient(t)) // A repeat may be unread.
		sendUntilReceived(t, s, opened(NewReceiver[string](bind(r.Endpoints()[0])))(t))

		s = opened(NewSender[string](via.bind(t)))(t)
		r = opened(NewReceiver[string](via.connect(s)))(t)
		sendUntilReceived(t, s, r)
		check(t, s.Close(patient(t)))
		if err := r.Receive(within(t, 3*idleGrace), new(string)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a peer that left gave %v", err)
		}
		sendUntilReceived(t, opened(NewSender[string](bind(s.Endpoints()[0])))(t), r)
	})
}

func TestASenderReportsAFailedHandshakeAndTriesAgain(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		_, secret, err := NewKeyPair()
		check(t, err)
		in := via.bind(t)
		in.Curve.SecretKey = secret
		locked := opened(NewReceiver[string](in))(t)
		var log testkit.Log
		out := via.connect(locked)
		out.Report = log.Report
		s, ctx := opened(NewSender[string](out))(t), patient(t)
		for !strings.Contains(log.String(), ErrPossibleLoss.Error()) {
			_ = locked.Receive(within(t, 50*time.Millisecond), new(string))
			check(t, ctx.Err())
		}
		check(t, locked.Close(ctx))
		sendUntilReceived(t, s, opened(NewReceiver[string](bind(locked.Endpoints()[0])))(t))
	})
}

func TestAPeerThatIsNotThereIsDealtNothing(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		gone, r := opened(NewReceiver[string](via.bind(t)))(t), opened(NewReceiver[string](via.bind(t)))(t)
		check(t, gone.Close(patient(t)))
		s := opened(NewSender[string](via.connect(gone, r)))(t)
		for _, text := range []string{"a", "b", "c"} {
			check(t, s.Send(patient(t), "", &text))
			expect(t, r, text)
		}
	})
}

func TestAQueueOutlastsAReceiverThatIsAway(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		r := opened(NewReceiver[string](via.bind(t)))(t)
		var log testkit.Log
		out := via.connect(r)
		out.Report = log.Report
		s, ctx := opened(NewSender[string](out))(t), patient(t)
		check(t, s.Send(ctx, "", new("first")))
		expect(t, r, "first")
		check(t, r.Close(ctx))
		awaitReport(t, &log, out.Connect[0]+" has gone")
		for i := range 100 {
			check(t, s.Send(ctx, "", new(strconv.Itoa(i))))
		}
		awaitReport(t, &log, "cannot connect to "+out.Connect[0])
		r = opened(NewReceiver[string](bind(r.Endpoints()[0])))(t)
		check(t, s.Close(ctx))
		for i := range 100 {
			expect(t, r, strconv.Itoa(i))
		}
	})
}

func TestOnePeerOfSeveralKeepsItsQueueWhileItIsAway(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		in := via.bind(t)
		in.HighWaterMark = 1
		stalled := opened(NewReceiver[string](in))(t)
		absent := opened(NewReceiver[string](via.bind(t)))(t)
		check(t, absent.Close(patient(t)))
		out := via.connect(stalled, absent)
		out.HighWaterMark = 4
		s := opened(NewSender[string](out))(t)
		last := fill(t, s)
		_ = stalled.Close(patient(t)) // What it has not read is lost.
		r := opened(NewReceiver[string](bind(stalled.Endpoints()[0])))(t)
		for got := ""; got != last; {
			check(t, r.Receive(patient(t), &got))
		}
	})
}

// fill sends until every queue and buffer on the way is full, and returns the last message that was queued.
func fill(t *testing.T, s *Sender[string]) (last string) {
	t.Helper()
	padding := strings.Repeat("x", 256<<10)
	ctx := patient(t)
	for i := range 1000 {
		text := strconv.Itoa(i) + padding
		err := s.Send(ctx, "", &text)
		if errors.Is(err, context.DeadlineExceeded) && last != "" {
			return last
		}
		check(t, err)
		last, ctx = text, within(t, 500*time.Millisecond)
	}
	t.Fatal("the queue never filled")
	return ""
}

func TestAReceiverReadsEveryPeerInOrder(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		const each = 300
		a := opened(NewSender[[2]int](via.bind(t)))(t)
		b := opened(NewSender[[2]int](via.bind(t)))(t)
		r, ctx := opened(NewReceiver[[2]int](via.connect(a, b)))(t), patient(t)
		for i := range each {
			check(t, a.Send(ctx, "", &[2]int{0, i}))
			check(t, b.Send(ctx, "", &[2]int{1, i}))
		}
		var next [2]int
		for range 2 * each {
			var got [2]int
			check(t, r.Receive(ctx, &got))
			peer, number := got[0], got[1]
			if number != next[peer] {
				t.Fatalf("peer %d: got %d, want %d", peer, number, next[peer])
			}
			next[peer]++
		}
	})
}
