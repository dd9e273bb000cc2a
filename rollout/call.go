package rollout

import (
	"errors"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fault"
)

type operation uint8

const (
	encoding operation = iota
	decoding
	operations
)

func (op operation) String() string { return [...]string{"encode", "decode"}[op] }

// A call is one encode or decode, which may go to more than one codec.
type call struct {
	op    operation
	fresh bool   // whether to use Marshal
	data  []byte // the input, or what to append to
	v     any
	out   []byte
}

// on makes the call. yard's own codecs have no guard, but a type's method can panic in them too.
func (c *call) on(m *member) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Panicked(m.name, cause)
		}
	}()
	switch {
	case c.op == decoding:
		return m.Unmarshal(c.data, c.v)
	case c.fresh:
		c.out, err = m.Marshal(c.v)
	default:
		c.out, err = m.Append(c.data, c.v)
	}
	return err
}

func (c *call) size() int {
	if c.op == decoding {
		return len(c.data)
	}
	return len(c.out) - len(c.data)
}

func (s *Switch) timed(c *call, m *member) (time.Duration, error) {
	start := s.options.Now()
	err := c.on(m)
	return s.options.Now().Sub(start), err
}

// serve makes a call for the caller, and counts it if it succeeds. t is nil unless the
// call could have gone to either side of that trial, so that its time says something of them.
func (s *Switch) serve(c *call, m *member, t *trial) error {
	meter := &m.meters[c.op]
	lane := meter.lane()
	if lane.due() || t != nil && t.timing(m, c.op).wanted.Load() > 0 {
		return s.serveTimed(c, m, t)
	}
	err := c.on(m)
	if err == nil {
		lane.count(c.size())
	}
	return err
}

func (s *Switch) serveTimed(c *call, m *member, t *trial) error {
	took, err := s.timed(c, m)
	if err != nil {
		return err
	}
	m.meters[c.op].lane().count(c.size())
	if m.meters[c.op].observe(took); t == nil {
		return nil
	}
	// Whoever holds the lock is judging already, so no call need wait for it.
	eager, now := t.timing(m, c.op).add(took), s.now()
	if (eager || now >= time.Duration(t.nextTick.Load())) && s.mu.TryLock() {
		defer s.unlock()
		s.review(t, now, func() {})
	}
	return nil
}

func panicked(err error) bool { return errors.Is(err, codec.ErrPanic) }

// failed counts a codec's failure. If it is that codec's own fault and t's candidate's, it counts toward a rollback.
func (s *Switch) failed(t *trial, m *member, op operation, err error, ownFault bool) {
	cause := badInput
	if panicked(err) {
		cause = aPanic
	} else if ownFault {
		cause = codecError
	}
	if m.meters[op].failures[cause].Add(1); !ownFault || t == nil || m != t.candidate {
		return
	}
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() {
		t.counts[op].calls++
		t.counts[op].errors++
	})
}
