package rollout

import (
	"errors"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
)

// An operation is encoding or decoding. The two are counted, judged and rolled out apart.
type operation uint8

const (
	encoding operation = iota
	decoding
	operations // The number of operations.
)

func (op operation) String() string { return [...]string{"encode", "decode"}[op] }

// A call holds the arguments and the output of one encode or decode, so that the slow path
// can give the same work to more than one codec.
type call struct {
	op         operation
	lane       uint32 // The number of the lane that counts the call.
	useMarshal bool   // Whether an encode uses Marshal instead of Append.
	data       []byte // The input of a decode, or what an encode appends to.
	v          any    // The value to encode, or the pointer to decode into.
	out        []byte // The result of the latest encode. It starts with data.
	// stable is the one codec whose panic reaches the caller, as it would with no switch.
	// If it is nil, every panic becomes an error.
	stable *member
}

// run makes the call with one codec, and counts nothing. It turns a panic into an error, because
// a candidate must not crash the caller and yard's own codecs have no guard to catch one.
// Only c.stable may panic through.
func (c *call) run(m *member) (err error) {
	if m != c.stable {
		defer m.recoverPanic(&err)
	}
	switch {
	case c.op == decoding:
		return m.Unmarshal(c.data, c.v)
	case c.useMarshal:
		c.out, err = m.Marshal(c.v)
	default:
		c.out, err = m.Append(c.data, c.v)
	}
	return err
}

// encodeRecovering encodes v, and turns a panic into an error. The fast path uses it in place of call.run.
func (m *member) encodeRecovering(dst []byte, v any, useMarshal bool) (_ []byte, err error) {
	defer m.recoverPanic(&err)
	if useMarshal {
		return m.Marshal(v)
	}
	return m.Append(dst, v)
}

// decodeRecovering decodes data, and turns a panic into an error. The fast path uses it in place of call.run.
func (m *member) decodeRecovering(data []byte, v any) (err error) {
	defer m.recoverPanic(&err)
	return m.Unmarshal(data, v)
}

// recoverPanic stores a panic in *err. It must be deferred directly.
func (m *member) recoverPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Panicked(m.name, cause)
	}
}

func isPanic(err error) bool { return errors.Is(err, codec.ErrPanic) }

// size returns the length of the encoded message, once the call has succeeded.
func (c *call) size() int {
	if c.op == decoding {
		return len(c.data)
	}
	return len(c.out) - len(c.data)
}

// runTimed runs the call, and returns how long it took and the switch's age when it ended.
func (s *Switch) runTimed(c *call, m *member) (took, end time.Duration, err error) {
	start := s.now()
	err = c.run(m)
	end = s.now()
	return end - start, end, err
}

// serve runs a call whose result goes to the caller, and counts it if it succeeds. A failure
// is only returned: the caller tries a fallback first, and then calls countFailure.
//
// t is the trial that the call's time counts toward. It is nil unless the call could have gone
// to either side of the trial, since only then are the two sides' times comparable.
func (s *Switch) serve(c *call, m *member, t *trial) error {
	lane := m.meters[c.op].lane(c.lane)
	if lane.sampleDue() || t.needsTiming(m, c.op) {
		return s.serveTimed(c, m, t)
	}
	err := c.run(m)
	if err == nil {
		lane.count(c.size())
	}
	return err
}

// serveTimed is serve for a call that is timed. Timed calls also drive the trial's reviews.
func (s *Switch) serveTimed(c *call, m *member, t *trial) error {
	took, now, err := s.runTimed(c, m)
	if err != nil {
		return err
	}
	m.meters[c.op].countTimed(c.lane, took, c.size())
	if t == nil {
		return nil
	}
	if m == t.candidate && t.pairsWanted[c.op].Load() > 0 {
		s.repeatOnStable(*c, t, took)
	}
	wasWanted := t.timing(m, c.op).add(took)
	reviewDue := wasWanted || now >= time.Duration(t.nextTick.Load())
	if !reviewDue {
		return nil
	}
	// This review is skipped if the lock is busy, and a later call makes up for it. Shadowed calls,
	// repeated calls and the candidate's failures do wait for the lock, as they have an event to count.
	if s.mu.TryLock() {
		defer s.unlock()
		s.review(t, now, func() {}) // There is no event to count.
	}
	return nil
}

// repeatOnStable times the stable codec on a call that the candidate has served, which gives the
// trial both sides' times for one message. The caller's value and buffer are not written to.
func (s *Switch) repeatOnStable(c call, t *trial, candidateTook time.Duration) {
	c.stable = nil // The caller has its result, so not even the stable codec may panic now.
	if c.op == decoding {
		c.v = newLike(c.v)
	} else if !c.useMarshal {
		c.data = make([]byte, 0, 2*c.size())
	}
	stableTook, now, err := s.runTimed(&c, t.stable)
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.unlock()
	s.review(t, now, func() { t.addPair(c.op, stableTook, candidateTook) })
}

// countFailure counts a failed call in m's meter. codecAtFault says that the codec is to blame,
// and not the caller's input. If so, and m is the candidate of t, the failure also counts toward
// a rollback. t may be nil.
func (s *Switch) countFailure(t *trial, m *member, op operation, err error, codecAtFault bool) {
	cause := causeInput
	if isPanic(err) {
		cause = causePanic
	} else if codecAtFault {
		cause = causeCodec
	}
	m.meters[op].failures[cause].Add(1)

	isCandidate := t != nil && m == t.candidate
	if !codecAtFault || !isCandidate {
		return
	}
	t.noteTypeError(err)
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() {
		t.counts[op].calls++
		t.counts[op].errors++
	})
}
