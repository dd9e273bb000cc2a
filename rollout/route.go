package rollout

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/marshalyard/yard/internal/media"
)

// A route says where calls go under the policy and the state of its trial.
type route struct {
	stable *member
	// trial is nil unless there is a candidate that has not been rolled back.
	trial        *trial
	canary       [operations]share
	shadow       share
	seed         uint64 // of the keys' hash
	allowOffsets bool
	// formats has the stable codec's first, and one that the candidate writes last.
	formats []format
}

// A format is the codecs for one content type.
type format struct {
	name string
	// reader decodes it. spare is a codec to fall back to, or nil; one of the two is or was a candidate.
	reader, spare *member
	// writer encodes it, outside the canary. It is nil if every such codec was rolled back.
	// If it is the candidate, standIn is another codec to fall back to, or nil.
	writer, standIn *member
}

// A share is a fraction of 2^32.
type share uint64

func shareOf(percent float64) share { return share(percent / 100 * (1 << 32)) }

func (s share) drawn() bool { return s != 0 && share(rand.Uint32()) < s }

// inCanary puts a key in the same place on every machine, and keeps it in the canary as that grows.
func (r *route) inCanary(op operation, key string) bool {
	return r.canary[op] != 0 && share(hash(r.seed, key)>>32) < r.canary[op]
}

// hash must never change, or keys would move during a deployment. It is random for no key.
func hash(seed uint64, key string) uint64 {
	const odd1, odd2 = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93
	fold := func(x, y uint64) uint64 {
		high, low := bits.Mul64(x, y)
		return high ^ low
	}
	h := seed + uint64(len(key))*odd2
	var last uint64
	if len(key) >= 8 {
		last = binary.LittleEndian.Uint64([]byte(key[len(key)-8:]))
		for ; len(key) > 8; key = key[8:] {
			h = fold(h^binary.LittleEndian.Uint64([]byte(key[:8])), odd1)
		}
	} else if key == "" {
		return rand.Uint64()
	} else {
		for i := range len(key) {
			last = last<<8 | uint64(key[i])
		}
	}
	return fold(fold(h^last, odd1), odd2)
}

func (r *route) format(contentType string) *format {
	for range 2 {
		for i := range r.formats {
			if r.formats[i].name == contentType {
				return &r.formats[i]
			}
		}
		contentType = media.Format(contentType)
	}
	return nil
}

// reroute publishes the route for the present state. mu must be held.
func (s *Switch) reroute() {
	p, t := s.policy, s.trial
	r := &route{stable: s.member(p.Stable), trial: t, seed: hash(0, p.Candidate), allowOffsets: p.AllowOffsets}
	if t != nil {
		r.shadow = shareOf(p.ShadowPercent)
		for op := range operations {
			r.canary[op] = shareOf(t.percent(p, op))
		}
		t.candidate.mayHaveWritten = t.candidate.mayHaveWritten || r.canary[encoding] > 0
	}

	// Naming a codec as the candidate does not change who serves its format outside the canary.
	rank := func(m *member) int {
		if _, held := s.held[m.name]; held {
			return 1
		}
		return map[bool]int{true: -1}[m == r.stable]
	}
	for _, m := range slices.SortedStableFunc(slices.Values(s.members), func(x, y *member) int { return rank(x) - rank(y) }) {
		switch f := r.format(m.format); {
		case f == nil && rank(m) > 0:
			r.formats = append(r.formats, format{name: m.format, reader: m})
		case f == nil:
			r.formats = append(r.formats, format{name: m.format, reader: m, writer: m})
			m.mayHaveWritten = m.mayHaveWritten || m.name == p.Candidate
		case m.format == r.stable.format:
		case f.writer != nil && f.writer.name == p.Candidate:
			f.spare = cmp.Or(f.spare, m)
			f.standIn = cmp.Or(f.standIn, map[bool]*member{true: m}[rank(m) == 0])
		case m.mayHaveWritten && (m.name == p.Candidate || rank(m) > 0):
			// Two codecs of one format can differ in dialect, so a candidate reads what it may have written.
			if t != nil && m == t.candidate && r.canary[encoding] > 0 {
				f.reader, f.spare = m, f.reader
			} else {
				f.spare = cmp.Or(f.spare, m)
			}
		}
	}
	candidates := func(f format) int { return map[bool]int{true: 1}[f.writer != nil && f.writer.name == p.Candidate] }
	slices.SortStableFunc(r.formats, func(x, y format) int { return candidates(x) - candidates(y) })
	s.route.Store(r)
}

// Readable lists the content types that the switch decodes, the stable codec's first.
func (s *Switch) Readable() []string {
	var names []string
	for _, f := range s.route.Load().formats {
		names = append(names, f.reader.contentType)
	}
	return names
}

// Writable is Readable, less the formats whose every codec was rolled back. One that
// the candidate writes is last.
func (s *Switch) Writable() []string {
	var names []string
	for _, f := range s.route.Load().formats {
		if f.writer != nil {
			names = append(names, f.writer.contentType)
		}
	}
	return names
}
