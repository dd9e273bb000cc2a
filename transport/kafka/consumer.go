package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A Group says what to consume, and what becomes of a record that cannot be decoded. One of
// OnBadRecord and DeadLetterTopic must be set, so that none is dropped unseen. If both are, both get it.
type Group struct {
	Name   string
	Topics []string
	// OnBadRecord gets the record as it came, and a *transport.MessageError. If it returns an error, Consume stops.
	OnBadRecord func(context.Context, *kgo.Record, error) error
	// DeadLetterTopic gets the record's key, value and headers, with ErrorHeader and SourceHeader.
	DeadLetterTopic string
}

// ErrTombstone is the cause for a record with no value, which is a bad record here.
var ErrTombstone = errors.New("the record is a tombstone, with no value")

// A Handler owns the value. Its record must not be changed.
type Handler[T any] func(context.Context, *T, *kgo.Record) error

const (
	// A rebalance waits for the records of one poll, so a poll takes what the handler gets
	// through in about pollTime. Taking fewer than have arrived holds up the next fetch.
	pollTime = time.Second
	// These are the number of records that the first poll takes, and the most that any does.
	firstPoll   = 16
	largestPoll = 1 << 16
	// markEvery is how many records are handled between two readings of the clock.
	markEvery         = 16
	commitInterval    = time.Second
	lastCommitTimeout = 10 * time.Second
)

// Consume joins the group and calls the handler for each record, one at a time, until ctx
// ends or the handler fails, and returns that error. A record's offset is committed only
// after the handler has succeeded, so each is handled at least once. A new group starts at the beginning.
func Consume[T any](ctx context.Context, group Group, options Options, handler Handler[T]) (err error) {
	c := consumer[T]{Group: group, handler: handler, pollSize: firstPoll}
	c.options, err = envelope.Resolve(options.Options)
	switch {
	case err != nil:
		return err
	case group.Name == "" || len(group.Topics) == 0:
		return errors.New("kafka: a group needs a name and a topic")
	case group.OnBadRecord == nil && group.DeadLetterTopic == "":
		return errors.New("kafka: set the group's OnBadRecord or DeadLetterTopic, for records that cannot be decoded")
	case slices.Contains(group.Topics, group.DeadLetterTopic):
		return errors.New("kafka: the dead-letter topic is one that the group consumes")
	}
	// A later option wins, so the user's can override the defaults but not what is required.
	defaults := []kgo.Opt{kgo.AutoCommitInterval(commitInterval), watchConnections(c.options.Report)}
	required := []kgo.Opt{kgo.ConsumerGroup(group.Name), kgo.ConsumeTopics(group.Topics...), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll()}
	c.client, err = kgo.NewClient(slices.Concat(defaults, options.Client, required)...)
	if err != nil {
		return fmt.Errorf("kafka: %w", err)
	}
	defer c.client.CloseAllowingRebalance()
	for err == nil {
		c.client.AllowRebalance()
		err = c.poll(ctx)
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCommitTimeout)
	defer cancel()
	if failure := c.client.CommitMarkedOffsets(last); failure != nil {
		return errors.Join(err, fmt.Errorf("kafka: the last records will come again, since committing them failed: %w", failure))
	}
	return err
}

type consumer[T any] struct {
	Group
	client   *kgo.Client
	options  transport.Options
	handler  Handler[T]
	pollSize int
	lastType string // The last record's content type, whose reuse spares most records an allocation.
}

// poll fetches some records and handles them. An error ends Consume.
func (c *consumer[T]) poll(ctx context.Context) error {
	fetches := c.client.PollRecords(ctx, c.pollSize)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, failure := range fetches.Errors() {
		err := fmt.Errorf("kafka: reading %s: %w", strings.Join(c.Topics, ", "), failure.Err)
		if isFinal(failure.Err) {
			return err
		}
		c.options.Report(err)
	}
	start := time.Now()
	var err error
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if err == nil {
			err = c.handleAll(ctx, p.Records)
		}
	})
	if n := fetches.NumRecords(); n > 0 {
		c.resizePoll(n, time.Since(start))
	}
	return err
}

// resizePoll sizes the next poll to take pollTime, given how long the last one's records took. It grows at most fourfold.
func (c *consumer[T]) resizePoll(records int, took time.Duration) {
	fitting := float64(records) * float64(pollTime) / float64(max(took, 1))
	c.pollSize = int(max(min(fitting, 4*float64(c.pollSize), largestPoll), 1))
}

