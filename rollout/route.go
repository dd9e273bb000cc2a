package rollout

import (
	"cmp"
	"slices"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

// A route says where calls go under the policy and the state of its trial.
// It never changes once it is published, so calls read it without a lock.
type route struct {
	stable *member
	// trial is nil unless there is a candidate that has not been rolled back.
	trial *trial
	// canary is the share of keys that the candidate serves, and shadow the share of
	// calls that both codecs run. Both are zero if trial is nil.
	canary       [operations]share
	shadow       share
	seed         uint64 // It seeds the keys' hash, so that each candidate gets other keys first.
	allowOffsets bool
	// formats starts with the stable codec's format. One that the candidate writes is last.
	formats []format
}

// A format names the codecs that serve one content type outside the canary.
type format struct {
	name string
	// incumbent is the format's first codec. It would serve the format if there were no candidate,
	// and so its answer to odd input is the one that stands.
	incumbent *member
	// challenger is the one other codec that may read the format, or nil. One of the two is or was a candidate.
	challenger *member
	// hasSpare says that the incumbent is the candidate, and that the challenger has written no message.
	hasSpare bool
	// reader is the one of those two that is tried first, outside the canary.
	reader *member
	// benched is the codec that would be the incumbent if it were not benched, or nil.
	benched *member
	// screened is a reader that is known to accept input which the format refused before the rollout, or nil.
	// It is the candidate, or an incumbent that stands in for benched.
	screened *member
	// writer encodes the format, and is nil if all the format's codecs were rolled back.
	// fallbackWriter is tried if it fails, and is nil unless writer is the candidate.
	writer, fallbackWriter *member
}

// otherReader returns the codec to try when m has failed to decode, or nil.
func (f *format) otherReader(m *member) *member {
	if m == f.incumbent {
		return f.challenger
	}
	return f.incumbent
}

// format returns the format for a content type, or nil if no codec has it.
func (r *route) format(contentType string) *format {
	// The first pass takes the content type as it is spelled, which spares most calls from parsing it.
	for range 2 {
		for i := range r.formats {
			if r.formats[i].name == contentType {
				return &r.formats[i]
			}
		}
		contentType = mediatype.Format(contentType)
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
		if r.canary[encoding] > 0 {
			t.candidate.mayHaveWritten = true
		}
	}
	// Another replica's canary may be ahead of this one's.
	if s.fleet != nil && slices.Max(p.percents()) > 0 {
		s.member(p.Candidate).mayHaveWritten = true
	}

	// The first codec of each format serves it, so the stable codec goes first and those that are
	// benched go last. Naming a codec as the candidate does not change its place.
	members := putLast(s.members, func(m *member) bool { return m != r.stable })
	for _, m := range putLast(members, func(m *member) bool { return s.isBenched(m.name) }) {
		r.add(m, s.isBenched(m.name), p.Candidate)
	}
	r.formats = putLast(r.formats, func(f format) bool { return f.writtenBy(p.Candidate) })
	for i := range r.formats {
		r.formats[i].chooseScreened(members, t)
	}
	s.route.Store(r)
}

// chooseScreened sets benched and screened. members has the stable codec first, and t may be nil.
func (f *format) chooseScreened(members []*member, t *trial) {
	first := members[slices.IndexFunc(members, func(m *member) bool { return m.format == f.name })]
	if first != f.incumbent {
		f.benched = first
	}
	switch {
	case f.benched != nil && isMoreLenient(f.incumbent, f.benched):
		f.screened = f.incumbent
	case t != nil && t.candidate.format == f.name && isMoreLenient(t.candidate, f.incumbent):
		f.screened = t.candidate
	}
}

// isMoreLenient reports whether m is known to accept input that another codec of its format refuses.
func isMoreLenient(m, other *member) bool {
	return m.wrapsNumbers && !other.wrapsNumbers || other.isStrict && !m.isStrict
}

// add gives a codec its part, if any, in serving its format. Codecs are added in order of preference.
func (r *route) add(m *member, benched bool, candidate string) {
	f := r.format(m.format)
	writesInCanary := r.trial != nil && m == r.trial.candidate && r.canary[encoding] > 0
	switch {
	case f == nil && benched:
		// It writes no more, but what it wrote must stay readable.
		r.formats = append(r.formats, format{name: m.format, incumbent: m, reader: m})
	case f == nil:
		r.formats = append(r.formats, format{name: m.format, incumbent: m, reader: m, writer: m})
		if m.name == candidate {
			m.mayHaveWritten = true
		}
	case m.format == r.stable.format:
		// The stable codec serves this format, and the canary picks the candidate call by call.
	case f.writtenBy(candidate):
		// The candidate is the format's first codec, so the next one backs it up.
		// One whose messages may still arrive comes before a spare.
		if f.challenger == nil || f.hasSpare && m.mayHaveWritten {
			f.challenger, f.hasSpare = m, !m.mayHaveWritten
		}
		if !benched {
			f.fallbackWriter = cmp.Or(f.fallbackWriter, m)
		}
	case !m.mayHaveWritten:
		// An earlier codec serves the format, and no message needs this one.
	case writesInCanary:
		// Two codecs of one format can differ in dialect, so each must get to read what it may have written.
		f.reader, f.challenger = m, m
	case m.name == candidate || benched:
		// It is not writing now, but its messages may still arrive.
		f.challenger = cmp.Or(f.challenger, m)
	}
}

func (f *format) writtenBy(name string) bool { return f.writer != nil && f.writer.name == name }

// putLast returns a copy with the elements that match at its end, and otherwise in the same order.
func putLast[T any](all []T, match func(T) bool) []T {
	var front, back []T
	for _, element := range all {
		if match(element) {
			back = append(back, element)
		} else {
			front = append(front, element)
		}
	}
	return append(front, back...)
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
