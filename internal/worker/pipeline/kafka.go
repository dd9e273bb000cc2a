package pipeline

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport/kafka"
)

func kafkaOptions(l Link, c *cargo, more ...kgo.Opt) kafka.Options {
	// franz-go's defaults would add snappy's work to every codec's, and 10 ms to every latency.
	return kafka.Options{Options: optionsFor(l, c), Client: append(more,
		kgo.SeedBrokers(l.Brokers...), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(0), kgo.MetadataMinAge(100*time.Millisecond))}
}

func listenKafka(l Link, c *cargo, deliver func(*packet, error)) (string, error) {
	group := kafka.Group{Name: l.Topic, Topics: []string{l.Topic}, OnBadRecord: func(_ context.Context, _ *kgo.Record, err error) error {
		deliver(nil, err)
		return nil
	}}
	ctx, cancel := context.WithCancel(context.Background())
	left := make(chan struct{})
	leave = func() { cancel(); <-left }
	go func() {
		defer close(left)
		deliver(nil, kafka.Consume(ctx, group, kafkaOptions(l, c), func(_ context.Context, p *packet, _ *kgo.Record) error {
			deliver(p, nil)
			return nil
		}))
	}()
	return l.Topic, nil
}

// leave takes the receiver out of its group, which can then be removed.
var leave = func() {}

type writeCounter struct{ atomic.Uint64 }

func (w *writeCounter) OnBrokerWrite(_ kgo.BrokerMetadata, _ int16, bytes int, _, _ time.Duration, _ error) {
	w.Add(uint64(bytes))
}

func dialKafka(l Link, c *cargo) (outlet, error) {
	var (
		written writeCounter
		failure atomic.Pointer[error]
	)
	ctx, options := context.Background(), kafkaOptions(l, c, kgo.WithHooks(&written), kgo.MaxBufferedBytes(32<<20))
	options.Report = func(err error) { failure.CompareAndSwap(nil, &err) }
	out, err := kafka.NewProducer[packet](l.Topic, options)
	return outlet{
		send: func(p *packet) error { return out.SendAsync(ctx, "", p, nil) },
		flush: func() error {
			if err := out.Flush(ctx); err != nil || failure.Load() == nil {
				return err
			}
			return *failure.Load()
		},
		bytes: written.Load,
	}, err
}
