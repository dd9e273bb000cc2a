// Package kafka carries typed messages over Kafka, through franz-go.
//
// A record's value is the plain payload, and its header content-type says the format, so
// any other consumer can read it.
//
//	options := kafka.Options{Options: transport.Options{Codecs: s}, Client: []kgo.Opt{kgo.SeedBrokers("localhost:9092")}}
//	p, err := kafka.NewProducer[Order]("orders", options)
//	err = p.Send(ctx, order.UserID, &order)
//
//	err = kafka.Consume(ctx, kafka.Group{Name: "billing", Topics: []string{"orders"}, DeadLetterTopic: "orders.dead"}, options,
//		func(ctx context.Context, order *Order, _ *kgo.Record) error { return bill(ctx, order) })
package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport"
)

// Options are those of a producer or a consumer.
type Options struct {
	// Compression here is of each value, which other consumers must then undo. Kafka's own
	// compression of batches, a franz-go option, is usually the better choice.
	transport.Options
	// Client is passed to franz-go: the brokers, TLS, SASL and the rest. A consumer reads only
	// committed records, unless this has kgo.FetchIsolationLevel(kgo.ReadUncommitted()).
	Client []kgo.Opt
}

// The keys of a record's headers. They are matched in any case.
const (
	ContentTypeHeader     = "content-type"
	ContentEncodingHeader = "content-encoding" // It is there only if the value is compressed.
	VersionHeader         = "yard-version"     // It is the version of these conventions, and 1 if it is absent.

	// A dead letter also has these:
	ErrorHeader  = "yard-error"
	SourceHeader = "yard-source" // Its form is topic/partition/offset.
)

// reportInterval is the least time between two reports of a trouble that lasts.
const reportInterval = 10 * time.Second

// connections is a hook that reports a broker that cannot be reached, which franz-go would keep trying in silence.
type connections struct {
	report func(error)
	last   atomic.Int64 // The Unix time of the last report.
}

func (c *connections) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err != nil {
		c.failed(fmt.Sprintf("%s:%d", broker.Host, broker.Port), err)
	}
}

func (c *connections) failed(broker string, err error) {
	now, last := time.Now().Unix(), c.last.Load()
	isClosing := errors.Is(err, context.Canceled) || errors.Is(err, kgo.ErrClientClosed)
	if isClosing || now-last < int64(reportInterval.Seconds()) {
		return
	}
	isFirst := c.last.CompareAndSwap(last, now) // Of several failures at once, only one is reported.
	if isFirst {
		c.report(fmt.Errorf("kafka: cannot connect to %s, and will try again: %w", broker, err))
	}
}

// probe reports brokers that accept a connection and drop it at the first request, as they do
// when SASL is missing. The hook sees that as a success.
func (c *connections) probe(ctx context.Context, client *kgo.Client) {
	if err := client.Ping(ctx); err != nil && ctx.Err() == nil {
		c.failed("any broker", fmt.Errorf("%w: check the addresses, TLS and SASL in Options.Client", err))
	}
}

func isMissingTopic(err error) bool {
	return errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.UnknownTopicID)
}

func missingTopic(topic string, err error) error {
	return fmt.Errorf("kafka: the broker does not know the topic %s: check its spelling, or create it: %w", topic, err)
}
