package rollout

import (
	"errors"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/engine"
)

// Unmarshal decodes data, in any format that the switch has a codec for, into what v
// points at. It zeroes that first, and again after a failure; a dynamicpb.Message keeps its descriptor.
// The key matters only if the stable codec and the candidate share the format, and is as for Marshal.
func (s *Switch) Unmarshal(key, contentType string, data []byte, v any) error {
	pointer, target := engine.Target(v)
	if pointer == nil {
		return engine.BadTarget("rollout", v)
	}
	if protomsg.IsDynamic(v) {
		protomsg.Clear(v)
	} else {
		target.Clear(&pointer.Elem.Type)
	}

	r := s.route.Load()
	f := r.format(contentType)
	if f == nil {
		return s.unreadable(contentType)
	}

	// The format chooses the codec. Only if both sides of the trial read it does the key choose between them.
	reader := f.reader
	var t *trial // The trial that the call's time counts toward, if any; see serve.
	eitherSide := r.trial != nil && reader == r.stable && r.trial.sameFormat
	if eitherSide {
		t = r.trial
		if r.inCanary(decoding, key) {
			reader = t.candidate
		}
	}

	// As in encode, a call that is neither timed nor checked takes the fast path, with no call value.
	var err error
	laneNumber := mem.Lane()
	lane := reader.meters[decoding].lane(laneNumber)
	slowPath := r.shadow != 0 || reader == f.screened || lane.sampleDue() || t.needsTiming(reader, decoding)
	switch {
	case slowPath:
		return s.decodeWith(r, f, &call{op: decoding, lane: laneNumber, data: data, v: v, stable: r.stable}, reader, t)
	case reader == r.stable:
		err = reader.Unmarshal(data, v)
	default:
		err = reader.decodeRecovering(data, v)
	}
	if err != nil {
		return s.decodeFallback(r, f, &call{op: decoding, lane: laneNumber, data: data, v: v, stable: r.stable}, reader, err)
	}
	lane.count(len(data))
	return nil
}

// decodeWith is the slow path of a decode, on which it may be timed, compared or screened.
// reader is the codec that the format and the key have chosen, and t is as for serve.
func (s *Switch) decodeWith(r *route, f *format, c *call, reader *member, t *trial) error {
	var err error
	switch {
	case t != nil:
		reader, err = s.decodeInTrialsFormat(r, f, c, reader)
	case reader != f.incumbent:
		return s.decodeInCanarysFormat(r, f, c)
	case reader == f.screened:
		return s.decodeWithStandIn(r, f, c)
	case reader == r.stable && r.shadow.drawn():
		err = s.serveWithShadow(r, c, nil)
	default:
		err = s.serve(c, reader, nil)
	}
	if err != nil {
		return s.decodeFallback(r, f, c, reader, err)
	}
	return nil
}

// decodeInTrialsFormat serves a call in a format that the stable codec and the candidate share.
// It returns the last codec that it tried, with its result.
func (s *Switch) decodeInTrialsFormat(r *route, f *format, c *call, reader *member) (*member, error) {
	var types typeSet
	compare := false
	if r.shadow != 0 {
		types = s.typesOf(make(typeSet, 0, 1), r.trial, c)
		compare = types.eager(decoding) || r.shadow.drawn()
		if !types.approved(decoding) {
			reader = r.stable
		}
	}

	switch {
	case compare && reader == r.stable:
		return reader, s.serveWithShadow(r, c, types)
	case compare:
		return s.serveChecked(r, c, types, r.stable)
	case reader == f.screened:
		return s.serveScreened(c, r.trial)
	default:
		return reader, s.serve(c, reader, r.trial)
	}
}

// decodeInCanarysFormat serves a call in a format that both its incumbent and the candidate write, and that is not
// the stable codec's. With the shadow on, the candidate reads a type alone only once the two have agreed on it.
func (s *Switch) decodeInCanarysFormat(r *route, f *format, c *call) error {
	candidate := r.trial.candidate
	var types typeSet
	if r.shadow != 0 {
		types = s.typesOf(make(typeSet, 0, 1), r.trial, c)
	}
	compare := types.eager(decoding) || r.shadow.drawn()
	if compare || !types.approved(decoding) || f.screened != nil {
		found, err := s.decodeWithBoth(r, f, c)
		if compare {
			s.mu.Lock()
			defer s.unlock()
			s.countForTypes(r.trial, types, decoding, found)
		}
		return err
	}
	if err := s.serve(c, candidate, nil); err != nil {
		return s.decodeFallback(r, f, c, candidate, err)
	}
	return nil
}

// decodeWithStandIn serves a call in a format whose own codec is benched, and has a more lenient one in its place.
// What the benched codec rightly refuses is still refused.
func (s *Switch) decodeWithStandIn(r *route, f *format, c *call) error {
	standIn := f.incumbent
	if err := c.run(standIn); err != nil {
		return s.decodeFallback(r, f, c, standIn, err)
	}
	_, refusal := f.benched.read(c.data, c.v)
	standIns := reading{standIn, c.data, c.v}
	if isRefusal(refusal) && !standIns.overrides(f.benched, refusal) {
		c.clearTarget()
		s.countFailure(nil, standIn, decoding, refusal, false)
		return refusal
	}
	standIn.meters[decoding].lane(c.lane).count(c.size())
	return nil
}

