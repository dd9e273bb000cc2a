package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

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
	markEvery      = 16
	commitInterval = time.Second
	// pauseAfterErrors follows a poll that brought nothing but errors.
	pauseAfterErrors = 100 * time.Millisecond
	// Once Consume is ending, it waits so long for its last commit, and then so long to leave the group.
	lastCommitTimeout = 10 * time.Second
	leaveTimeout      = 2 * time.Second
)

// Consume joins the group and calls the handler for each record, one at a time, until ctx
// ends or the handler fails, and returns that error. A record's offset is committed only
// after the handler has succeeded, so each is handled at least once. A new group starts at the beginning.
//
// The handler never sees a record of an open or aborted transaction, unless Options.Client asks
// for those. A topic that does not exist goes to Options.Report, and Consume waits for it.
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
	c.failures = newFetchErrors(group.Topics, c.options.Report)
	// The client outlives ctx, to make the last commit.
	clientLife, endClient := context.WithCancel(context.WithoutCancel(ctx))
	defer endClient()
	watcher := &connections{report: c.options.Report}
	// A later option wins, so the user's can override the defaults but not what is required.
	defaults := []kgo.Opt{
		kgo.WithContext(clientLife),
		kgo.WithHooks(watcher),
		kgo.AutoCommitInterval(commitInterval),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepRetryableFetchErrors(), // To franz-go, a missing topic is one of those.
	}
	required := []kgo.Opt{kgo.ConsumerGroup(group.Name), kgo.ConsumeTopics(group.Topics...), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll()}
	c.client, err = kgo.NewClient(slices.Concat(defaults, options.Client, required)...)
	if err != nil {
		return fmt.Errorf("kafka: %w", err)
	}
	var probing sync.WaitGroup
	probing.Go(func() { watcher.probe(ctx, c.client) })
	defer func() {
		// Leaving the group would otherwise wait through all of franz-go's retries for a broker that is gone.
		deadline := time.AfterFunc(leaveTimeout, endClient)
		defer deadline.Stop()
		c.client.CloseAllowingRebalance()
		probing.Wait()
	}()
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
	failures *fetchErrors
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
		if err := c.failures.handle(failure); err != nil {
			return err
		}
	}
	if fetches.NumRecords() == 0 {
		// franz-go backs off only after the errors that it hides, so it would ask a failing broker again at once.
		select {
		case <-ctx.Done():
		case <-time.After(pauseAfterErrors):
		}
		return ctx.Err()
	}
	start := time.Now()
	var err error
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if err == nil && len(p.Records) > 0 {
			c.failures.recovered(partition{p.Topic, p.Partition})
			err = c.handleAll(ctx, p.Records)
		}
	})
	c.resizePoll(fetches.NumRecords(), time.Since(start))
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
	if err := envelope.Unpack(&c.options, string(r.Key), p, v); err != nil {
		return nameFraming(r.Value, err)
	}
	return nil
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
		err = c.writeDeadLetter(ctx, letter)
		if errors.Is(err, transport.ErrTooLarge) {
			// The two added headers may be what takes it past the limit.
			letter = &kgo.Record{Topic: c.DeadLetterTopic, Key: r.Key, Value: r.Value, Headers: r.Headers}
			err = c.writeDeadLetter(ctx, letter)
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

// writeDeadLetter waits for the letter's outcome, or until ctx ends. ProduceSync would not do:
// once franz-go has sent a record, it tries again for as long as it takes, whatever the context.
func (c *consumer[T]) writeDeadLetter(ctx context.Context, letter *kgo.Record) error {
	outcome := make(chan error, 1)
	c.client.Produce(ctx, letter, func(r *kgo.Record, err error) { outcome <- explain(r, err) })
	resume := suspendLinger(ctx, c.client)
	defer resume()
	reminders := time.NewTicker(reportInterval)
	defer reminders.Stop()
	for {
		select {
		case err := <-outcome:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-reminders.C:
			c.options.Report(fmt.Errorf("kafka: the group %s is held up, since %s has not yet taken a dead letter", c.Name, c.DeadLetterTopic))
		}
	}
}
