package rollout

import (
	"fmt"
	"log/slog"
	"time"
)

// A Guardrail is a reason to roll back.
type Guardrail string

// The guardrails.
const (
	Errors     Guardrail = "errors"
	Mismatches Guardrail = "mismatches"
	Slowdown   Guardrail = "slowdown"
)

// A Rollback says why a candidate was stopped.
type Rollback struct {
	Stable    string    `json:"stable"`
	Candidate string    `json:"candidate"`
	Attempt   int       `json:"attempt"`
	Guardrail Guardrail `json:"guardrail"`
	Reason    string    `json:"reason"`
	// Paths are where the candidate has changed values, with * for an index or a map's key.
	Paths []string  `json:"paths,omitempty"`
	At    time.Time `json:"at"`
}

// review counts an event and acts on the window. mu must be held.
func (s *Switch) review(t *trial, now time.Duration, count func()) {
	if t != s.trial { // the call began before a change
		return
	}
	p, before := s.policy, s.route.Load().canary
	if now >= time.Duration(t.nextTick.Load()) {
		t.tick(p, now)
	}
	count()
	present := t.tally(now)
	if guardrail, reason := t.judge(p, present.since(t.history[0])); guardrail != "" {
		s.rollBack(guardrail, reason)
		return
	}

	for op := range operations {
		step := present.since(t.stepStart[op])
		switch {
		case p.ShadowPercent > 0 && t.clean[op] < *p.CleanComparisons:
			t.stepStart[op] = present // its interval starts with the canary
		case t.step[op] < len(p.Steps) && step.at >= time.Duration(p.StepInterval) && t.hasEnough(p, op, step):
			// With little traffic, no window may have had the calls to judge by.
			if guardrail, reason := t.judge(p, step); guardrail != "" {
				s.rollBack(guardrail, reason)
				return
			}
			t.step[op], t.stepStart[op] = t.step[op]+1, present
		}
		if percent := t.percent(p, op); shareOf(percent) != before[op] {
			s.log((*slog.Logger).Info, "canary changed", "candidate", p.Candidate, "operation", op.String(), "percent", percent)
			s.reroute()
		}
	}
}

func (t *trial) hasEnough(p Policy, op operation, step tally) bool {
	if p.percents()[t.step[op]] == 0 { // there is only the shadow to go by
		return step.counts[op].comparisons >= uint64(p.StepCalls)
	}
	return step.served[op] >= uint64(p.StepCalls)
}

// judge returns the guardrail that a span of time breaks, or "".
func (t *trial) judge(p Policy, span tally) (_ Guardrail, reason string) {
	past := func(part, whole uint64, percent float64) bool {
		return whole >= uint64(p.MinCalls) && 100*float64(part) > percent*float64(whole)
	}
	for op := range operations {
		c := span.counts[op]
		// A reader's report may be about a call from before the span.
		if calls := max(c.calls, c.errors); past(c.errors, calls, *p.MaxErrorPercent) {
			reason = fmt.Sprintf("%d of %d calls to %v failed, and the limit is %v%%", c.errors, calls, op, *p.MaxErrorPercent)
			if refusal := t.refusal.Load(); refusal != nil {
				reason += "; " + *refusal
			}
			return Errors, reason
		}
		if p.MaxMismatchPercent == 0 { // then none is ever forgotten, however thin the traffic
			c = t.counts[op]
		}
		if past(c.mismatches, c.comparisons, p.MaxMismatchPercent) {
			return Mismatches, fmt.Sprintf("%d of %d comparisons differed, and the limit is %v%%", c.mismatches, c.comparisons, p.MaxMismatchPercent)
		}
		if slowdown := t.slowdown(p, op, span); slowdown > p.MaxSlowdown {
			return Slowdown, fmt.Sprintf("it took %.1f times as long to %v the same messages, and the limit is %v", slowdown, op, p.MaxSlowdown)
		}
	}
	return "", ""
}

// slowdown returns 0 unless enough messages were timed on both sides. If the canary's own
// times give cause for doubt, it asks for such pairs.
func (t *trial) slowdown(p Policy, op operation, span tally) float64 {
	stable, candidate, paired := span.timings[0][op], span.timings[1][op], span.pairs[0][op].count()
	if stable.count() >= p.MinCalls {
		t.usual[op] = stable.level()
	} else if paired >= p.MinCalls {
		t.usual[op] = span.pairs[0][op].level()
	}
	if paired >= p.MinCalls {
		t.doubted[op].Store(0)
		return span.pairs[1][op].level() / span.pairs[0][op].level()
	}
	// The stable side may have had too few calls yet, or may get none at all.
	unknown := t.usual[op] == 0 && t.percent(p, op) < 100
	if candidate.count() >= p.MinCalls && !unknown && candidate.level() > p.MaxSlowdown*t.usual[op] {
		t.doubted[op].Store(int64(p.MinCalls - paired))
		t.timings[1][op].wanted.Store(int64(p.MinCalls - paired))
	}
	return 0
}

func (s *Switch) rollBack(guardrail Guardrail, reason string) {
	p, record := s.policy, &s.trial.candidate.record
	rollback := Rollback{Stable: p.Stable, Candidate: p.Candidate, Attempt: p.Attempt, Guardrail: guardrail, Reason: reason, At: s.born.Add(s.now())}
	for _, m := range record.mismatches {
		rollback.Paths = append(rollback.Paths, m.Path)
	}
	record.rollbacks++
	s.held[p.Candidate], s.trial = rollback, nil
	s.reroute()
	s.log((*slog.Logger).Error, "codec rolled back", "candidate", p.Candidate, "stable", p.Stable,
		"guardrail", string(guardrail), "reason", reason, "paths", rollback.Paths)
	if notify := s.options.OnRollback; notify != nil {
		s.pending = append(s.pending, func() { notify(rollback.clone()) })
	}
}

func (r Rollback) clone() Rollback {
	r.Paths = append([]string(nil), r.Paths...)
	return r
}
