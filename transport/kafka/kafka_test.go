package kafka

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport"
)

var _ transport.Sender[int] = (*Producer[int])(nil)

const megabyte = "1048576"

func optionsFor(address string) Options {
	return Options{
		Options: transport.Options{Codecs: transport.Use(json.Default(), protobuf.Default()), Report: func(error) {}},
		Client: []kgo.Opt{
			kgo.SeedBrokers(address), kgo.SessionTimeout(3 * time.Second), kgo.HeartbeatInterval(300 * time.Millisecond),
			kgo.AutoCommitInterval(100 * time.Millisecond), kgo.MetadataMinAge(100 * time.Millisecond), kgo.FetchMaxWait(100 * time.Millisecond),
		},
	}
}

func groupFor(topic string) Group {
	return Group{Name: topic, Topics: []string{topic}, OnBadRecord: func(_ context.Context, _ *kgo.Record, err error) error { return err }}
}

func producer[T any](t testing.TB, topic string, options Options) *Producer[T] {
	p, err := NewProducer[T](topic, options)
	check(t, err)
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

// consume stops after the record for which handle returns true, and commits it.
func consume[T any](t *testing.T, group Group, options Options, handle func(*T, *kgo.Record) bool) {
	t.Helper()
	ctx, stop := context.WithCancel(patient(t))
	defer stop()
	if err := Consume(ctx, group, options, func(_ context.Context, v *T, r *kgo.Record) error {
		if handle(v, r) {
			stop()
		}
		return nil
	}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

// TestWithABroker shares one, since a real one takes seconds to start.
func TestWithABroker(t *testing.T) {
	b := newBroker(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *broker)
	}{
		{"a stream that changes format arrives whole and in order", changingFormat},
		{"only what was handled is committed", handlerFailure},
		{"a bad record is set aside intact", badRecords},
		{"a record past the limit is refused", tooLarge},
		{"one caller's context fails no other's record", cancelledCaller},
		{"a bad record at the limit is set aside too", largeBadRecord},
		{"an aborted transaction is seen only on request", abortedTransaction},
		{"a missing topic is reported, and read when it appears", misspeltTopic},
		{"records cross TLS with each SASL mechanism", overTLSWithSASL},
		{"a refused login is reported", refusedLogin},
		{"yard pipeline works over TLS with SASL, and shows no secret", pipelineCommand},
		{"a killed consumer and a broker restart lose nothing", crashes},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, b) })
	}
}

func changingFormat(t *testing.T, b *broker) {
	topic, options, ctx := b.topic(t, "formats", 1, megabyte), optionsFor(b.address), patient(t)
	s, err := rollout.New(rollout.Policy{Stable: "yard/json"}, []codec.Codec{json.Default(), protobuf.Default()}, rollout.Options{Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	options.Codecs, options.Compression, options.CompressAbove = s, transport.Gzip, 450
	p, orders := producer[workload.Order](t, topic, options), append(workload.Orders(9999, 1), workload.Order{})
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		for i := range orders {
			if err := errors.Join(s.Apply(rollout.Policy{Stable: []string{"yard/json", "yard/protobuf"}[i/1000%2]}), p.SendAsync(ctx, orders[i].UserID, &orders[i], nil)); err != nil {
				t.Error(err)
			}
		}
	})
	next := 0
	consume(t, groupFor(topic), options, func(got *workload.Order, r *kgo.Record) bool {
		want := orders[next]
		plain, _ := []codec.Codec{json.Default(), protobuf.Default()}[next/1000%2].Marshal(&want)
		if !reflect.DeepEqual(*got, want) || string(r.Key) != want.UserID || (string(r.Value) == string(plain)) != (len(r.Headers) == 1) {
			t.Fatalf("record %d: got %+v with %q", next, got, r.Headers)
		}
		next++
		return next == len(orders)
	})
}

