package rollout

import (
	"log/slog"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/guard"
)

// serveOrShadow is serve, with the shadow on its share of the stable codec's calls.
func (s *Switch) serveOrShadow(r *route, c *call, m *member, t *trial) error {
	if m == r.stable && r.shadow.drawn() {
		return s.shadowed(r, c)
	}
	return s.serve(c, m, t)
}

// shadowed serves a call from the stable codec, and then tries the candidate on it. All of
// that is done before it returns, so the caller's value is never touched afterwards.
func (s *Switch) shadowed(r *route, c *call) error {
	took, _, err := s.timed(c, r.stable)
	if err != nil {
		return err
	}
	r.stable.meters[c.op].observe(took, c.size())

	t := r.trial
	x := comparison{s: s, trial: t, allowOffsets: r.allowOffsets, op: c.op}
	x.took[0][c.op], x.ran[0][c.op] = took, true
	if !t.sameFormat {
		x.op = encoding // a round trip clears the candidate for writing
	}
	x.run(*c)
	// A lenient stable codec takes input that the candidate need not.
	if (x.failed || len(x.mismatches) > 0) && (spoilt(c.v) || c.op == decoding && !guard.WellFormed(r.stable.format, c.data)) {
		x = comparison{skipped: true}
	}

	s.mu.Lock()
	defer s.unlock()
	s.note(t.candidate, &x)
	s.review(t, s.now(), func() { t.count(s.policy, &x) })
	return nil
}

func (t *trial) count(p Policy, x *comparison) {
	if x.skipped {
		return
	}
	c := &t.counts[x.op]
	if c.calls++; x.failed {
		if c.errors++; t.clean[x.op] < *p.CleanComparisons {
			t.clean[x.op] = 0
		}
		return
	}
	if c.comparisons++; len(x.mismatches) == 0 {
		t.clean[x.op]++
	} else if c.mismatches++; p.MaxMismatchPercent == 0 {
		t.clean[x.op] = 0
	}
	for op := range operations {
		if x.ran[0][op] && x.ran[1][op] {
			t.addPair(op, x.took[0][op], x.took[1][op])
		}
	}
}

// A record is what the shadow has seen of a codec, in all its trials.
type record struct {
	Shadow
	mismatches []Mismatch
	rollbacks  uint64
}

// Past mostPaths, a codec's mismatches are counted by kind under otherPaths. That bounds the metrics' labels.
const (
	mostPaths  = 32
	otherPaths = "(other)"
)

func (s *Switch) note(candidate *member, x *comparison) {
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
		var stable, other time.Duration
		for op := range operations {
			if x.ran[0][op] && x.ran[1][op] {
				stable, other = stable+x.took[0][op], other+x.took[1][op]
			}
		}
		r.StableTime, r.CandidateTime = r.StableTime+stable, r.CandidateTime+other
	}
	for _, m := range x.mismatches {
		same := func(seen Mismatch) bool { return seen.Path == m.Path && seen.What == m.What }
		if len(r.mismatches) >= mostPaths && !slices.ContainsFunc(r.mismatches, same) {
			m.Path = otherPaths
		}
		i := slices.IndexFunc(r.mismatches, same)
		if i < 0 {
			i, r.mismatches = len(r.mismatches), append(r.mismatches, m)
			s.log((*slog.Logger).Warn, "shadow mismatch", "candidate", candidate.name, "path", m.Path, "what", m.What)
		}
		r.mismatches[i].Count++
	}
}
