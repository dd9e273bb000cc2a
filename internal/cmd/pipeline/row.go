package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker/pipeline"
)

// A row is one codec's sender and receiver.
type row struct {
	report.Result
	race             *race
	sender, receiver *harness.Process
	topic            string
	next             int // next is the next message's number.

	delivery report.Delivery
	ns       []float64 // ns holds each round's nanoseconds per message.
	cpu      time.Duration
	bytes    uint64
}

// ask sends a request to the sender or the receiver, which has length plus the usual timeout to reply.
func (r *row) ask(end *harness.Process, request pipeline.Request, length time.Duration) (pipeline.Reply, error) {
	job := r.race.stage.Job
	job.Codec = r.Codec
	return harness.Ask[pipeline.Reply](end, pipeline.Op, job, request, length)
}

func (r *row) open(ctx context.Context) (err error) {
	link, program := r.race.link, r.race.stage.Program
	if k := r.race.kafka; k != nil {
		r.topic = k.newName()
		link.Brokers, link.Security, link.Topic = k.brokers, k.security, r.topic
		if err = k.create(ctx, r.topic); err != nil {
			r.topic = ""
		}
	}
	for _, end := range []**harness.Process{&r.receiver, &r.sender} {
		var reply pipeline.Reply
		if err == nil {
			*end, err = program.Start(ctx)
		}
		if err == nil {
			reply, err = r.ask(*end, pipeline.Request{Open: &link}, 0)
		}
		link.Address = reply.Address
	}
	// A subscriber misses what comes before it has joined, and a group takes a while to form.
	const attempts, warmUp = 100, 200
	for i := 0; i < attempts && err == nil; i++ {
		var got pipeline.Reply
		_, got, err = r.spell(pipeline.Spell{Count: 1}, 200*time.Millisecond)
		if err == nil && got.Received > 0 {
			_, _, err = r.spell(pipeline.Spell{Count: min(warmUp, 1+r.race.count/100)}, r.patience())
			return err
		}
	}
	return cmp.Or(err, errors.New("no message arrived"))
}

// patience is how long a receiver waits for another message. Only a publisher is expected to lose any.
func (r *row) patience() time.Duration {
	if r.race.link.Pattern == pipeline.PubSub {
		return 200 * time.Millisecond
	}
	return 10 * time.Second
}

func (r *row) spell(s pipeline.Spell, patience time.Duration) (sent, got pipeline.Reply, err error) {
	s.First, r.next = r.next, r.next+s.Count
	length := time.Duration(s.Count) * time.Millisecond
	if s.Rate > 0 {
		const lead = 10 * time.Millisecond // This gives both ends time to hear of it.
		s.Start, length = time.Now().Add(lead), time.Duration(float64(s.Count)/s.Rate*float64(time.Second))
	}
	if _, err = r.ask(r.receiver, pipeline.Request{Expect: &s}, 0); err == nil {
		sent, err = r.ask(r.sender, pipeline.Request{Send: &s}, length)
	}
	if err == nil {
		got, err = r.ask(r.receiver, pipeline.Request{Collect: patience}, length+patience)
	}
	return sent, got, err
}

// usage returns the two processes' CPU time, and the bytes that the sender has written.
func (r *row) usage() (time.Duration, uint64, error) {
	sender, err1 := r.ask(r.sender, pipeline.Request{}, 0)
	receiver, err2 := r.ask(r.receiver, pipeline.Request{}, 0)
	return sender.CPU + receiver.CPU, sender.Bytes, cmp.Or(err1, err2)
}

// flood sends a round as fast as it will go.
func (r *row) flood(ctx context.Context, count int) error {
	cpuBefore, bytesBefore, err1 := r.usage()
	sent, got, err2 := r.spell(pipeline.Spell{Count: count}, r.patience())
	cpu, bytes, err3 := r.usage()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if got.Received == 0 {
		return errors.New("no message of a round arrived")
	}
	d := &r.delivery
	d.Sent, d.Received, d.Corrupt, d.Fault = d.Sent+sent.Sent, d.Received+got.Received, d.Corrupt+got.Corrupt, cmp.Or(d.Fault, display.Printable(got.Fault))
	r.ns = append(r.ns, float64(max(got.At.Sub(sent.At), 1))/float64(got.Received))
	r.cpu, r.bytes = r.cpu+cpu-cpuBefore, r.bytes+bytes-bytesBefore
	if r.race.kafka != nil {
		return r.race.kafka.trim(ctx, r.topic)
	}
	return nil
}

// pace sends at a fixed rate, so that latency is not a queue's length.
func (r *row) pace(rate float64, count int) error {
	_, got, err := r.spell(pipeline.Spell{Count: count, Rate: rate}, r.patience())
	d := &r.delivery
	d.Latency, d.OfferedRate, d.Fault = got.Latency, rate, cmp.Or(d.Fault, display.Printable(got.Fault))
	d.Paced = report.Counts{Sent: d.Paced.Sent + count, Received: d.Paced.Received + got.Received, Corrupt: d.Paced.Corrupt + got.Corrupt}
	return err
}

func (r *row) finish() {
	if r.Status != lab.OK {
		return
	}
	d, ns := &r.delivery, median(r.ns)
	wire := float64(r.bytes) / float64(d.Sent)
	d.Lost, d.PerSecond, d.CPU = max(d.Sent-d.Received, 0), 1e9/ns, r.cpu/time.Duration(d.Received)
	r.Delivery, r.Size, r.Timing = d, &lab.Size{Wire: int(wire + 0.5)}, &lab.Timing{NsPerOp: ns, MBPerSecond: wire / ns * 1e3, Rounds: r.ns}
}

func (r *row) close() error {
	if r.topic != "" && r.receiver != nil {
		_, _ = r.ask(r.receiver, pipeline.Request{Leave: true}, 0) // The receiver may have ended.
	}
	for _, end := range []*harness.Process{r.sender, r.receiver} {
		if end != nil {
			end.Close()
		}
	}
	if r.topic == "" {
		return nil
	}
	return r.race.kafka.remove(r.topic)
}
