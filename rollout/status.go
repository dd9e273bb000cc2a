package rollout

import (
	"maps"
	"slices"
	"time"
)

// A State is how far a rollout has come.
type State string

// The states.
const (
	Stable     State = "stable" // No candidate is running.
	Shadowing  State = "shadow" // The candidate is being compared, and has no canary.
	Canary     State = "canary"
	RolledBack State = "rolled_back"
	Waiting    State = "waiting" // The candidate is kept out until the store has said whether it was rolled back.
)

// A Status is a copy of what a switch knows.
type Status struct {
	State  State  `json:"state"`
	Policy Policy `json:"policy"` // Its defaults are filled in.
	// Encode and Decode are the canary now. Decode is zero unless the two codecs share a format.
	Encode Progress `json:"encode"`
	Decode Progress `json:"decode"`
	// Rollbacks are those that have not been cleared.
	Rollbacks       []Rollback    `json:"rollbacks,omitempty"`
	RefusedPolicies uint64        `json:"refused_policies"`
	Codecs          []CodecStatus `json:"codecs"`
	// Types are the Go types that the shadow has compared, in the order of their first call.
	Types []TypeStatus `json:"types,omitempty"`
	// Store is nil if the switch has none.
	Store *StoreStatus `json:"store,omitempty"`
}

// Progress is the canary of one operation.
type Progress struct {
	CanaryPercent    float64 `json:"canary_percent"`
	CleanComparisons int     `json:"clean_comparisons"`
}

// A CodecStatus counts from the switch's creation.
type CodecStatus struct {
	Name        string     `json:"name"`
	ContentType string     `json:"content_type"`
	Encode      Counters   `json:"encode"`
	Decode      Counters   `json:"decode"`
	Shadow      Shadow     `json:"shadow"`
	Mismatches  []Mismatch `json:"mismatches,omitempty"`
	Rollbacks   uint64     `json:"rollbacks"`
}

// Counters are about callers' calls, and not the shadow's.
type Counters struct {
	Calls uint64 `json:"calls"` // The calls that succeeded.
	Bytes uint64 `json:"bytes"`
	// BadInput is the failures that were the input's or the value's fault, for all that is known.
	BadInput uint64 `json:"bad_input"`
	Errors   uint64 `json:"errors"`
	Panics   uint64 `json:"panics"`
	Reported uint64 `json:"reported"` // The failures that readers told ReportFailure of.
	// Timed calls are a sample, and took Time in all. Within has how many took at most so long.
	Timed  uint64                   `json:"timed"`
	Time   time.Duration            `json:"time_ns"`
	Within map[time.Duration]uint64 `json:"-"`
}

// Shadow counts a candidate's comparisons by their outcome.
type Shadow struct {
	Clean      uint64 `json:"clean"`
	Mismatched uint64 `json:"mismatched"`
	Failed     uint64 `json:"failed"`
	// Skipped comparisons had malformed or odd input, or a type that the stable codec cannot read back.
	Skipped uint64 `json:"skipped"`
	// These are what the two codecs took over the same work.
	StableTime    time.Duration `json:"stable_time_ns"`
	CandidateTime time.Duration `json:"candidate_time_ns"`
}

// A Mismatch is one way in which a candidate changed values.
type Mismatch struct {
	Path  string `json:"path"` // A JSON Pointer, with * for an index or a map's key.
	What  string `json:"what"`
	Count uint64 `json:"count"` // The comparisons that had it.
}

// Status returns the present state and the counters.
func (s *Switch) Status() Status {
	s.mu.Lock()
	defer s.unlock()
	status := Status{State: s.state(), Policy: s.policy.withDefaults(), RefusedPolicies: s.refused}
	if t := s.trial; t != nil {
		status.Encode = Progress{t.percent(s.policy, encoding), t.clean[encoding]}
		status.Decode = Progress{t.percent(s.policy, decoding), t.clean[decoding]}
	}
	status.Types = s.types.status(s.policy)
	if s.fleet != nil {
		status.Store = new(s.fleet.status)
	}
	for _, name := range slices.Sorted(maps.Keys(s.rolledBack)) {
		status.Rollbacks = append(status.Rollbacks, s.rolledBack[name].clone())
	}
	for _, m := range s.members {
		status.Codecs = append(status.Codecs, CodecStatus{
			Name: m.name, ContentType: m.contentType, Encode: m.meters[encoding].read(), Decode: m.meters[decoding].read(),
			Shadow: m.record.Shadow, Mismatches: slices.Clone(m.record.mismatches), Rollbacks: m.record.rollbacks,
		})
	}
	return status
}

func (s *Switch) state() State {
	r := s.route.Load()
	switch {
	case s.isRolledBack(s.policy.Candidate):
		return RolledBack
	case s.isWaiting() && s.policy.Candidate != "":
		return Waiting
	case r.canary != [operations]share{}:
		return Canary
	case r.shadow > 0:
		return Shadowing
	}
	return Stable
}

func (m *meter) read() Counters {
	c := Counters{
		BadInput: m.failures[causeInput].Load(), Errors: m.failures[causeCodec].Load(),
		Panics: m.failures[causePanic].Load(), Reported: m.failures[causeReport].Load(),
		Time: time.Duration(m.total.Load()), Within: map[time.Duration]uint64{},
	}
	c.Calls, c.Bytes = m.served()
	for i := range m.buckets {
		c.Timed += m.buckets[i].Load()
		if i < timeBuckets { // The last bucket has no upper bound.
			c.Within[firstBound<<i] = c.Timed
		}
	}
	return c
}
