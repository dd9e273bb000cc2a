package rollout

import (
	"fmt"
	"log/slog"
	"slices"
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
	Paths []string `json:"paths,omitempty"`
	// Types are the Go types of those values.
	Types []string  `json:"types,omitempty"`
	At    time.Time `json:"at"`
}

// review is where a rollout moves. It slides the window, calls count to add an event to the trial,
// and rolls back if the window breaks a guardrail. Otherwise it starts, raises or stops the canary
// as the policy says. mu must be held.
func (s *Switch) review(t *trial, now time.Duration, count func()) {
	if t != s.trial { // The trial ended while the call was running.
		return
	}
	p, canaryBefore := s.policy, s.route.Load().canary
	if now >= time.Duration(t.nextTick.Load()) {
		t.tick(p, now)
	}
	count()
	present := t.snapshot(now)
	if guardrail, reason := t.judge(p, present.since(t.history[0])); guardrail != "" {
		s.rollBack(guardrail, reason)
		return
	}

	for op := range operations {
		step := present.since(t.stepStart[op])
		switch {
		case t.waitsForShadow(p, op):
			t.stepStart[op] = present // The step's interval starts with the canary.
		case t.nextStepDue(p, op, step):
			// With little traffic, no window may have had the calls to judge by.
			if guardrail, reason := t.judge(p, step); guardrail != "" {
				s.rollBack(guardrail, reason)
				return
			}
			t.step[op]++
			t.stepStart[op] = present
		}
		if percent := t.percent(p, op); shareOf(percent) != canaryBefore[op] {
			s.log((*slog.Logger).Info, "canary changed", "candidate", p.Candidate, "operation", op.String(), "percent", percent)
			s.reroute()
		}
	}
}

// nextStepDue reports whether there is another step, and the present one has had its time and its calls.
func (t *trial) nextStepDue(p Policy, op operation, step snapshot) bool {
	if t.step[op] >= len(p.Steps) || step.at < time.Duration(p.StepInterval) {
		return false
	}
	if p.percents()[t.step[op]] == 0 { // There is only the shadow to go by.
		return step.counts[op].comparisons >= uint64(p.StepCalls)
	}
	return step.served[op] >= uint64(p.StepCalls)
}

// judge returns the guardrail that a span of time breaks, or "".
func (t *trial) judge(p Policy, span snapshot) (_ Guardrail, reason string) {
	exceeds := func(part, whole uint64, percent float64) bool {
		return whole >= uint64(p.MinCalls) && 100*float64(part) > percent*float64(whole)
	}
	for op := range operations {
		c := span.counts[op]
		// A reader's report may be about a call from before the span.
		calls := max(c.calls, c.errors)
		if exceeds(c.errors, calls, *p.MaxErrorPercent) {
			reason = fmt.Sprintf("%d of %d calls to %v failed, and the limit is %v%%", c.errors, calls, op, *p.MaxErrorPercent)
			if typeError := t.typeError.Load(); typeError != nil {
				reason += "; " + *typeError
			}
			return Errors, reason
		}
		if p.MaxMismatchPercent == 0 { // No mismatch is ever forgotten, however thin the traffic.
			c = t.counts[op]
		}
		if exceeds(c.mismatches, c.comparisons, p.MaxMismatchPercent) {
			return Mismatches, fmt.Sprintf("%d of %d comparisons differed, and the limit is %v%%", c.mismatches, c.comparisons, p.MaxMismatchPercent)
		}
		if slowdown := t.slowdown(p, op, span); slowdown > p.MaxSlowdown {
			return Slowdown, fmt.Sprintf("it took %.1f times as long to %v the same messages, and the limit is %v", slowdown, op, p.MaxSlowdown)
		}
	}
	return "", ""
}

// slowdown returns the candidate's mean time over the stable codec's, for the same messages.
// It returns 0 if too few were timed on both sides. In that case, if the calls that the candidate
// served look slow, it asks for the stable codec to repeat the next ones.
func (t *trial) slowdown(p Policy, op operation, span snapshot) float64 {
	stable, candidate := span.timings[stableSide][op], span.timings[candidateSide][op]
	paired := span.pairs[stableSide][op].count()
	if stable.count() >= p.MinCalls {
		t.stableMean[op] = stable.mean()
	} else if paired >= p.MinCalls {
		t.stableMean[op] = span.pairs[stableSide][op].mean()
	}
	if paired >= p.MinCalls {
		t.pairsWanted[op].Store(0)
		return span.pairs[candidateSide][op].mean() / span.pairs[stableSide][op].mean()
	}
	// With no mean for the stable codec, it is worth waiting for one unless the canary takes every call.
	awaitsStable := t.stableMean[op] == 0 && t.percent(p, op) < 100
	if awaitsStable || candidate.count() < p.MinCalls {
		return 0
	}
	if candidate.mean() > p.MaxSlowdown*t.stableMean[op] {
		t.pairsWanted[op].Store(int64(p.MinCalls - paired))
		t.timings[candidateSide][op].wanted.Store(int64(p.MinCalls - paired))
	}
	return 0
}

// rollBack ends the trial, takes the candidate out of the route, and announces it. mu must be held.
func (s *Switch) rollBack(guardrail Guardrail, reason string) {
	p, record := s.policy, &s.trial.candidate.record
	rollback := Rollback{Stable: p.Stable, Candidate: p.Candidate, Attempt: p.Attempt, Guardrail: guardrail, Reason: reason, At: s.wallTime()}
	for _, m := range record.mismatches {
		rollback.Paths = append(rollback.Paths, m.Path)
	}
	rollback.Types = s.trial.types.lossyNames()
	record.rollbacks++
	s.rolledBack[p.Candidate] = rollback
	if s.fleet != nil {
		s.fleet.publishRollback(rollback)
	}
	s.trial = nil
	s.reroute()
	s.log((*slog.Logger).Error, "codec rolled back", "candidate", p.Candidate, "stable", p.Stable,
		"guardrail", string(guardrail), "reason", reason, "paths", rollback.Paths, "types", rollback.Types)
	if notify := s.options.OnRollback; notify != nil {
		s.afterUnlock = append(s.afterUnlock, func() { notify(rollback.clone()) })
	}
}

func (r Rollback) clone() Rollback {
	r.Paths = slices.Clone(r.Paths)
	r.Types = slices.Clone(r.Types)
	return r
}
