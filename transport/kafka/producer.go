package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	// largest is the size past which franz-go is sure to refuse a record.
	largest int64
	closed  atomic.Bool
	// knowsTopic is set once Send has succeeded. Until then, a record may be waiting for the topic's partitions.
	knowsTopic atomic.Bool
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
	clientOptions := append([]kgo.Opt{kgo.WithHooks(&connections{report: p.options.Report})}, options.Client...)
	p.client, err = kgo.NewClient(clientOptions...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	p.largest = largestRecord(p.client, topic)
	p.report = func(r *kgo.Record, err error) {
		if err != nil && !wasAbandoned(r) {
			p.options.Report(explain(r, err))
		}
	}
	return p, nil
}

// largestRecord returns the lower of the client's limits for a batch and for its whole buffer.
func largestRecord(client *kgo.Client, topic string) int64 {
	largest := int64(math.MaxInt64)
	if forTopic, ok := client.OptValue(kgo.ProducerBatchMaxBytesFn).(func(string) int32); ok {
		largest = int64(forTopic(topic))
	}
	if buffer, _ := client.OptValue(kgo.MaxBufferedBytes).(int64); buffer > 0 {
		largest = min(largest, buffer)
	}
	return largest
}

// Send returns once the broker has acknowledged v, and does not wait for franz-go's linger. The
// key is the record's, and that for a switch's canary; "" means none. If ctx ends first, the
// record may yet be written, and if it fails instead, the reason goes to Options.Report.
func (p *Producer[T]) Send(ctx context.Context, key string, v *T) error {
	outcome, gone := make(chan error, 1), new(atomic.Bool)
	err := p.SendAsync(ctx, key, v, func(err error) {
		// Whichever of this function and the sender sets gone second deals with the outcome.
		senderLeft := gone.Swap(true)
		if !senderLeft {
			outcome <- err
		} else if err != nil {
			p.options.Report(err)
		}
	})
	if err != nil {
		return err
	}
	isAlone := p.client.BufferedProduceRecords() <= 1
	if isAlone && p.knowsTopic.Load() {
		stopLingering(p.client)
	} else {
		resume := suspendLinger(ctx, p.client)
		defer resume()
	}
	select {
	case err := <-outcome:
		if err == nil {
			p.knowsTopic.Store(true)
		}
		return err
	case <-ctx.Done():
	}
	hasOutcome := gone.Swap(true)
	if hasOutcome {
		return <-outcome
	}
	return ctx.Err()
}

// SendAsync encodes v and queues it, waiting only while franz-go's buffer is full. If ctx ends
// during that wait, it returns ctx's error. Once it has returned, ctx no longer matters.
//
// Unless it returns an error, done is called with the outcome, and must not block. The records
// of one partition are acknowledged in order. If done is nil, a failure goes to Options.Report.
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
	// franz-go would refuse these too, but through the promise, ahead of the records before them.
	switch {
	case p.closed.Load():
		return explain(&record.Record, kgo.ErrClientClosed)
	case int64(len(record.Key)+len(record.Value)) > p.largest:
		return explain(&record.Record, kerr.MessageTooLarge)
	}
	promise := p.report
	if done != nil {
		promise = func(r *kgo.Record, err error) {
			if record.caller.state.Load() != abandoned {
				done(explain(r, err))
			}
		}
	}
	isQueued := record.produce(ctx, p.client, promise)
	if !isQueued {
		return ctx.Err()
	}
	return nil
}

// Flush waits until every queued record has its outcome.
func (p *Producer[T]) Flush(ctx context.Context) error { return p.client.Flush(ctx) }

// Close flushes until ctx ends. Records that are left then fail.
func (p *Producer[T]) Close(ctx context.Context) error {
	defer p.client.Close()
	defer p.closed.Store(true)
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
	case isMissingTopic(err):
		return missingTopic(r.Topic, err)
	}
	return fmt.Errorf("kafka: writing to %s: %w", r.Topic, err)
}
