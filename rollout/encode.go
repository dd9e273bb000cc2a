package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
)

// ErrContentType is the class of error for a format that the switch cannot read, or cannot write.
var ErrContentType = errors.New("rollout: no codec for the content type")

// Marshal encodes v in new memory. All calls with one key go to the same side of the
// canary; with "", each call is drawn at random. If the candidate fails, the stable codec
// serves the call. The content type must travel with the bytes.
func (s *Switch) Marshal(key string, v any) (data []byte, contentType string, err error) {
	return s.encode(nil, key, v, true)
}

// Append is Marshal onto dst, whose spare capacity it may use as scratch. On an error it returns dst as it was.
func (s *Switch) Append(dst []byte, key string, v any) (data []byte, contentType string, err error) {
	return s.encode(dst, key, v, false)
}

// encode is Marshal or Append. It chooses the stable codec or the candidate by the key, runs
// it, and leaves a failure to encodeFallback.
//
// A call that is neither timed nor shadowed takes the fast path. The fast path repeats the body
// of serve inline, so that it builds no call struct. That halves the switch's cost.
func (s *Switch) encode(dst []byte, key string, v any, useMarshal bool) (out []byte, contentType string, err error) {
	r := s.route.Load()
	m := r.stable
	if r.inCanary(encoding, key) {
		m = r.trial.candidate
	}
	laneNumber := mem.Lane()
	lane := m.meters[encoding].lane(laneNumber)
	slowPath := r.shadow != 0 || lane.sampleDue() || r.trial.needsTiming(m, encoding)
	switch {
	case slowPath:
		return s.encodeWith(r, &call{lane: laneNumber, useMarshal: useMarshal, data: dst, v: v, stable: r.stable}, m, r.trial)
	case m != r.stable:
		out, err = m.encodeRecovering(dst, v, useMarshal)
	case useMarshal:
		out, err = m.Marshal(v)
	default:
		out, err = m.Append(dst, v)
	}
	if err != nil {
		return s.encodeFallback(r, &call{lane: laneNumber, useMarshal: useMarshal, data: dst, v: v, stable: r.stable}, m, err)
	}
	lane.count(len(out) - len(dst))
	return out, m.contentType, nil
}

// encodeWith is the slow path of an encode, on which it may be timed or compared. m is the stable
// codec or the candidate, as the key has chosen. t is the trial that the time counts toward, or nil; see serve.
func (s *Switch) encodeWith(r *route, c *call, m *member, t *trial) ([]byte, string, error) {
	var types typeSet
	compare := false
	if r.shadow != 0 {
		types = s.typesOf(make(typeSet, 0, 4), r.trial, c)
		compare = types.eager(encoding) || r.shadow.drawn()
		if !types.approved(encoding) {
			m = r.stable
		}
	}

	var err error
	switch {
	case !compare:
		err = s.serve(c, m, t)
	case m == r.stable:
		err = s.serveWithShadow(r, c, types)
	default:
		m, err = s.serveChecked(r, c, types, r.stable)
	}
	if err != nil {
		return s.encodeFallback(r, c, m, err)
	}
	return c.out, m.contentType, nil
}

// encodeFallback finishes a call on which a codec has failed. If that was the candidate, the stable
// codec serves the call. If the stable codec fails, its error is returned, and the value is to blame.
func (s *Switch) encodeFallback(r *route, c *call, failed *member, failure error) ([]byte, string, error) {
	stableErr := failure
	if failed != r.stable {
		stableErr = s.serve(c, r.stable, nil)
		codecAtFault := stableErr == nil && encoderAtFault(failed, failure, c.v)
		s.countFailure(r.trial, failed, encoding, failure, codecAtFault)
		if stableErr == nil {
			return c.out, r.stable.contentType, nil
		}
	}
	s.countFailure(nil, r.stable, encoding, stableErr, false)
	return c.data, "", stableErr
}

