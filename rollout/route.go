package rollout

import (
	"cmp"

	"github.com/marshalyard/yard/internal/base/mediatype"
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

func (r *route) format(contentType string) *format {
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
		t.candidate.mayHaveWritten = t.candidate.mayHaveWritten || r.canary[encoding] > 0
	}

	// The first codec of each format serves it: the stable one, and else one that was not rolled back.
	// Naming a codec as the candidate does not change who serves its format outside the canary.
	held := func(m *member) bool {
		_, ok := s.held[m.name]
		return ok
	}
	for _, m := range putLast(putLast(s.members, func(m *member) bool { return m != r.stable }), held) {
		r.admit(m, held(m), p.Candidate)
	}
	r.formats = putLast(r.formats, func(f format) bool { return f.writtenBy(p.Candidate) })
	s.route.Store(r)
}

// admit gives a codec its part in its format.
func (r *route) admit(m *member, rolledBack bool, candidate string) {
	switch f := r.format(m.format); {
	case f == nil && rolledBack:
		r.formats = append(r.formats, format{name: m.format, reader: m})
	case f == nil:
		r.formats = append(r.formats, format{name: m.format, reader: m, writer: m})
		m.mayHaveWritten = m.mayHaveWritten || m.name == candidate
	case m.format == r.stable.format: // the canary decides between these, call by call
	case f.writtenBy(candidate):
		if f.spare = cmp.Or(f.spare, m); !rolledBack {
			f.standIn = cmp.Or(f.standIn, m)
		}
	case !m.mayHaveWritten:
	// Two codecs of one format can differ in dialect, so each reads what it may have written.
	case r.trial != nil && m == r.trial.candidate && r.canary[encoding] > 0:
		f.reader, f.spare = m, f.reader
	case m.name == candidate || rolledBack:
		f.spare = cmp.Or(f.spare, m)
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
