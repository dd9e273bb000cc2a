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

	step := present.since(t.stepStart)
	switch {
	case t.percent(p, encoding)+t.percent(p, decoding) == 0 && p.percents()[t.step] > 0:
		t.startStep(t.step, now) // its interval starts with the canary
	case t.step < len(p.Steps) && step.at >= time.Duration(p.StepInterval) && t.hasEnough(p, step):
		// With little traffic, no window may have had the calls to judge by.
		if guardrail, reason := t.judge(p, step); guardrail != "" {
			s.rollBack(guardrail, reason)
			return
		}
		t.startStep(t.step+1, now)
	}
	for op := range operations {
		if percent := t.percent(p, op); shareOf(percent) != before[op] {
			s.log((*slog.Logger).Info, "canary changed", "candidate", p.Candidate, "operation", op.String(), "percent", percent)
			s.reroute()
		}
	}
}

func (t *trial) hasEnough(p Policy, step tally) bool {
	if p.percents()[t.step] == 0 { // there is only the shadow to go by
		step.served = step.counts[encoding].comparisons + step.counts[decoding].comparisons
	}
	return step.served >= uint64(p.StepCalls)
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
			return Errors, fmt.Sprintf("%d of %d calls to %v failed, and the limit is %v%%", c.errors, calls, op, *p.MaxErrorPercent)
		}
		if past(c.mismatches, c.comparisons, p.MaxMismatchPercent) {
			return Mismatches, fmt.Sprintf("%d of %d comparisons differed, and the limit is %v%%", c.mismatches, c.comparisons, p.MaxMismatchPercent)
		}
		stable, candidate := span.timings[0][op], span.timings[1][op]
		if stable.count() >= p.MinCalls {
			t.usual[op] = stable.level()
		}
		if candidate.count() >= p.MinCalls && t.usual[op] > 0 && candidate.level() > p.MaxSlowdown*t.usual[op] {
			return Slowdown, fmt.Sprintf("it took %.1f times as long to %v, and the limit is %v", candidate.level()/t.usual[op], op, p.MaxSlowdown)
		}
	}
	return "", ""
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
