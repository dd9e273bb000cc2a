package rollout

import (
	"bytes"
	"log/slog"
	"reflect"
	"time"

	"github.com/marshalyard/yard/codec/json"
)

// A fleet is what a switch with a store knows of all the replicas. This file keeps the switch's
// state and the fleet's entries in step, and sync.go exchanges those entries with the store.
type fleet struct {
	store Store
	// wake asks for a sync at once. stop is closed by Close, and stopped when the last sync is over.
	wake, stop, stopped chan struct{}

	// The switch's mu guards the fields below.
	entries map[subject]entry // The last entry that is known for each subject.
	// informed is whether the store has been read whole at least once. Until then the candidate may have been rolled back.
	informed bool
	closed   bool
	status   StoreStatus
}

func newFleet(store Store) *fleet {
	return &fleet{
		store:   store,
		wake:    make(chan struct{}, 1),
		stop:    make(chan struct{}),
		stopped: make(chan struct{}),
		entries: map[subject]entry{},
	}
}

// A StoreStatus says how a switch's exchange with its store is going.
type StoreStatus struct {
	// Up is whether the last sync succeeded. If it failed, Error says why.
	Up    bool   `json:"up"`
	Error string `json:"error,omitempty"`
	// LastSync is the time of the last sync that succeeded.
	LastSync time.Time `json:"last_sync,omitzero"`
}

// isWaiting reports whether the switch has a store that it has not heard from. mu must be held.
func (s *Switch) isWaiting() bool { return s.fleet != nil && !s.fleet.informed }

// learn keeps an entry if it is the last of its subject, and reports whether it was.
func (f *fleet) learn(e entry) bool {
	if !e.replaces(f.entries[e.subject()]) {
		return false
	}
	f.entries[e.subject()] = e
	return true
}

// publish is learn for an entry that this replica has made.
func (f *fleet) publish(e entry) {
	f.learn(e)
	select {
	case f.wake <- struct{}{}:
	default: // A sync is due already.
	}
}

// publishRollback tells the other replicas of a rollback.
func (f *fleet) publishRollback(rollback Rollback) {
	f.publish(f.entries[subject{codecKind, rollback.Candidate}].afterRollback(rollback))
}

// publishClearing tells the other replicas that every rollback is over.
func (f *fleet) publishClearing() {
	for _, e := range f.entries {
		if e.Rollback != nil {
			f.publish(e.afterClearing(e.Attempt))
		}
	}
}

// policy returns the entry of the fleet's policy, which is zero if no replica has applied one.
func (f *fleet) policy() entry { return f.entries[subject{kind: policyKind}] }

func (f *fleet) hasPolicy(p Policy) bool { return bytes.Equal(p.encoded(), f.policy().Policy) }

// encoded returns a checked policy as JSON.
func (p Policy) encoded() []byte {
	data, _ := json.Marshal(p) // The check leaves nothing that JSON refuses.
	return data
}

// publishPolicy tells the other replicas of a policy that was set at a time.
func (f *fleet) publishPolicy(p Policy, at time.Time) {
	// The replica that set the last policy may have a clock that is ahead.
	if last := f.policy().At; !at.After(last) {
		at = last.Add(time.Nanosecond)
	}
	// Until the store has been read, a newer policy may lie there, and so the time matters even for the same policy.
	if !f.hasPolicy(p) || !f.informed {
		f.publish(entry{Kind: policyKind, At: at.UTC(), Policy: p.encoded()}.written())
	}
	f.clearEarlierAttempts(p)
}

// clearEarlierAttempts ends, for every replica, the rollbacks that the fleet's policy lifts.
// The policy given to New does not do that, since older replicas may still run the faulty code.
func (f *fleet) clearEarlierAttempts(p Policy) {
	for _, e := range f.entries {
		if e.Rollback != nil && p.lifts(*e.Rollback) {
			f.publish(e.afterClearing(p.Attempt))
		}
	}
}

// adopt brings the switch into line with entries from the store. mu must be held.
func (s *Switch) adopt(entries []entry) {
	changed, policyChanged := false, false
	for _, e := range entries {
		if s.fleet.learn(e) {
			changed = true
			policyChanged = policyChanged || e.Kind == policyKind
		}
	}
	if policyChanged {
		s.adoptPolicy(s.fleet.policy())
	}
	if !changed {
		return
	}
	if s.fleet.hasPolicy(s.requested) {
		s.fleet.clearEarlierAttempts(s.requested)
	}
	s.install(s.requested)
}

// adoptPolicy installs another replica's policy. That replica may have codecs that this one lacks.
func (s *Switch) adoptPolicy(e entry) {
	p, err := ParsePolicy(e.Policy)
	p = p.withDefaults()
	if err == nil {
		err = p.check(s.names())
	}
	if err != nil {
		s.refuse(err)
		return
	}
	if !reflect.DeepEqual(p, s.requested) {
		s.change(p)
	}
}

// rollbackInForce returns the fleet's rollback of a codec, or nil if there is none or the policy lifts it.
func (f *fleet) rollbackInForce(name string, p Policy) *Rollback {
	rollback := f.entries[subject{codecKind, name}].Rollback
	if rollback == nil || p.lifts(*rollback) {
		return nil
	}
	return rollback
}

// withoutRolledBackStable returns p, unless its stable codec was rolled back. Then it returns a policy that
// keeps the stable codec of that rollback. Apply refuses such a p, but only on a replica that knows of the rollback.
func (s *Switch) withoutRolledBackStable(p Policy) Policy {
	rollback := s.fleet.rollbackInForce(p.Stable, p)
	if rollback == nil {
		return p
	}
	former := Policy{Stable: rollback.Stable, Candidate: p.Stable, Attempt: p.Attempt}.withDefaults()
	if former.check(s.names()) != nil || s.fleet.rollbackInForce(former.Stable, former) != nil {
		return p
	}
	if !reflect.DeepEqual(former, s.policy) {
		s.log((*slog.Logger).Error, "the policy's stable codec was rolled back, so the former one serves; change the policy, or raise its attempt",
			"stable", p.Stable, "former", former.Stable, "reason", rollback.Reason)
	}
	return former
}

// adoptRollbacks puts in force the fleet's rollbacks that a policy does not lift, and no others. mu must be held.
func (s *Switch) adoptRollbacks(p Policy) {
	for _, m := range s.members {
		rollback := s.fleet.rollbackInForce(m.name, p)
		inForce := rollback != nil
		// withoutRolledBackStable has found no codec to take the stable one's place, so it must serve.
		if inForce && m.name == p.Stable {
			inForce = false
			s.log((*slog.Logger).Error, "the stable codec was once rolled back; change the policy, or raise its attempt",
				"stable", m.name, "reason", rollback.Reason)
		}
		if !inForce {
			if s.isRolledBack(m.name) {
				s.clearRollback(m.name)
			}
			continue
		}
		if !s.isRolledBack(m.name) {
			m.mayHaveWritten = true
			s.log((*slog.Logger).Warn, "rollback learned from the store", "candidate", m.name,
				"guardrail", string(rollback.Guardrail), "reason", rollback.Reason)
		}
		s.rolledBack[m.name] = *rollback
	}
}
