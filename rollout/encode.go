package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// encode has the commonest call written out, which halves the switch's cost.
func (s *Switch) encode(dst []byte, key string, v any, fresh bool) (out []byte, contentType string, err error) {
	r := s.route.Load()
	m := r.stable
	if r.inCanary(encoding, key) {
		m = r.trial.candidate
	}
	lane := m.meters[encoding].lane()
	switch {
	case r.shadow != 0 || lane.due() || r.trial.wants(m, encoding):
		return s.encodeWith(r, &call{fresh: fresh, data: dst, v: v, stable: r.stable}, m, r.trial)
	case m != r.stable:
		out, err = m.encode(dst, v, fresh)
	case fresh:
		out, err = m.Marshal(v)
	default:
		out, err = m.Append(dst, v)
	}
	if err != nil {
		return s.encodeAgain(r, &call{fresh: fresh, data: dst, v: v, stable: r.stable}, m, err)
	}
	lane.count(len(out) - len(dst))
	return out, m.contentType, nil
}

// encodeWith takes the stable codec or the candidate, and t as serve does.
func (s *Switch) encodeWith(r *route, c *call, m *member, t *trial) ([]byte, string, error) {
	if err := s.serveOrShadow(r, c, m, t); err != nil {
		return s.encodeAgain(r, c, m, err)
	}
	return c.out, m.contentType, nil
}

// encodeAgain falls back to the stable codec, unless that is the one that failed.
func (s *Switch) encodeAgain(r *route, c *call, failed *member, err error) ([]byte, string, error) {
	if failed != r.stable {
		first := err
		err = s.serve(c, r.stable, nil)
		// A value that neither can encode is the caller's fault.
		if s.failed(r.trial, failed, encoding, first, err == nil && (panicked(first) || !spoilt(c.v))); err == nil {
			return c.out, r.stable.contentType, nil
		}
	}
	s.failed(nil, r.stable, encoding, err, false)
	return c.data, "", err
}

// AppendOneOf is Append for a reader that takes only some content types. Each tier lists
// those that it likes equally well, and the best tier comes first. The canary chooses
// between two formats only within a tier; otherwise the stable one wins a tie. If a
// codec other than the stable one fails, the next acceptable format is tried.
func (s *Switch) AppendOneOf(dst []byte, key string, v any, tiers ...[]string) (data []byte, contentType string, err error) {
	r := s.route.Load()
	c := call{data: dst, v: v, stable: r.stable}
	for _, tier := range tiers {
		offers := func(m *member) bool {
			return slices.ContainsFunc(tier, func(name string) bool { f := r.format(name); return f != nil && f.name == m.format })
		}
		switch contest := r.trial != nil && offers(r.trial.candidate); {
		case !offers(r.stable):
		case !contest:
			return s.encodeWith(r, &c, r.stable, nil)
		case r.inCanary(encoding, key):
			return s.encodeWith(r, &c, r.trial.candidate, r.trial)
		default:
			return s.encodeWith(r, &c, r.stable, r.trial)
		}
		for _, f := range r.formats {
			if f.writer == nil || !offers(f.writer) {
				continue
			}
			served, failure := s.encodeOther(r, &c, key, f)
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

// encodeOther writes a format that is not the stable codec's.
func (s *Switch) encodeOther(r *route, c *call, key string, f format) (served *member, err error) {
	writer := f.writer
	writers := []*member{writer}
	if f.standIn != nil {
		writers = append(writers, f.standIn)
	} else if t := r.trial; t != nil && t.candidate != writer && t.candidate.format == writer.format && r.inCanary(encoding, key) {
		writers = []*member{t.candidate, writer}
	}
	for _, served = range writers {
		if err = s.serve(c, served, nil); err == nil {
			break
		}
		s.failed(r.trial, served, encoding, err, (&call{fresh: true, v: c.v}).on(r.stable) == nil && (panicked(err) || !spoilt(c.v)))
	}
	return served, err
}
