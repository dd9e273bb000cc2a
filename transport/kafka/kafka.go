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
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport"
)

// Options are those of a producer or a consumer.
type Options struct {
	// Compression here is of each value, which other consumers must then undo. Kafka's own
	// compression of batches, a franz-go option, is usually the better choice.
	transport.Options
	// Client is passed to franz-go: the brokers, TLS, SASL and the rest.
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

// watchConnections reports a broker that cannot be reached, which franz-go would keep trying in silence.
func watchConnections(report func(error)) kgo.Opt { return kgo.WithHooks(&connections{report: report}) }

type connections struct {
	report func(error)
	last   atomic.Int64 // The Unix time of the last report.
}

func (c *connections) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	const secondsBetweenReports = 10
	now, last := time.Now().Unix(), c.last.Load()
	if err == nil || now-last < secondsBetweenReports {
		return
	}
	if c.last.CompareAndSwap(last, now) { // Of several failures at once, only one is reported.
		c.report(fmt.Errorf("kafka: cannot connect to %s:%d, and will try again: %w", broker.Host, broker.Port, err))
	}
}