// handleAll handles one partition's records in order, until one fails or ctx ends. It marks
// those that are done for the next commit, at the end and now and then on the way.
func (c *consumer[T]) handleAll(ctx context.Context, records []*kgo.Record) (err error) {
	done, marked := 0, time.Now()
	for err == nil && done < len(records) {
		err = c.handle(ctx, records[done])
		if err != nil {
			break
		}
		done++
		if done%markEvery == 0 && time.Since(marked) > commitInterval/10 {
			c.client.MarkCommitRecords(records[done-1])
			marked = time.Now()
		}
		err = ctx.Err()
	}
	if done > 0 {
		c.client.MarkCommitRecords(records[done-1])
	}
	return err
}

// isFinal reports whether trying again cannot help. franz-go goes on trying in any case.
func isFinal(err error) bool {
	return slices.ContainsFunc([]error{
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.SaslAuthenticationFailed,
		kerr.UnsupportedSaslMechanism, kerr.InvalidTopicException, kerr.InvalidGroupID, kerr.InvalidSessionTimeout, kerr.FencedInstanceID,
	}, func(final error) bool { return errors.Is(err, final) })
}

func (c *consumer[T]) handle(ctx context.Context, r *kgo.Record) error {
	v := new(T)
	if err := c.decode(r, v); err != nil {
		return c.reject(ctx, r, err)
	}
	if err := c.handler(ctx, v, r); err != nil {
		return fmt.Errorf("kafka: handling %s: %w", source(r), err)
	}
	return nil
}

func source(r *kgo.Record) string { return fmt.Sprintf("%s/%d/%d", r.Topic, r.Partition, r.Offset) }

func (c *consumer[T]) decode(r *kgo.Record, v *T) (err error) {
	p := envelope.Payload{Data: r.Value, ContentType: c.options.BareType}
	for _, h := range r.Headers {
		switch {
		case h.Key == ContentTypeHeader || strings.EqualFold(h.Key, ContentTypeHeader):
			if c.lastType != string(h.Value) {
				c.lastType = string(h.Value)
			}
			p.ContentType = c.lastType
		case strings.EqualFold(h.Key, ContentEncodingHeader) && !strings.EqualFold(string(h.Value), "identity"):
			p.Compression = transport.Compression(strings.ToLower(string(h.Value)))
		case strings.EqualFold(h.Key, VersionHeader) && string(h.Value) != "1":
			err = fmt.Errorf(`%w: version "%s", and this program reads 1; upgrade readers first`, transport.ErrEnvelope, display.Excerpt(string(h.Value)))
		}
	}
	if err == nil && r.Value == nil {
		err = ErrTombstone
	}
	if err != nil {
		return envelope.Unusable(p.ContentType, err, v)
	}
	return envelope.Unpack(&c.options, string(r.Key), p, v)
}

// reject gives a record that cannot be decoded to the dead-letter topic and to OnBadRecord.
func (c *consumer[T]) reject(ctx context.Context, r *kgo.Record, cause error) (err error) {
	if c.DeadLetterTopic != "" {
		const longestError = 1000
		text := cause.Error()
		letter := &kgo.Record{Topic: c.DeadLetterTopic, Key: r.Key, Value: r.Value, Headers: append(slices.Clip(r.Headers),
			kgo.RecordHeader{Key: ErrorHeader, Value: []byte(text[:min(len(text), longestError)])},
			kgo.RecordHeader{Key: SourceHeader, Value: []byte(source(r))},
		)}
		err = explain(letter, c.client.ProduceSync(ctx, letter).FirstErr())
		if errors.Is(err, transport.ErrTooLarge) {
			// The two added headers may be what takes it past the limit.
			letter = &kgo.Record{Topic: c.DeadLetterTopic, Key: r.Key, Value: r.Value, Headers: r.Headers}
			err = explain(letter, c.client.ProduceSync(ctx, letter).FirstErr())
		}
		if errors.Is(err, transport.ErrTooLarge) && c.OnBadRecord != nil {
			// OnBadRecord still gets the record, so it is not lost.
			c.options.Report(err)
			err = nil
		}
	}
	if err == nil && c.OnBadRecord != nil {
		err = c.OnBadRecord(ctx, r, cause)
	}
	if err != nil {
		return fmt.Errorf("kafka: setting %s aside: %w", source(r), err)
	}
	return nil
}
