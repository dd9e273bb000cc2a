package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/marshalyard/yard/transport"
)

func TestSendDoesNotWaitForTheLinger(t *testing.T) {
	// Under ManualFlushing, a batch lingers for ever.
	for _, linger := range []kgo.Opt{kgo.ManualFlushing(), kgo.ProducerLinger(time.Minute)} {
		_, options := newFake(t, "orders")
		options.Client = append(options.Client, linger)
		p, ctx := producer[int](t, "orders", options), patient(t)
		for i := range 5 {
			check(t, p.Send(ctx, "", &i))
		}
	}
}

func TestSendDoesNotLingerBehindOtherBatches(t *testing.T) {
	_, options := newFake(t, "orders")
	options.Client = append(options.Client, kgo.ProducerLinger(time.Minute), kgo.ProducerBatchMaxBytes(2000))
	p := producer[string](t, "orders", options)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	message := strings.Repeat("x", 1200) // Each record needs a batch of its own.
	for range 5 {
		for range 20 {
			check(t, p.SendAsync(ctx, "", &message, nil))
		}
		check(t, p.Send(ctx, "", &message))
	}
}

func TestSendAsyncReturnsTheErrorWhenItGivesUpOnAFullBuffer(t *testing.T) {
	cluster, options := newFake(t, "orders")
	release := make(chan struct{})
	cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.SleepControl(func() { <-release })
		return nil, nil, false
	})
	options.Client = append(options.Client, kgo.MaxBufferedRecords(2))
	options.Report = func(err error) { t.Errorf("reported: %v", err) }
	p := producer[int](t, "orders", options)
	var outcomes []string // franz-go calls one promise at a time.
	done := func(n int) func(error) {
		return func(err error) { outcomes = append(outcomes, fmt.Sprint(n, err)) }
	}
	for i := range 2 {
		check(t, p.SendAsync(t.Context(), "", &i, done(i)))
	}
	for _, callback := range []func(error){done(-1), nil} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if err := p.SendAsync(ctx, "", new(-1), callback); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
	close(release)
	check(t, p.SendAsync(t.Context(), "", new(2), done(2)))
	check(t, p.Flush(patient(t)))
	if want := []string{"0 <nil>", "1 <nil>", "2 <nil>"}; !slices.Equal(outcomes, want) {
		t.Errorf("the outcomes are %q", outcomes)
	}
	next := 0
	consume(t, groupFor("orders"), options, func(n *int, _ *kgo.Record) bool {
		if *n != next {
			t.Errorf("record %d is %d", next, *n)
		}
		next++
		return *n == 2
	})
}

func TestSendAsyncReturnsTheErrorForARecordThatCannotBeQueued(t *testing.T) {
	done := func(err error) { t.Errorf("done got %v", err) }
	for _, limit := range []kgo.Opt{kgo.ProducerBatchMaxBytes(2000), kgo.MaxBufferedBytes(2000)} {
		_, options := newFake(t, "orders")
		options.Client = append(options.Client, limit)
		p := producer[string](t, "orders", options)
		if err := p.SendAsync(t.Context(), "", new(strings.Repeat("x", 2000)), done); !errors.Is(err, transport.ErrTooLarge) {
			t.Errorf("past the limit: %v", err)
		}
		check(t, p.Close(t.Context()))
		if err := p.SendAsync(t.Context(), "", new("late"), done); !errors.Is(err, kgo.ErrClientClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestAFailureThatComesAfterSendHasGivenUpIsReported(t *testing.T) {
	cluster, options := newFake(t, "orders")
	ctx, giveUp := context.WithCancel(t.Context())
	returned, reports := make(chan struct{}), make(chan error, 1)
	cluster.ControlKey(kmsg.Metadata.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		giveUp()
		cluster.SleepControl(func() { <-returned })
		return nil, nil, false
	})
	options.Client = append(options.Client, kgo.UnknownTopicRetries(0))
	options.Report = func(err error) { reports <- err }
	err := producer[int](t, "odrers", options).Send(ctx, "", new(1))
	close(returned)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	select {
	case err := <-reports:
		if !errors.Is(err, kerr.UnknownTopicOrPartition) || !strings.Contains(err.Error(), "odrers: check its spelling") {
			t.Error(err)
		}
	case <-patient(t).Done():
		t.Error("nothing was reported")
	}
}
