package rollout

import (
	"log/slog"
	"slices"

	"github.com/marshalyard/yard/internal/guard"
)

// serveOrShadow is serve, except that the shadow's share of the stable codec's calls goes to serveWithShadow.
func (s *Switch) serveOrShadow(r *route, c *call, m *member, t *trial) error {
	if m == r.stable && r.shadow.drawn() {
		return s.serveWithShadow(r, c)
	}
	return s.serve(c, m, t)
}

// serveWithShadow serves a call from the stable codec, and then tries the candidate on it. Only
// the stable codec's result reaches the caller. The comparison ends before this returns, so the
// caller's value is never touched afterwards.
func (s *Switch) serveWithShadow(r *route, c *call) error {
	took, _, err := s.runTimed(c, r.stable)
	if err != nil {
		return err
	}
	r.stable.meters[c.op].countTimed(took, c.size())

	t := r.trial
	x := comparison{s: s, trial: t, allowOffsets: r.allowOffsets, op: c.op}
	x.noteTime(stableSide, c.op, took)
	if !t.sameFormat {
		x.op = encoding // The comparison is a round trip, which shows that the candidate may write.
	}
	x.run(*c)
	// A lenient stable codec takes input that the candidate need not.
	wentWrong := x.failed || len(x.mismatches) > 0
	if wentWrong && c.hasMalformedInput(r.stable.format) {
		x = comparison{skipped: true}
	}

	s.mu.Lock()
	defer s.unlock()
	s.recordComparison(t.candidate, &x)
	s.review(t, s.now(), func() { t.countComparison(s.policy, &x) })
	return nil
}

// hasMalformedInput reports whether a call that has been served had input that a strict codec may refuse.
func (c *call) hasMalformedInput(format string) bool {
	if hasInvalidUTF8(c.v) {
		return true
	}
	return c.op == decoding && !guard.WellFormed(format, c.data)
}

// countComparison adds a comparison to what the guardrails judge. The switch's mu must be held.
func (t *trial) countComparison(p Policy, x *comparison) {
	if x.skipped {
		return
	}
	c := &t.counts[x.op]
	c.calls++
	if x.failed {
		c.errors++
		// An error restarts the wait for the canary, but does not stop a canary that has begun.
		if t.clean[x.op] < *p.CleanComparisons {
			t.clean[x.op] = 0
		}
		return
	}
	c.comparisons++
	if len(x.mismatches) == 0 {
		t.clean[x.op]++
	} else {
		c.mismatches++
		if p.MaxMismatchPercent == 0 {
			t.clean[x.op] = 0 // This stops the canary.
		}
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
	switch {
	case x.skipped:
		r.Skipped++
	case x.failed:
		r.Failed++
	case len(x.mismatches) > 0:
		r.Mismatched++
	default:
		r.Clean++
	}
	if !x.skipped && !x.failed {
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
