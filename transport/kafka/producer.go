package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/internal/envelope"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/transport"
)

// A Producer writes to one topic. It implements transport.Sender, and is safe for concurrent use.
type Producer[T any] struct {
	client  *kgo.Client
	topic   string
	options transport.Options
	makers  sync.Pool // of *maker
	report  func(*kgo.Record, error)
}

// NewProducer returns a producer, which connects when it is first used.
func NewProducer[T any](topic string, options Options) (_ *Producer[T], err error) {
	p := &Producer[T]{topic: topic, makers: sync.Pool{New: func() any { return new(maker) }}}
	if p.options, err = options.Resolve(); err != nil {
		return nil, err
	}
	if topic == "" {
		return nil, errors.New("kafka: the topic is empty")
	}
	if p.client, err = kgo.NewClient(options.Client...); err != nil {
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
// nil, a failure goes to Options.Report. ctx must last until then.
func (p *Producer[T]) SendAsync(ctx context.Context, key string, v *T, done func(error)) error {
	m := p.makers.Get().(*maker)
	record, err := m.record(&p.options, key, v)
	if p.makers.Put(m); err != nil {
		return err
	}
	promise := p.report
	if record.Topic = p.topic; done != nil {
		promise = func(r *kgo.Record, err error) { done(explain(r, err)) }
	}
	p.client.Produce(ctx, record, promise)
	return nil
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

func explain(r *kgo.Record, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge):
		return fmt.Errorf("kafka: a record of %s is %w for the topic %s: raise its max.message.bytes and kgo.ProducerBatchMaxBytes, or compress: %w",
			fault.Size(int64(len(r.Key)+len(r.Value))), transport.ErrTooLarge, r.Topic, err)
	}
	return fmt.Errorf("kafka: writing to %s: %w", r.Topic, err)
}

// A maker makes records, cutting small ones from blocks. That pays for the header.
type maker struct {
	packer  envelope.Packer
	records []kgo.Record
	bytes   []byte
	// headers are the last record's, and shared with the next if they fit it.
	headers []kgo.RecordHeader
	payload envelope.Payload
}

const (
	recordsInBlock = 32
	bytesInBlock   = 8 << 10
)

func (m *maker) record(o *transport.Options, key string, v any) (*kgo.Record, error) {
	p, err := m.packer.Pack(o, key, v, false)
	if err != nil {
		return nil, err
	}
	if m.headers == nil || p.ContentType != m.payload.ContentType || p.Compression != m.payload.Compression {
		m.payload, m.headers = envelope.Payload{ContentType: p.ContentType, Compression: p.Compression}, headersOf(p)
	}
	size, r := len(key)+len(p.Data), (*kgo.Record)(nil)
	var memory []byte
	if size > bytesInBlock/8 {
		r, memory = new(kgo.Record), make([]byte, size)
	} else {
		if len(m.records) == 0 {
			m.records = make([]kgo.Record, recordsInBlock)
		}
		if len(m.bytes) <= size { // and so never nil, which would be a tombstone
			m.bytes = make([]byte, bytesInBlock)
		}
		r, memory, m.records, m.bytes = &m.records[0], m.bytes[:size:size], m.records[1:], m.bytes[size:]
	}
	if r.Value, r.Headers = memory[len(key):], m.headers; key != "" {
		r.Key = memory[:len(key):len(key)]
	}
	copy(r.Key, key)
	copy(r.Value, p.Data)
	return r, nil
}

// headersOf leaves no spare room, so a hook that adds a header gets a copy.
func headersOf(p envelope.Payload) []kgo.RecordHeader {
	headers := []kgo.RecordHeader{{Key: ContentTypeHeader, Value: []byte(p.ContentType)}}
	if p.Compression != transport.None {
		headers = append(headers, kgo.RecordHeader{Key: ContentEncodingHeader, Value: []byte(p.Compression)})
	}
	return slices.Clip(headers)
}
