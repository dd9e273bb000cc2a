package rollout

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/display"
)

// An entry is what one of a store's records says about a subject: the policy, or one codec.
//
// The entries of a subject have a total order, and only the last one counts. So replicas that
// have seen the same entries agree, whatever the order in which they saw them.
type entry struct {
	Version int  `json:"version"`
	Kind    kind `json:"kind"`

	// A policy's entry has these fields.
	At     time.Time          `json:"at,omitzero"`
	Policy stdjson.RawMessage `json:"policy,omitempty"`

	// A codec's entry has these fields. Rollback is nil if the codec's last rollback was cleared.
	Codec    string    `json:"codec,omitempty"`
	Attempt  int       `json:"attempt,omitempty"` // The highest attempt that a rollback or a clearing has had.
	Clears   int       `json:"clears,omitempty"`  // How often a rollback was cleared within that attempt.
	Rollback *Rollback `json:"rollback,omitempty"`

	record string // The entry as the store holds it.
}

// recordVersion is the version of the records' format.
const recordVersion = 1

type kind string

const (
	policyKind kind = "policy"
	codecKind  kind = "codec"
	// A replica adds the entry of wholeKind after all that it knows. A store without it is new, or has lost its records.
	wholeKind kind = "whole"
)

// A subject is what an entry is about. codec is empty unless the kind is codecKind.
type subject struct {
	kind  kind
	codec string
}

func (e entry) subject() subject { return subject{e.Kind, e.Codec} }

// written returns the entry with its version and its record.
func (e entry) written() entry {
	e.Version = recordVersion
	// This fails only for a time past the year 9999. Readers then report the empty record.
	data, _ := json.Marshal(e)
	e.record = string(data)
	return e
}

// parseEntry reads a record.
func parseEntry(record string) (entry, error) {
	e := entry{record: record}
	err := json.Unmarshal([]byte(record), &e)
	isKnownKind := e.Kind == policyKind || e.Kind == codecKind || e.Kind == wholeKind
	switch {
	case e.Version > recordVersion:
		return e, fmt.Errorf("the record %q has version %d, and this release reads version %d: upgrade this replica",
			display.Excerpt(record), e.Version, recordVersion)
	case err != nil || e.Version != recordVersion || !isKnownKind:
		return e, fmt.Errorf("the record %q is damaged, or is not a switch's: remove it from the store", display.Excerpt(record))
	}
	return e, nil
}

// replaces reports whether e comes after another entry of its subject, which may be the zero entry.
func (e entry) replaces(other entry) bool {
	order := cmp.Or(
		e.At.Compare(other.At),
		cmp.Compare(e.Attempt, other.Attempt),
		cmp.Compare(e.Clears, other.Clears),
		cmp.Compare(e.rollbacks(), other.rollbacks()),
		strings.Compare(e.record, other.record),
	)
	return order > 0
}

func (e entry) rollbacks() int {
	if e.Rollback == nil {
		return 0
	}
	return 1
}

// afterRollback returns the entry that follows a codec's entry when the codec is rolled back.
func (e entry) afterRollback(rollback Rollback) entry {
	next := entry{Kind: codecKind, Codec: rollback.Candidate, Attempt: e.Attempt, Clears: e.Clears, Rollback: &rollback}
	if rollback.Attempt > e.Attempt {
		next.Attempt, next.Clears = rollback.Attempt, 0
	}
	return next.written()
}

// afterClearing returns the entry that follows a codec's entry when its rollback is cleared under a policy with the given attempt.
func (e entry) afterClearing(attempt int) entry {
	next := entry{Kind: codecKind, Codec: e.Codec, Attempt: e.Attempt, Clears: e.Clears + 1}
	if attempt > e.Attempt {
		next.Attempt, next.Clears = attempt, 0
	}
	return next.written()
}
