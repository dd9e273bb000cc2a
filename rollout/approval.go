package rollout

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/protomsg"
)

// A TypeState says whether the candidate may serve one operation on a Go type.
type TypeState string

// The states of a type. In every state but Approved, the canary leaves the type to the stable codec.
const (
	Pending  TypeState = "pending" // It has had too few clean comparisons.
	Approved TypeState = "approved"
	Lossy    TypeState = "lossy" // The candidate has changed its values.
	// Disputed says that two codecs disagree on the type, and that the candidate is not to blame. For example,
	// they gave different answers to a client's message with a repeated key. It does not count toward a rollback.
	Disputed TypeState = "disputed"
)

// A TypeStatus is what the shadow has seen of one Go type in the latest rollout.
type TypeStatus struct {
	// Name has no pointers in front. If two types have one name, the second gets "#2" after it.
	// A dynamic Protobuf message has its full name, as in "shop.Order (dynamic)".
	Name   string       `json:"name"`
	Encode TypeProgress `json:"encode,omitzero"`
	Decode TypeProgress `json:"decode,omitzero"`
}

// TypeProgress is a type's approval for one operation. It is zero if the candidate was never up for that operation on the type.
type TypeProgress struct {
	State TypeState `json:"state"`
	// CleanComparisons counts those since the last mismatch.
	CleanComparisons int `json:"clean_comparisons"`
	Mismatches       int `json:"mismatches"`
}

// A typeTable holds a trial's approvals. It is used only while the shadow is on.
type typeTable struct {
	byType sync.Map // It maps a reflect.Type or a dynamicType to its *typeRecord.

	// The switch's mu guards the fields below.
	records []*typeRecord // They are in the order of their first call.
	names   map[string]int
}

// A dynamicType is the full name of a dynamic message. All those have one Go type, but each is approved by itself.
type dynamicType string

func (t dynamicType) String() string { return string(t) + " (dynamic)" }

// A typeRecord holds the approvals of one Go type.
type typeRecord struct {
	name      string
	isOdd     bool // Whether it is one of oddTypes.
	approvals [operations]approval
}

// An approval decides who serves one operation on one type.
type approval struct {
	// Calls read these without a lock. A type that is eager has each of its calls compared.
	approved, eager atomic.Bool

	// The switch's mu guards the fields below.
	tries       int // The comparisons that were begun, whatever came of them.
	comparisons int // Those that were clean or found a mismatch.
	streak      int // The clean ones since the last mismatch.
	mismatches  int
	disputed    bool
}

// A type stops being eager after this many times the comparisons that it needs. Otherwise
// one that can never be approved, or a client with odd input, would slow every call for good.
const triesForEachNeeded = 10

// state returns the approval's state under a policy.
func (a *approval) state(p Policy) TypeState {
	tooManyMismatches := 100*float64(a.mismatches) > p.MaxMismatchPercent*float64(a.comparisons)
	switch {
	case a.mismatches > 0 && (tooManyMismatches || a.streak == 0):
		return Lossy
	case a.disputed:
		return Disputed
	case a.streak < *p.CleanComparisons:
		return Pending
	}
	return Approved
}

// grade sets what calls read. Even if the policy asks for no comparisons, a type's first call is compared.
func (a *approval) grade(p Policy) {
	needed := max(*p.CleanComparisons, 1)
	hasFault := a.mismatches > 0 || a.disputed
	// A call reads eager first. So one that finds its comparison no longer needed also finds the verdict.
	a.approved.Store(a.state(p) == Approved)
	a.eager.Store(!hasFault && a.streak < needed && a.tries/triesForEachNeeded < needed)
}

// add counts a comparison.
func (a *approval) add(p Policy, found outcome) {
	a.tries++
	switch found {
	case clean:
		a.comparisons++
		a.streak++
	case mismatched:
		a.comparisons++
		a.mismatches++
		a.streak = 0
	case failed:
		// As for the trial as a whole, an error restarts the wait but does not undo an approval.
		if a.streak < *p.CleanComparisons {
			a.streak = 0
		}
	case disputed:
		a.disputed = true
	case skipped, excused:
	}
	a.grade(p)
}

// A typeSet is the types of one call.
type typeSet []*typeRecord

// approved reports whether the candidate may serve an operation on all the types.
func (set typeSet) approved(op operation) bool {
	return !slices.ContainsFunc(set, func(r *typeRecord) bool { return !r.approvals[op].approved.Load() })
}

// eager reports whether any of the types needs the call to be compared.
func (set typeSet) eager(op operation) bool {
	return slices.ContainsFunc(set, func(r *typeRecord) bool { return r.approvals[op].eager.Load() })
}

// typesOf appends to set the types that a call depends on. For an encode those include the
// types in its interfaces, since an envelope says nothing of what it carries.
func (s *Switch) typesOf(set typeSet, t *trial, c *call) typeSet {
	if c.v == nil {
		return set
	}
	if protomsg.IsDynamic(c.v) {
		return append(set, s.typeRecord(t, dynamicType(protomsg.Registered.Name(c.v))))
	}
	top := withoutPointers(reflect.TypeOf(c.v))
	set = append(set, s.typeRecord(t, top))
	if c.op == decoding || !holdsInterfaces(top) {
		return set
	}
	for _, held := range heldTypes(c.v) {
		if held != top {
			set = append(set, s.typeRecord(t, held))
		}
	}
	return set
}

// typeRecord returns the record of a reflect.Type or a dynamicType. Only a type's first calls take the lock.
func (s *Switch) typeRecord(t *trial, key fmt.Stringer) *typeRecord {
	table := t.types
	if record, ok := table.byType.Load(key); ok {
		return record.(*typeRecord)
	}
	s.mu.Lock()
	defer s.unlock()
	if record, ok := table.byType.Load(key); ok {
		return record.(*typeRecord)
	}
	goType, _ := key.(reflect.Type)
	record := &typeRecord{name: display.Excerpt(key.String()), isOdd: isOddType(goType)}
	table.names[record.name]++
	if namesakes := table.names[record.name]; namesakes > 1 {
		record.name += fmt.Sprint("#", namesakes)
	}
	record.grade(s.policy)
	table.records = append(table.records, record)
	table.byType.Store(key, record)
	return record
}

func (r *typeRecord) grade(p Policy) {
	for op := range operations {
		r.approvals[op].grade(p)
	}
}

// status lists the types that have been compared. table may be nil.
func (table *typeTable) status(p Policy) []TypeStatus {
	if table == nil {
		return nil
	}
	var all []TypeStatus
	for _, r := range table.records {
		status := TypeStatus{Name: r.name, Encode: r.approvals[encoding].progress(p), Decode: r.approvals[decoding].progress(p)}
		if status.Encode.State != "" || status.Decode.State != "" {
			all = append(all, status)
		}
	}
	return all
}

func (a *approval) progress(p Policy) TypeProgress {
	if a.tries == 0 {
		return TypeProgress{}
	}
	return TypeProgress{State: a.state(p), CleanComparisons: a.streak, Mismatches: a.mismatches}
}

// lossyNames returns the first few types that the candidate has changed.
func (table *typeTable) lossyNames() []string {
	var names []string
	for _, r := range table.records {
		isLossy := r.approvals[encoding].mismatches+r.approvals[decoding].mismatches > 0
		if isLossy && len(names) < maxPaths {
			names = append(names, r.name)
		}
	}
	return names
}