// AppendOneOf is Append for a reader that takes only some content types. Each tier lists
// those that it likes equally well, and the best tier comes first. The canary chooses
// between two formats only within a tier; otherwise the stable one wins a tie. If a
// codec other than the stable one fails, the next acceptable format is tried.
func (s *Switch) AppendOneOf(dst []byte, key string, v any, tiers ...[]string) (data []byte, contentType string, err error) {
	r := s.route.Load()
	c := call{lane: mem.Lane(), data: dst, v: v, stable: r.stable}
	for _, tier := range tiers {
		// The stable codec's format wins its tier, unless the candidate's is there too. Then the key decides.
		if r.accepts(tier, r.stable) {
			eitherSide := r.trial != nil && r.accepts(tier, r.trial.candidate)
			switch {
			case !eitherSide:
				return s.encodeWith(r, &c, r.stable, nil)
			case r.inCanary(encoding, key):
				return s.encodeWith(r, &c, r.trial.candidate, r.trial)
			default:
				return s.encodeWith(r, &c, r.stable, r.trial)
			}
		}
		for i := range r.formats {
			f := &r.formats[i]
			if f.writer == nil || !r.accepts(tier, f.writer) {
				continue
			}
			served, failure := s.encodeInFormat(r, &c, key, f)
			if failure == nil {
				return c.out, served.contentType, nil
			}
			err = cmp.Or(err, failure)
		}
	}
	if err == nil {
		err = fmt.Errorf("%w: it writes %s", ErrContentType, strings.Join(s.Writable(), ", "))
	}
	return dst, "", err
}

// accepts reports whether one of the content types names m's format.
func (r *route) accepts(contentTypes []string, m *member) bool {
	return slices.ContainsFunc(contentTypes, func(contentType string) bool {
		f := r.format(contentType)
		return f != nil && f.name == m.format
	})
}

// encodeInFormat serves a call in a format that is not the stable codec's, so it can fall back
// only to another codec of that format. It returns the last codec that it tried, with its result.
func (s *Switch) encodeInFormat(r *route, c *call, key string, f *format) (*member, error) {
	t := r.trial
	m, backup := f.writer, f.fallbackWriter
	candidateHasFormat := t != nil && t.candidate.format == f.name
	if candidateHasFormat && m != t.candidate && r.inCanary(encoding, key) {
		m, backup = t.candidate, f.writer
	}

	var err error
	if candidateHasFormat && r.shadow != 0 {
		m, err = s.serveInCandidatesFormat(r, c, f, m, backup)
	} else {
		err = s.serve(c, m, nil)
	}
	for err != nil && !errors.Is(err, errLossy) {
		// The recipient cannot take the stable codec's format. That codec runs here only to show who is to blame.
		_, stableErr := r.stable.write(c.v)
		codecAtFault := stableErr == nil && encoderAtFault(m, err, c.v)
		s.countFailure(t, m, encoding, err, codecAtFault)
		if backup == nil || m == backup {
			break
		}
		m = backup
		err = s.serve(c, m, nil)
	}
	return m, err
}

// errLossy is the error of a call that only the candidate could serve, and that it would change.
var errLossy = fmt.Errorf("%w: the candidate would change this value", ErrContentType)

// serveInCandidatesFormat is serve for encodeInFormat while the shadow is on. m is the codec that the
// format and the key have chosen. If that is the candidate, backup stands in for it, and may be nil.
func (s *Switch) serveInCandidatesFormat(r *route, c *call, f *format, m, backup *member) (*member, error) {
	candidate := r.trial.candidate
	types := s.typesOf(nil, r.trial, c)
	compare := types.eager(encoding) || r.shadow.drawn()
	approved := types.approved(encoding)
	if f.incumbent == candidate {
		// It has served this format all along. So it goes on, and each call is checked until the type is approved.
		compare = compare || !approved
	} else if !approved {
		m = f.incumbent
	}

	if m == candidate && compare {
		return s.serveChecked(r, c, types, backup)
	}
	err := s.serve(c, m, nil)
	if err == nil && compare {
		x := s.newComparison(r, encoding)
		x.run(*c, m)
		s.countComparison(x, types)
	}
	return m, err
}
