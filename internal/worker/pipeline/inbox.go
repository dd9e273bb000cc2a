package pipeline

import (
	"errors"
	"sync"
	"time"

	"github.com/marshalyard/yard/internal/lab"
)

// An inbox keeps account of one spell.
type inbox struct {
	mu      sync.Mutex
	spell   Spell
	next    int // next is the lowest number that may still come.
	tally   Reply
	latency lab.Histogram // latency covers all the spells that had a rate.
	whole   chan struct{}
}

func (in *inbox) expect(s Spell) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.whole == nil {
		in.latency = lab.NewHistogram()
	}
	in.spell, in.next, in.tally, in.whole = s, s.First, Reply{}, make(chan struct{})
}

// deliver takes a message, or the error in its place. A gap in the numbers is a loss, which shows in the count.
func (in *inbox) deliver(p *packet, err error) {
	now := time.Now()
	in.mu.Lock()
	defer in.mu.Unlock()
	end := in.spell.First + in.spell.Count
	switch {
	case in.whole == nil || err == nil && p.number < in.spell.First: // It was given up for lost.
		return
	case err != nil:
	case p.number < in.next || p.number >= end:
		err = errors.New("a message came twice or out of order")
	default:
		in.next, err = p.number+1, p.fault
		if in.spell.Rate > 0 {
			in.latency.Add(now.Sub(in.spell.due(p.number)), 1)
		}
		if in.next == end {
			close(in.whole)
		}
	}
	in.tally.Received++
	in.tally.At = now
	if err != nil {
		in.tally.Corrupt++
		if in.tally.Fault == "" {
			in.tally.Fault = err.Error()
		}
	}
}

func (in *inbox) collect(patience time.Duration) Reply {
	for last := in.read(); ; {
		select {
		case <-in.whole:
			return in.read()
		case <-time.After(patience):
		}
		now := in.read()
		if now.Received == last.Received {
			return now
		}
		last = now
	}
}

func (in *inbox) read() Reply {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tally.Latency = in.latency.Percentiles()
	return in.tally
}
