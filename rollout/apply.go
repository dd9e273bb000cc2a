package rollout

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"
)

// ErrPolicy is the class of Apply's errors.
var ErrPolicy = errors.New("rollout: policy refused")

// Apply replaces the policy. A bad one is refused with its reason, which is also logged,
// and the last good one stays. The same policy again changes nothing.
// With a store, the policy also reaches the other replicas.
func (s *Switch) Apply(policy Policy) error {
	s.mu.Lock()
	defer s.unlock()
	return s.apply(policy, s.wallTime())
}

// apply is Apply for a policy that was set at a time. mu must be held.
func (s *Switch) apply(policy Policy, at time.Time) error {
	policy = policy.withDefaults()
	if err := s.check(policy); err != nil {
		s.refuse(err)
		return fmt.Errorf("%w: %w", ErrPolicy, err)
	}
	if s.fleet != nil {
		s.fleet.publishPolicy(policy, at)
	}
	if !reflect.DeepEqual(policy, s.requested) {
		s.change(policy)
	}
	return nil
}

// refuse counts and logs a policy that is not applied. mu must be held.
func (s *Switch) refuse(reason error) {
	s.refused++
	s.log((*slog.Logger).Error, "policy refused; the last good one stays", "reason", reason.Error())
}

// change installs and logs a new policy. mu must be held.
func (s *Switch) change(p Policy) {
	s.install(p)
	s.log((*slog.Logger).Info, "policy applied", "stable", p.Stable, "candidate", p.Candidate,
		"shadow_percent", p.ShadowPercent, "canary_percent", p.CanaryPercent, "state", string(s.state()))
}

// check returns the reason to refuse a policy, or nil. The policy must have its defaults.
func (s *Switch) check(p Policy) error {
	if rollback, ok := s.rolledBack[p.Stable]; ok && !p.lifts(rollback) {
		return fmt.Errorf("stable is %q, which was rolled back: raise attempt to %d to use it all the same", p.Stable, rollback.Attempt+1)
	}
	return p.check(s.names())
}

// lifts reports whether the policy names a codec that was rolled back, with a later attempt.
func (p Policy) lifts(rollback Rollback) bool {
	isNamed := rollback.Candidate == p.Stable || rollback.Candidate == p.Candidate
	return isNamed && p.Attempt > rollback.Attempt
}

// install makes a checked policy the current one, and starts, keeps or ends the trial to suit it.
// mu must be held, once the switch is shared.
func (s *Switch) install(p Policy) {
	s.requested = p
	if s.fleet != nil {
		p = s.withoutRolledBackStable(p)
		s.adoptRollbacks(p)
	}
	for name, rollback := range s.rolledBack {
		if p.lifts(rollback) {
			s.clearRollback(name)
		}
	}
	old := s.policy
	s.policy = p
	// What has been seen of a pair of codecs still holds when only the shares or the limits change.
	sameTrial := p.Stable == old.Stable && p.Candidate == old.Candidate && p.AllowOffsets == old.AllowOffsets
	switch {
	case p.Candidate == "" || s.isBenched(p.Candidate):
		s.trial = nil
	case s.trial == nil || !sameTrial:
		s.trial = newTrial(s.member(p.Stable), s.member(p.Candidate), s.now())
	case !slices.Equal(p.percents(), old.percents()):
		s.trial.restartSteps(s.now())
	}
	if s.trial != nil {
		s.trial.nextTick.Store(0) // The window may have changed, so the next review ticks.
		s.types = s.trial.types
		for _, record := range s.types.records {
			record.grade(p)
		}
	} else if !sameTrial {
		s.types = nil
	}
	s.reroute()
}

func (s *Switch) isRolledBack(name string) bool {
	_, ok := s.rolledBack[name]
	return ok
}

// isBenched reports whether a codec must not write: it was rolled back, or the store has yet to say whether it was.
func (s *Switch) isBenched(name string) bool {
	return s.isRolledBack(name) || s.isWaiting() && name == s.policy.Candidate
}

func (s *Switch) clearRollback(name string) {
	delete(s.rolledBack, name)
	s.log((*slog.Logger).Info, "rollback cleared", "candidate", name)
}

// Clear ends every rollback that the switch knows of, and with a store it does so for every replica.
// If the policy's candidate was among them, its rollout starts from the beginning.
func (s *Switch) Clear() {
	s.mu.Lock()
	defer s.unlock()
	if s.fleet != nil {
		s.fleet.publishClearing()
	}
	for name := range s.rolledBack {
		s.clearRollback(name)
	}
	s.install(s.requested)
}