// clearTarget zeroes what a decode has left in its target.
func (c *call) clearTarget() { protomsg.Clear(c.v) }

// serveScreened lets a lenient candidate decode only what the stable codec accepts.
// It returns the last codec that it tried, with its result.
func (s *Switch) serveScreened(c *call, t *trial) (*member, error) {
	if err := c.run(t.stable); err != nil {
		return t.stable, err
	}
	c.clearTarget()
	return t.candidate, s.serve(c, t.candidate, t)
}

// decodeWithBoth has the format's incumbent and the candidate decode a message that either may have written.
// The incumbent's answer stands unless the message looks like the candidate's work. The outcome says whether they agreed.
func (s *Switch) decodeWithBoth(r *route, f *format, c *call) (outcome, error) {
	candidate := r.trial.candidate
	if err := c.run(candidate); err != nil {
		return excused, s.decodeFallback(r, f, c, candidate, err)
	}
	candidates := reading{candidate, c.data, c.v}
	value, refusal := f.incumbent.read(c.data, c.v)
	found := disputed
	var candidateServes bool
	switch {
	case refusal != nil:
		candidateServes = candidates.overrides(f.incumbent, refusal)
	case isSame(value, c.v):
		found, candidateServes = clean, true
	default:
		incumbents := reading{f.incumbent, c.data, value}
		candidateServes = !candidates.isOdd(f.incumbent) && candidates.distance() < incumbents.distance()
	}
	if candidateServes {
		candidate.meters[decoding].lane(c.lane).count(c.size())
		return found, nil
	}

	c.clearTarget()
	err := s.serve(c, f.incumbent, nil)
	if err != nil {
		c.clearTarget()
		s.countFailure(nil, f.incumbent, decoding, err, false)
	}
	return found, err
}

// overrides reports whether a reading is served though the format's incumbent has refused the message.
// That is so only if the message is in the reader's own dialect, as one is that it wrote in its canary.
func (r reading) overrides(incumbent *member, refusal error) bool {
	isFinal := errors.Is(refusal, codec.ErrRange) || breaksRule(refusal) && r.sharesDialect(incumbent)
	return !isFinal && !r.isOdd(incumbent)
}

// decodeFallback finishes a call on which a codec has failed. It zeroes what that codec left in the
// target, and lets the format's other reader serve the call, unless the input was rightly refused.
func (s *Switch) decodeFallback(r *route, f *format, c *call, failed *member, failure error) error {
	c.clearTarget()
	other := f.otherReader(failed)
	// A spare codec stands in for a candidate that is broken, and not for one that refuses a message.
	if f.hasSpare && !isPanic(failure) && (isRefusal(failure) || !failed.failsOnZero(other, c.v)) {
		other = nil
	}
	if other == nil {
		s.countFailure(r.trial, failed, decoding, failure, failed.panickedOnGoodInput(failure, c))
		return failure
	}

	if err := c.run(other); err != nil {
		c.clearTarget()
		// Neither codec decodes the message, so it is the client's fault.
		s.countFailure(nil, failed, decoding, failure, false)
		s.countFailure(nil, other, decoding, err, false)
		if other == f.incumbent || isPanic(failure) {
			return err
		}
		return failure
	}

	others := reading{other, c.data, c.v}
	var serves, codecAtFault bool
	if failed == f.incumbent {
		serves = others.overrides(failed, failure)
		codecAtFault = serves && others.decoderAtFault(failed, failure)
	} else {
		// The incumbent's answer stands, except where it has made up a number for one that does not fit.
		isOdd := others.isOdd(failed)
		serves = !isOdd || !errors.Is(failure, codec.ErrRange)
		codecAtFault = !isOdd && others.decoderAtFault(failed, failure)
	}
	s.countFailure(r.trial, failed, decoding, failure, codecAtFault)
	if !serves {
		c.clearTarget()
		return failure
	}
	other.meters[decoding].lane(c.lane).count(c.size())
	return nil
}

// ReportFailure tells the writer's switch that a reader elsewhere could not use a message
// that it wrote with the key, in the content type. If the candidate may have written it,
// that counts as the candidate's error, and the result is true. Take reports only from
// readers that you trust.
func (s *Switch) ReportFailure(key, contentType string) bool {
	r := s.route.Load()
	t, f := r.trial, r.format(contentType)
	inCandidatesFormat := t != nil && f != nil && f.name == t.candidate.format
	if !inCandidatesFormat {
		return false
	}
	// A message with no key was drawn at random, so any canary may have written it.
	canaryMayHaveWritten := r.canary[encoding] != 0 && (key == "" || r.inCanary(encoding, key))
	if f.writer != t.candidate && !canaryMayHaveWritten {
		return false
	}
	t.candidate.meters[encoding].failures[causeReport].Add(1)
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() { t.counts[encoding].errors++ }) // The call itself was counted when it was served.
	return true
}