func handlerFailure(t *testing.T, b *broker) {
	topic, options, ctx := b.topic(t, "failure", 1, megabyte), optionsFor(b.address), patient(t)
	p, refusal := producer[int](t, topic, options), errors.New("not now")
	for i := range 10 {
		check(t, p.Send(ctx, "", &i))
	}
	err := Consume(ctx, groupFor(topic), options, func(_ context.Context, n *int, _ *kgo.Record) error { return map[int]error{4: refusal}[*n] })
	if !errors.Is(err, refusal) || !strings.Contains(err.Error(), "failure/0/4") {
		t.Fatal(err)
	}
	var got []int
	consume(t, groupFor(topic), options, func(n *int, _ *kgo.Record) bool { got = append(got, *n); return *n == 9 })
	if !slices.Equal(got, []int{4, 5, 6, 7, 8, 9}) {
		t.Errorf("then came %v", got)
	}
}

func badRecords(t *testing.T, b *broker) {
	topic, dead, options := b.topic(t, "mixed", 1, megabyte), b.topic(t, "dead", 1, megabyte), optionsFor(b.address)
	options.MaxSize = 100
	header := func(key, value string) []kgo.RecordHeader {
		return []kgo.RecordHeader{{Key: key, Value: []byte(value)}}
	}
	bad := []*kgo.Record{
		{Key: []byte("k"), Value: []byte("{\xff"), Headers: header("trace", "t")}, {Value: []byte("1"), Headers: header("Content-Type", "text/xml")},
		{Value: []byte("1"), Headers: header(VersionHeader, "2")}, {Value: []byte("1"), Headers: header(ContentEncodingHeader, "br")},
		{Value: []byte(strings.Repeat(" ", 100) + "1")}, {Key: []byte("deleted")},
	}
	raw := b.client(t, kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(dead))
	check(t, raw.ProduceSync(patient(t), append(bad, &kgo.Record{Value: []byte("7")})...).FirstErr())

	var reasons []string
	group := Group{Name: topic, Topics: []string{topic}, DeadLetterTopic: dead, OnBadRecord: func(_ context.Context, _ *kgo.Record, err error) error {
		reasons = append(reasons, err.Error())
		return nil
	}}
	consume(t, group, options, func(n *int, _ *kgo.Record) bool { return *n == 7 })
	var letters []*kgo.Record
	for ctx := patient(t); len(letters) < len(bad) && ctx.Err() == nil; {
		letters = append(letters, raw.PollFetches(ctx).Records()...)
	}
	for i, want := range []string{"line 1, column 2", "text/xml", `version "2"`, `compression "br"`, "too large", "tombstone"} {
		headers := slices.Concat(bad[i].Headers, header(ErrorHeader, reasons[i]), header(SourceHeader, fmt.Sprint("mixed/0/", i)))
		if l := letters[i]; !strings.Contains(reasons[i], want) || !reflect.DeepEqual([]any{l.Key, l.Value, l.Headers}, []any{bad[i].Key, bad[i].Value, headers}) {
			t.Errorf("no %q: got %q, %q, %q", want, l.Key, l.Value, l.Headers)
		}
	}
}

