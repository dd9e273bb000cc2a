package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A Producer writes to one topic. It implements transport.Sender, and is safe for concurrent use.
type Producer[T any] struct {
	client  *kgo.Client
	topic   string
	options transport.Options
	makers  sync.Pool // It holds values of *maker.
	report  func(*kgo.Record, error)
}

// NewProducer returns a producer, which connects when it is first used.
func NewProducer[T any](topic string, options Options) (_ *Producer[T], err error) {
	p := &Producer[T]{topic: topic, makers: sync.Pool{New: func() any { return new(maker) }}}
	p.options, err = envelope.Resolve(options.Options)
	if err != nil {
		return nil, err
	}
	if topic == "" {
		return nil, errors.New("kafka: the topic is empty")
	}
	clientOptions := append([]kgo.Opt{watchConnections(p.options.Report)}, options.Client...)
	p.client, err = kgo.NewClient(clientOptions...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	p.report = func(r *kgo.Record, err error) {
		if err != nil {
			p.options.Report(explain(r, err))
		}
	}
	return p, nil
}

// Send returns once the broker has acknowledged v. The key is the record's, and that for a
// switch's canary; "" means none. If ctx ends first, the record may yet be written.
func (p *Producer[T]) Send(ctx context.Context, key string, v *T) error {
	outcome := make(chan error, 1)
	if err := p.SendAsync(ctx, key, v, func(err error) { outcome <- err }); err != nil {
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SendAsync encodes v and queues it, waiting only while franz-go's buffer is full. Unless it
// returns an error, done is called with the outcome, in order, and must not block. If done is
// nil, a failure goes to Options.Report. Once it has returned, ctx no longer matters.
func (p *Producer[T]) SendAsync(ctx context.Context, key string, v *T, done func(error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m := p.makers.Get().(*maker)
	record, err := m.record(&p.options, key, v)
	p.makers.Put(m)
	if err != nil {
		return err
	}
	record.Topic = p.topic
	promise := p.report
	if done != nil {
		promise = func(r *kgo.Record, err error) { done(explain(r, err)) }
	}
	record.caller.Context = ctx
	p.client.Produce(&record.caller, &record.Record, promise)
	record.caller.returned.Store(true)
	return nil
}

// A caller is a context that cannot end once its call has returned. franz-go fails all the
// records of a partition, whoever sent them, if the first one's context ends.
type caller struct {
	context.Context
	returned atomic.Bool
}

func (c *caller) Done() <-chan struct{} {
	if c.returned.Load() {
		return nil
	}
	return c.Context.Done()
}

// An outgoing is a record with its context, so that one allocation serves both.
type outgoing struct {
	kgo.Record
	caller caller
}

// Flush waits until every queued record has its outcome.
func (p *Producer[T]) Flush(ctx context.Context) error { return p.client.Flush(ctx) }

// Close flushes until ctx ends. Records that are left then fail.
func (p *Producer[T]) Close(ctx context.Context) error {
	defer p.client.Close()
	if err := p.client.Flush(ctx); err != nil && p.client.BufferedProduceRecords() > 0 {
		return fmt.Errorf("kafka: closed with %d records unacknowledged: %w", p.client.BufferedProduceRecords(), err)
	}
	return nil
}

// explain adds the topic, and any remedy, to the outcome of writing a record. It returns nil for nil.
func explain(r *kgo.Record, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge):
		return fmt.Errorf("kafka: a record of %s, or another in its batch, is %w for the topic %s: raise its max.message.bytes, "+
			"and set kgo.ProducerBatchMaxBytes to the same so that only such a record fails: %w",
			display.Size(int64(len(r.Key)+len(r.Value))), transport.ErrTooLarge, r.Topic, err)
	}
	return fmt.Errorf("kafka: writing to %s: %w", r.Topic, err)
}
