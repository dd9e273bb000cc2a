package kafka

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/testkit"
)

// BenchmarkAgainstBare sends 100-byte messages through a broker on loopback, to a group that
// commits. It does so with this package, and with franz-go alone and the same codec:
// once writing the same records, and once with no header.
func BenchmarkAgainstBare(b *testing.B) {
	cluster := newBroker(b)
	b.Run("same-records", func(b *testing.B) {
		race(b, cluster, "a", []kgo.RecordHeader{{Key: ContentTypeHeader, Value: []byte("application/json")}})
	})
	b.Run("no-header", func(b *testing.B) { race(b, cluster, "b", nil) })
}

func race(b *testing.B, cluster *broker, suffix string, headers []kgo.RecordHeader) {
	const n = 50_000
	ours, bare := "ours-"+suffix, "bare-"+suffix
	options := optionsFor(cluster.address)
	options.Client = []kgo.Opt{kgo.SeedBrokers(cluster.address), kgo.ProducerLinger(time.Millisecond), kgo.ProducerBatchCompression(kgo.NoCompression())}
	ctx, stop := context.WithCancel(b.Context())
	var (
		consumers sync.WaitGroup
		count     atomic.Int64
	)
	defer consumers.Wait()
	defer stop()
	full := make(chan struct{}, 1)
	handle := func(*testkit.Tick) {
		if count.Add(1)%n == 0 {
			full <- struct{}{}
		}
	}

	p := producer[testkit.Tick](b, cluster.topic(b, ours, 1, megabyte), options)
	consumers.Go(func() {
		_ = Consume(ctx, groupFor(ours), options, func(_ context.Context, v *testkit.Tick, _ *kgo.Record) error { handle(v); return nil })
	})
	out := cluster.client(b, append(slices.Clone(options.Client), kgo.DefaultProduceTopic(cluster.topic(b, bare, 1, megabyte)))...)
	in := cluster.client(b, kgo.ConsumerGroup(bare), kgo.ConsumeTopics(bare))
	consumers.Go(func() {
		for ctx.Err() == nil {
			in.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
				var v testkit.Tick
				if json.Unmarshal(r.Value, &v) == nil {
					handle(&v)
				}
			})
		}
	})
	wait := func(int) { <-full }
	testkit.RaceLinks(b, n,
		testkit.Link{Wait: wait, Send: func(v *testkit.Tick) error { return p.SendAsync(ctx, "", v, nil) }},
		testkit.Link{Wait: wait, Send: func(v *testkit.Tick) error {
			data, err := json.Marshal(v)
			out.Produce(ctx, &kgo.Record{Value: data, Headers: headers}, nil)
			return err
		}})
}
