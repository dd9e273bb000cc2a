package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// franz-go holds a batch back for a while, in case more records come. Only ProduceSync and Flush
// cut that linger short, and ProduceSync does not return when its context ends.

// stopLingering sends off the batches that are waiting now. Flush does that first, and with an
// ended context it does nothing else.
func stopLingering(client *kgo.Client) { _ = client.Flush(ended) }

var ended = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// suspendLinger also covers a record that is in no batch yet, because its topic's partitions are not
// known, and one behind other batches, since franz-go starts the linger again after each batch that it sends.
// It costs more than stopLingering, since it keeps a Flush running until resume is called.
func suspendLinger(ctx context.Context, client *kgo.Client) (resume func()) {
	ctx, cancel := context.WithCancel(ctx)
	go func() { _ = client.Flush(ctx) }()
	return cancel
}
