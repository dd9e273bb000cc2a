//go:build zmq

package zmq

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestAFullQueuePushesBackAndCloseSaysWhatItCouldNotFlush(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		gone := opened(NewReceiver[string](via.bind(t)))(t)
		check(t, gone.Close(patient(t)))
		out := via.connect(gone)
		out.HighWaterMark = 3
		abandoned := opened(NewSender[string](out))(t)
		check(t, abandoned.Send(patient(t), "", new("lost")))
		if err := abandoned.Close(within(t, 100*time.Millisecond)); !errors.Is(err, ErrPossibleLoss) {
			t.Errorf("got %v", err)
		}

		// The first sender lingers for a moment, and must not reach the next receiver.
		check(t, abandoned.take(patient(t)))
		abandoned.release()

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
	})
}

func TestCloseLosesNothingToASlowReceiver(t *testing.T) {
	for _, binder := range []string{"receiver", "sender"} {
		t.Run("the "+binder+" binds", func(t *testing.T) {
			forEachWay(t, func(t *testing.T, via way) {
				var (
					r *Receiver[string]
					s *Sender[string]
				)
				slow := func(o Options) Options {
					o.HighWaterMark = 2
					return o
				}
				if binder == "receiver" {
					r = opened(NewReceiver[string](slow(via.bind(t))))(t)
					s = opened(NewSender[string](via.connect(r)))(t)
				} else {
					s = opened(NewSender[string](via.bind(t)))(t)
					r = opened(NewReceiver[string](slow(via.connect(s))))(t)
				}
				// These fit in the kernel's buffers, but not in what the receiver's libzmq reads at once.
				const count = 40
				ctx, padding := patient(t), strings.Repeat("x", 1000)
				for i := range count {
					check(t, s.Send(ctx, "", new(strconv.Itoa(i)+padding)))
				}
				closed := make(chan error, 1)
				go func() { closed <- s.Close(ctx) }()
				time.Sleep(200 * time.Millisecond)
				for i := range count {
					expect(t, r, strconv.Itoa(i)+padding)
				}
				check(t, <-closed)
			})
		})
	}
}

// The loss that this looks for needs the last message to be the first that the kernel has no room for,
// and Close to come before libzmq's thread wakes. So it tries each count near Linux's limit many times.
func TestCloseLosesNothingWhenTheLastMessageFindsTheKernelFull(t *testing.T) {
	message := strings.Repeat("x", 7000)
	attempt := func(t *testing.T, count int) {
		in := way("ipc").bind(t)
		in.HighWaterMark = 1
		r := opened(NewReceiver[string](in))(t)
		s, ctx := opened(NewSender[string](connect(r)))(t), patient(t)
		check(t, s.Send(ctx, "", &message))
		expect(t, r, message)
		for range count {
			time.Sleep(100 * time.Microsecond)
			check(t, s.Send(ctx, "", &message))
		}
		closed := make(chan error, 1)
		go func() { closed <- s.Close(ctx) }()
		time.Sleep(30 * time.Millisecond)
		for range count {
			expect(t, r, message)
		}
		check(t, <-closed)
	}
	var running sync.WaitGroup
	for worker := range 18 {
		count := 28 + worker%3
		running.Go(func() {
			for range 20 {
				t.Run(strconv.Itoa(count), func(t *testing.T) { attempt(t, count) })
			}
		})
	}
	running.Wait()
}

func TestAReceiverReportsUnreadMessagesAndClosesWithoutAnError(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		var log testkit.Log
		in := via.bind(t)
		in.Report = log.Report
		r := opened(NewReceiver[string](in))(t)
		s := opened(NewSender[string](via.connect(r)))(t)
		check(t, s.Send(patient(t), "", new("unread")))
		for ctx := patient(t); r.unread() == nil; time.Sleep(time.Millisecond) {
			check(t, ctx.Err())
		}
		check(t, r.Close(patient(t)))
		if !strings.Contains(log.String(), "were not read before Close") {
			t.Errorf("the reports are %q", log.String())
		}
	})
}

func TestCloseSaysThatAPeerLeftWithAFullQueue(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		var log testkit.Log
		out := via.bind(t)
		out.HighWaterMark, out.Report = 2, log.Report
		s := opened(NewSender[string](out))(t)
		in := via.connect(s)
		in.HighWaterMark = 1
		r := opened(NewReceiver[string](in))(t)
		fill(t, s)
		_ = r.Close(patient(t))
		awaitReport(t, &log, "has left")
		if err := s.Close(patient(t)); !errors.Is(err, ErrPossibleLoss) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCloseIsCleanAfterAPeerLeftWithEverythingRead(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		var log testkit.Log
		out := via.bind(t)
		out.Report = log.Report
		s := opened(NewSender[string](out))(t)
		r := opened(NewReceiver[string](via.connect(s)))(t)
		check(t, s.Send(patient(t), "", new("read")))
		expect(t, r, "read")
		check(t, r.Close(patient(t)))
		awaitReport(t, &log, "has left")
		check(t, s.Close(patient(t)))
	})
}

func TestCloseIsCleanWhenBothSidesCloseAtOnceWithEverythingRead(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		for range 40 {
			s := opened(NewSender[string](via.bind(t)))(t)
			r := opened(NewReceiver[string](via.connect(s)))(t)
			ctx := patient(t)
			check(t, s.Send(ctx, "", new("read")))
			expect(t, r, "read")
			closed := make(chan error, 1)
			go func() { closed <- r.Close(ctx) }()
			check(t, errors.Join(s.Close(ctx), <-closed))
		}
	})
}

func TestCloseSaysThatAPeerLeftWhileItWasFlushing(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		s := opened(NewSender[string](via.bind(t)))(t)
		in := via.connect(s)
		in.HighWaterMark = 1
		r := opened(NewReceiver[string](in))(t)
		// These pass what the kernel holds, but do not fill the sender's queue.
		ctx, message := patient(t), strings.Repeat("x", 1<<20)
		for range 24 {
			check(t, s.Send(ctx, "", &message))
		}
		closed := make(chan error, 1)
		go func() { closed <- s.Close(ctx) }()
		time.Sleep(time.Second)
		check(t, r.Close(ctx))
		if err := <-closed; !errors.Is(err, ErrPossibleLoss) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCloseSaysThatAFailedHandshakeCostTheQueue(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		gone := opened(NewReceiver[string](via.bind(t)))(t)
		check(t, gone.Close(patient(t)))
		var log testkit.Log
		out := via.connect(gone)
		out.Report = log.Report
		s := opened(NewSender[string](out))(t)
		check(t, s.Send(patient(t), "", new("lost")))
		// A publisher is no peer for a sender, so the handshake fails.
		opened(NewPublisher[string](bind(gone.Endpoints()[0])))(t)
		awaitReport(t, &log, ErrPossibleLoss.Error())
		if err := s.Close(within(t, 300*time.Millisecond)); !errors.Is(err, ErrPossibleLoss) {
			t.Errorf("got %v", err)
		}
	})
}
