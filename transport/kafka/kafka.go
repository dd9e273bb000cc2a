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
	ContentEncodingHeader = "content-encoding" // only if the value is compressed
	VersionHeader         = "yard-version"     // of these conventions; absent means 1

	// A dead letter also has these:
	ErrorHeader  = "yard-error"
	SourceHeader = "yard-source" // as topic/partition/offset
)
