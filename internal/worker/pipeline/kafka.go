package pipeline

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport/kafka"
)

func kafkaOptions(l Link, c *cargo, more ...kgo.Opt) (kafka.Options, error) {
	secure, err := l.Security.ClientOptions()
	// franz-go's defaults would add snappy's work to every codec's, and 10 ms to every latency.
	fair := []kgo.Opt{kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(0)}
	cluster := []kgo.Opt{kgo.SeedBrokers(l.Brokers...), kgo.MetadataMinAge(100 * time.Millisecond)}
	return kafka.Options{Options: optionsFor(l, c), Client: slices.Concat(cluster, secure, fair, more)}, err
}

func listenKafka(l Link, c *cargo, deliver func(*packet, error)) (string, error) {
	options, err := kafkaOptions(l, c)
	if err != nil {
		return "", err
	}
	group := kafka.Group{Name: l.Topic, Topics: []string{l.Topic}, OnBadRecord: func(_ context.Context, _ *kgo.Record, err error) error {
		deliver(nil, err)
		return nil
	}}
	ctx, cancel := context.WithCancel(context.Background())
	left := make(chan struct{})
	leave = func() { cancel(); <-left }
	go func() {
		defer close(left)
		err := kafka.Consume(ctx, group, options, func(_ context.Context, p *packet, _ *kgo.Record) error {
			deliver(p, nil)
			return nil
		})
		consumerFailure.Store(&err)
	}()
	return l.Topic, nil
}

// leave takes the receiver out of its group, which can then be removed.
var leave = func() {}

// consumerFailure says why the receiver has stopped, such as a user who may not read the topic.
var consumerFailure atomic.Pointer[error]

type writeCounter struct{ atomic.Uint64 }

func (w *writeCounter) OnBrokerWrite(_ kgo.BrokerMetadata, _ int16, bytes int, _, _ time.Duration, _ error) {
	w.Add(uint64(bytes))
}

func dialKafka(l Link, c *cargo) (outlet, error) {
	var (
		written writeCounter
		failure atomic.Pointer[error]
	)
	options, err := kafkaOptions(l, c, kgo.WithHooks(&written), kgo.MaxBufferedBytes(32<<20))
	if err != nil {
		return outlet{}, err
	}
	ctx := context.Background()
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
