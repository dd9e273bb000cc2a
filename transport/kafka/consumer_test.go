package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// firstComplaint consumes a topic until an error is reported or returned.
func firstComplaint(t *testing.T, topic string, options Options) error {
	ctx, cancel := context.WithCancelCause(patient(t))
	options.Report = cancel
	cancel(Consume[int](ctx, groupFor(topic), options, nil))
	return context.Cause(ctx)
}

func abortedTransaction(t *testing.T, b *broker) {
	topic, ctx := b.topic(t, "transactions", 1, megabyte), patient(t)
	writer := b.client(t, kgo.TransactionalID(topic), kgo.DefaultProduceTopic(topic))
	for _, transaction := range []struct {
		value string
		end   kgo.TransactionEndTry
	}{{"1", kgo.TryCommit}, {"2", kgo.TryAbort}, {"3", kgo.TryCommit}} {
		check(t, writer.BeginTransaction())
		check(t, writer.ProduceSync(ctx, kgo.StringRecord(transaction.value)).FirstErr())
		check(t, writer.EndTransaction(ctx, transaction.end))
	}
	read := func(name string, more ...kgo.Opt) (got []int) {
		group, options := groupFor(topic), optionsFor(b.address)
		group.Name, options.Client = name, append(options.Client, more...)
		consume(t, group, options, func(n *int, _ *kgo.Record) bool {
			got = append(got, *n)
			return *n == 3
		})
		return got
	}
	if got := read("default"); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("by default: %v", got)
	}
	if got := read("asking", kgo.FetchIsolationLevel(kgo.ReadUncommitted())); !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("on request: %v", got)
	}
}

func misspeltTopic(t *testing.T, b *broker) {
	topic, options := b.topic(t, "orders", 1, megabyte), optionsFor(b.address)
	check(t, producer[int](t, topic, options).Send(patient(t), "", new(1)))
	group, reports := groupFor(topic), make(chan error, 100)
	group.Topics = append(group.Topics, "odrers")
	options.Report = func(err error) { reports <- err }
	consume(t, group, options, func(n *int, _ *kgo.Record) bool {
		if *n == 1 {
			b.topic(t, "odrers", 1, megabyte)
			check(t, producer[int](t, "odrers", options).Send(patient(t), "", new(2)))
		}
		return *n == 2
	})
	if len(reports) == 0 {
		t.Fatal("nothing was reported")
	}
	if err := <-reports; !errors.Is(err, kerr.UnknownTopicOrPartition) || !strings.Contains(err.Error(), "topic odrers:") {
		t.Error(err)
	}
}

func TestAMisspeltDeadLetterTopicEndsConsume(t *testing.T) {
	_, options := newFake(t, "orders")
	options.Client = append(options.Client, kgo.UnknownTopicRetries(0))
	check(t, producer[string](t, "orders", options).Send(patient(t), "", new("not a number")))
	err := Consume[int](patient(t), Group{Name: "g", Topics: []string{"orders"}, DeadLetterTopic: "daed"}, options, nil)
	if err == nil || !strings.Contains(err.Error(), "topic daed: check its spelling") {
		t.Error(err)
	}
}

func TestConsumeEndsWithItsContextWhileADeadLetterKeepsFailing(t *testing.T) {
	cluster, options := newFake(t, "orders", "dead")
	check(t, producer[string](t, "orders", options).Send(patient(t), "", new("not a number")))
	ctx, cancel := context.WithCancel(patient(t))
	cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		cancel()
		return nil, errors.New("the connection drops, so the client cannot know what was written"), true
	})
	err := Consume[int](ctx, Group{Name: "orders", Topics: []string{"orders"}, DeadLetterTopic: "dead"}, options, nil)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// The record was not set aside, so it must come again.
	consume(t, groupFor("orders"), options, func(*string, *kgo.Record) bool { return true })
}

func TestConsumeEndsWhenTheBrokerNeverAnswersItsFarewell(t *testing.T) {
	t.Parallel()
	cluster, options := newFake(t, "orders")
	check(t, producer[int](t, "orders", options).Send(patient(t), "", new(1)))
	var asked atomic.Bool
	cluster.ControlKey(kmsg.LeaveGroup.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		asked.Store(true)
		cluster.SleepControl(func() { <-t.Context().Done() })
		return nil, nil, false
	})
	// With this, franz-go alone would wait for longer than the tests may run.
	options.Client = append(options.Client, kgo.RequestTimeoutOverhead(15*time.Minute))
	consume(t, groupFor("orders"), options, func(*int, *kgo.Record) bool { return true })
	if !asked.Load() {
		t.Error("the consumer did not try to leave")
	}
}
