package rollout

import (
	"log/slog"
	"slices"
)

// serveWithShadow serves a call from the stable codec, and then tries the candidate on it. Only
// the stable codec's result reaches the caller. The comparison ends before this returns, so the
// caller's value is never touched afterwards.
//
// types is nil for a decode in another format than the candidate's. Its comparison is a round
// trip of the decoded value, which can show that a type is lossy but does not approve it for encoding.
func (s *Switch) serveWithShadow(r *route, c *call, types typeSet) error {
	t := r.trial
	took, _, err := s.runTimed(c, r.stable)
	if err != nil {
		if c.op == decoding && t.sameFormat {
			s.compareRefusal(r, c, types)
		}
		return err
	}
	r.stable.meters[c.op].countTimed(c.lane, took, c.size())

	x := s.newComparison(r, c.op)
	x.noteTime(stableSide, c.op, took)
	x.run(*c, r.stable)
	if types == nil && x.outcome == mismatched {
		types = s.typesOf(nil, t, c)
	}
	s.countComparison(x, types)
	return nil
}

// compareRefusal finds out whether the candidate accepts a message that the stable codec has refused.
func (s *Switch) compareRefusal(r *route, c *call, types typeSet) {
	if _, err := r.trial.candidate.read(c.data, c.v); err != nil {
		return
	}
	x := s.newComparison(r, decoding)
	x.outcome = disputed
	s.countComparison(x, types)
}

// serveChecked serves a call from the candidate, and compares before the caller sees the result. If the
// result is in doubt, backup serves the call instead. backup may be nil for an encode.
// It returns the last codec that it tried, with its result.
func (s *Switch) serveChecked(r *route, c *call, types typeSet, backup *member) (*member, error) {
	candidate := r.trial.candidate
	took, _, err := s.runTimed(c, candidate)
	if err != nil {
		return candidate, err
	}
	x := s.newComparison(r, c.op)
	x.noteTime(candidateSide, c.op, took)
	x.run(*c, candidate)

	// A skipped comparison vouches for nothing: the stable codec may have refused the value.
	// With no backup, only a mismatch is worth an error.
	isSound := x.outcome == clean || backup == nil && x.outcome != mismatched
	if isSound {
		candidate.meters[c.op].countTimed(c.lane, took, c.size())
		x.wasServed = true
	}
	s.countComparison(x, types)
	switch {
	case isSound:
		return candidate, nil
	case backup == nil:
		return candidate, errLossy
	case c.op == decoding:
		c.clearTarget()
	}
	return backup, s.serve(c, backup, nil)
}

// countComparison adds a finished comparison to the call's types, to Status and to the guardrails.
func (s *Switch) countComparison(x *comparison, types typeSet) {
	s.mu.Lock()
	defer s.unlock()
	s.countForTypes(x.trial, types, x.op, x.outcome)
	s.recordComparison(x.trial.candidate, x)
	s.review(x.trial, s.now(), func() { x.trial.addComparison(s.policy, x) })
}

// countForTypes adds a comparison's outcome to the approvals of its types. mu must be held.
func (s *Switch) countForTypes(t *trial, types typeSet, op operation, found outcome) {
	for _, record := range types {
		verdict := found
		if found == excused && record.isOdd {
			verdict = disputed // No rollback will keep such values from the candidate, so this must.
		}
		approval := &record.approvals[op]
		if verdict == disputed && !approval.disputed {
			s.log((*slog.Logger).Warn, "the codecs disagree on a type, so it stays out of the canary",
				"candidate", t.candidate.name, "type", record.name, "operation", op.String())
		}
		approval.add(s.policy, verdict)
	}
}

// addComparison adds a comparison to what the guardrails judge. The switch's mu must be held.
func (t *trial) addComparison(p Policy, x *comparison) {
	c := &t.counts[x.op]
	switch x.outcome {
	case skipped, excused, disputed:
		return
	case failed:
		c.calls++
		c.errors++
		// An error restarts the wait for the canary, but does not stop a canary that has begun.
		if t.clean[x.op] < *p.CleanComparisons {
			t.clean[x.op] = 0
		}
		return
	case clean:
		t.clean[x.op]++
	case mismatched:
		c.mismatches++
		if p.MaxMismatchPercent == 0 {
			t.clean[x.op] = 0 // This stops the canary.
		}
	}
	c.comparisons++
	if !x.wasServed { // The candidate's meter has counted a call that it served.
		c.calls++
	}
	for op := range operations {
		if x.bothRan(op) {
			t.addPair(op, x.took[stableSide][op], x.took[candidateSide][op])
		}
	}
}

// A record is what the shadow has seen of a codec, in all its trials.
type record struct {
	Shadow
	mismatches []Mismatch
	rollbacks  uint64
}

// Past maxPaths, a codec's mismatches are counted by kind under otherPaths. That bounds the metrics' labels.
const (
	maxPaths   = 32
	otherPaths = "(other)"
)

// recordComparison adds a comparison to what Status shows, and logs each new kind of mismatch. mu must be held.
func (s *Switch) recordComparison(candidate *member, x *comparison) {
	r := &candidate.record
	switch x.outcome {
	case skipped, excused, disputed:
		r.Skipped++
	case failed:
		r.Failed++
	case mismatched:
		r.Mismatched++
	case clean:
		r.Clean++
	}
	if x.outcome == clean || x.outcome == mismatched {
		for op := range operations {
			if x.bothRan(op) {
				r.StableTime += x.took[stableSide][op]
				r.CandidateTime += x.took[candidateSide][op]
			}
		}
	}
	for _, m := range x.mismatches {
		same := func(seen Mismatch) bool { return seen.Path == m.Path && seen.What == m.What }
		if len(r.mismatches) >= maxPaths && !slices.ContainsFunc(r.mismatches, same) {
			m.Path = otherPaths
		}
		i := slices.IndexFunc(r.mismatches, same)
		if i < 0 {
			i = len(r.mismatches)
			r.mismatches = append(r.mismatches, m)
			s.log((*slog.Logger).Warn, "shadow mismatch", "candidate", candidate.name, "path", m.Path, "what", m.What)
		}
		r.mismatches[i].Count++
	}
}
