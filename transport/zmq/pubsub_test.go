//go:build zmq

package zmq

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestASubscriberGetsOnlyItsTopics(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		p := opened(NewPublisher[string](via.bind(t)))(t)
		s, ctx := opened(NewSubscriber[string](via.connect(p), "orders."))(t), patient(t)
		seen := map[string]string{}
		for len(seen) < 2 {
			check(t, errors.Join(p.Publish(ctx, "users.new", "", new("u")), p.Publish(ctx, "", "", new("none")),
				p.Publish(ctx, "orders.paid", "", new("o")), sendFrames(ctx, p.socket, [][]byte{[]byte(`orders.bare "a b"`)})))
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
	})
}

// join publishes until the subscriber has a message.
func join(t *testing.T, p *Publisher[string], s *Subscriber[string]) {
	t.Helper()
	ctx := patient(t)
	for got := ""; got != "hello"; {
		check(t, p.Publish(ctx, "topic", "", new("hello")))
		_, _ = s.Receive(within(t, 20*time.Millisecond), &got)
	}
}

func TestASlowSubscriberIsReportedAndCostsTheOthersNothing(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		var log testkit.Log
		out := via.bind(t)
		out.HighWaterMark, out.Report = 20, log.Report
		p, ctx := opened(NewPublisher[string](out))(t), patient(t)
		in := via.connect(p)
		in.HighWaterMark = 1
		join(t, p, opened(NewSubscriber[string](in))(t))
		quick := opened(NewSubscriber[string](via.connect(p)))(t)
		join(t, p, quick)

		padding := strings.Repeat("x", 256<<10)
		for i := 0; !strings.Contains(log.String(), "has a full queue"); i++ {
			want := strconv.Itoa(i) + padding
			check(t, p.Publish(ctx, "topic", "", &want))
			got := "hello"
			for got == "hello" {
				_, err := quick.Receive(ctx, &got)
				check(t, err)
			}
			if got != want {
				t.Fatalf("message %d: got %.10q", i, got)
			}
		}
	})
}

func TestAPublisherReachesEverySubscriberThatItConnectsTo(t *testing.T) {
	forEachWay(t, func(t *testing.T, via way) {
		a := opened(NewSubscriber[string](via.bind(t)))(t)
		b := opened(NewSubscriber[string](via.bind(t)))(t)
		p := opened(NewPublisher[string](via.connect(a, b)))(t)
		join(t, p, a)
		join(t, p, b)
	})
}