func tooLarge(t *testing.T, b *broker) {
	options := optionsFor(b.address)
	options.Client = append(options.Client, kgo.ProducerBatchCompression(kgo.NoCompression()))
	p := producer[string](t, b.topic(t, "small", 1, "5000"), options)
	for _, size := range []int{6000, 2 << 20, 17 << 20} { // past the topic's limit, franz-go's and ours
		if err := p.Send(patient(t), "", new(strings.Repeat("x", size))); !errors.Is(err, transport.ErrTooLarge) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	check(t, p.Send(patient(t), "", new("fits")))
}

func cancelledCaller(t *testing.T, b *broker) {
	options := optionsFor(b.address)
	options.Client = append(options.Client, kgo.ProducerLinger(200*time.Millisecond))
	p := producer[int](t, b.topic(t, "callers", 1, megabyte), options)
	ctx, cancel := context.WithCancel(t.Context())
	check(t, p.SendAsync(ctx, "", new(1), nil))
	if cancel(); !errors.Is(p.Send(ctx, "", new(2)), context.Canceled) {
		t.Error("a cancelled call went ahead")
	}
	check(t, p.Send(patient(t), "", new(3)))
}

func largeBadRecord(t *testing.T, b *broker) {
	topic, dead, options := b.topic(t, "full", 1, megabyte), b.topic(t, "full.dead", 1, megabyte), optionsFor(b.address)
	raw := b.client(t, kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(dead))
	check(t, raw.ProduceSync(patient(t), &kgo.Record{Value: make([]byte, 999_850)}, &kgo.Record{Value: []byte("7")}).FirstErr())
	consume(t, Group{Name: topic, Topics: []string{topic}, DeadLetterTopic: dead}, options, func(*int, *kgo.Record) bool { return true })
	if letters := raw.PollFetches(patient(t)).Records(); len(letters) != 1 || len(letters[0].Value) != 999_850 {
		t.Errorf("%d dead letters", len(letters))
	}
}

func TestABrokerThatIsNotThereIsReported(t *testing.T) {
	address := fmt.Sprint("127.0.0.1:", freePorts(t)[0])
	ctx, cancel := context.WithCancelCause(patient(t))
	options := optionsFor(address)
	options.Report = cancel
	if _ = Consume[int](ctx, groupFor("none"), options, nil); !strings.Contains(context.Cause(ctx).Error(), "cannot connect to "+address) {
		t.Error(context.Cause(ctx))
	}
}

// TestMain is also the consumer that gets killed. It prints each number that it has handled.
func TestMain(m *testing.M) {
	if address := os.Getenv("YARD_DOOMED_CONSUMER"); address != "" {
		panic(Consume(context.Background(), groupFor("crashes"), optionsFor(address), func(_ context.Context, n *int, _ *kgo.Record) error {
			time.Sleep(time.Millisecond)
			_, err := fmt.Println(*n)
			return err
		}))
	}
	os.Exit(m.Run())
}

func crashes(t *testing.T, b *broker) {
	const n = 6000
	topic, options, ctx := b.topic(t, "crashes", 3, megabyte), optionsFor(b.address), patient(t)
	p := producer[int](t, topic, options)
	var (
		mu           sync.Mutex
		acknowledged = map[int]bool{}
	)
	send := func(from, to int) {
		for i := from; i < to; i++ {
			check(t, p.SendAsync(ctx, strconv.Itoa(i), &i, func(err error) {
				mu.Lock()
				defer mu.Unlock()
				if err == nil {
					acknowledged[i] = true
				}
			}))
		}
	}
	send(0, n/2)

	doomed, handled := exec.CommandContext(ctx, os.Args[0]), map[int]bool{}
	doomed.Env = append(os.Environ(), "YARD_DOOMED_CONSUMER="+b.address)
	out, err := doomed.StdoutPipe()
	check(t, errors.Join(err, doomed.Start()))
	for lines := bufio.NewScanner(out); lines.Scan(); {
		number, _ := strconv.Atoi(lines.Text())
		if handled[number] = true; len(handled) == n/5 {
			check(t, doomed.Process.Kill())
		}
	}
	_ = doomed.Wait()

	send(n/2, 3*n/4)
	b.restart()
	send(3*n/4, n)
	check(t, p.Flush(ctx))
	first, again := len(handled), 0
	consume(t, groupFor(topic), options, func(number *int, _ *kgo.Record) bool {
		if handled[*number] {
			again++
		}
		handled[*number] = true
		return len(handled) == n
	})
	if t.Logf("%d of the %d that the killed consumer had handled came again", again, first); len(acknowledged) != n || first < n/5 || again >= first {
		t.Errorf("%d acknowledged", len(acknowledged))
	}
}

func TestAGroupMustSayWhereBadRecordsGo(t *testing.T) {
	for want, group := range map[string]Group{
		"needs a name": {}, "OnBadRecord or DeadLetterTopic": {Name: "g", Topics: []string{"t"}}, "group consumes": {Name: "g", Topics: []string{"t"}, DeadLetterTopic: "t"},
	} {
		if err := Consume[int](t.Context(), group, optionsFor("127.0.0.1:1"), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}
