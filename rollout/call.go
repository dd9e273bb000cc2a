package rollout

import (
	"errors"
	"reflect"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/base/fault"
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
	// stable, if set, is left to panic as it would with no switch.
	stable *member
}

// on makes the call. It recovers because yard's own codecs have no guard, and a candidate must not take a caller down.
func (c *call) on(m *member) (err error) {
	if m != c.stable {
		defer m.recovered(&err)
	}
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

// encode and decode are on without a call, for the candidate's commonest ones.
func (m *member) encode(dst []byte, v any, fresh bool) (_ []byte, err error) {
	defer m.recovered(&err)
	if fresh {
		return m.Marshal(v)
	}
	return m.Append(dst, v)
}

func (m *member) decode(data []byte, v any) (err error) {
	defer m.recovered(&err)
	return m.Unmarshal(data, v)
}

func (m *member) recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Panicked(m.name, cause)
	}
}

func (c *call) size() int {
	if c.op == decoding {
		return len(c.data)
	}
	return len(c.out) - len(c.data)
}

// timed also returns when the call ended.
func (s *Switch) timed(c *call, m *member) (took, end time.Duration, err error) {
	start := s.now()
	err = c.on(m)
	end = s.now()
	return end - start, end, err
}

// wants reports whether the trial, which may be nil, is short of timings for a side.
func (t *trial) wants(m *member, op operation) bool {
	return t != nil && t.timing(m, op).wanted.Load() > 0
}

// serve makes a call for the caller, and counts it if it succeeds. t is nil unless the
// call could have gone to either side of that trial, so that its time says something of them.
func (s *Switch) serve(c *call, m *member, t *trial) error {
	lane := m.meters[c.op].lane()
	if lane.due() || t.wants(m, c.op) {
		return s.serveTimed(c, m, t)
	}
	err := c.on(m)
	if err == nil {
		lane.count(c.size())
	}
	return err
}

func (s *Switch) serveTimed(c *call, m *member, t *trial) error {
	took, now, err := s.timed(c, m)
	if err != nil {
		return err
	}
	if m.meters[c.op].observe(took, c.size()); t == nil {
		return nil
	}
	if m == t.candidate && t.doubted[c.op].Load() > 0 {
		s.repeat(*c, t, took)
	}
	// Whoever holds the lock is judging already, so no call need wait for it.
	if wanted := t.timing(m, c.op).add(took); (wanted || now >= time.Duration(t.nextTick.Load())) && s.mu.TryLock() {
		defer s.unlock()
		s.review(t, now, func() {})
	}
	return nil
}

// repeat times the stable codec on a call that the candidate has served.
func (s *Switch) repeat(c call, t *trial, candidate time.Duration) {
	if c.stable = nil; c.op == decoding {
		c.v = reflect.New(reflect.TypeOf(c.v).Elem()).Interface()
	} else if !c.fresh {
		c.data = make([]byte, 0, 2*c.size())
	}
	if took, now, err := s.timed(&c, t.stable); err == nil {
		s.mu.Lock()
		defer s.unlock()
		s.review(t, now, func() { t.addPair(c.op, took, candidate) })
	}
}

// textChecker refuses a string that is not UTF-8. It is shared since a member has 8 KiB of meters.
var textChecker = member{Codec: cbor.Default()}

// spoilt reports whether a value has a string that is not UTF-8. A lenient decoder lets those in
// from malformed input, so a candidate that refuses or repairs one is not to blame.
func spoilt(v any) bool {
	_, err := textChecker.encode(nil, v, true)
	cause, ok := errors.AsType[*fault.Error](err)
	return ok && cause.Cause == fault.InvalidUTF8("", nil).Cause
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
	t.noteRefusal(err)
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() {
		t.counts[op].calls++
		t.counts[op].errors++
	})
}
