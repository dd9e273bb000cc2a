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
	c := call{fresh: true, v: v}
	return c.result(s.encode(s.route.Load(), &c, key))
}

// Append is Marshal onto dst, whose spare capacity it may use as scratch. On an error it returns dst as it was.
func (s *Switch) Append(dst []byte, key string, v any) (data []byte, contentType string, err error) {
	c := call{data: dst, v: v}
	return c.result(s.encode(s.route.Load(), &c, key))
}

func (c *call) result(served *member, err error) ([]byte, string, error) {
	if err != nil {
		return c.data, "", err
	}
	return c.out, served.contentType, nil
}

func (s *Switch) encode(r *route, c *call, key string) (*member, error) {
	if !r.inCanary(encoding, key) {
		return r.stable, s.encodeStable(r, c, r.trial)
	}
	candidate := r.trial.candidate
	err := s.serve(c, candidate, r.trial)
	if err == nil {
		return candidate, nil
	}
	// A value that neither can encode is the caller's fault.
	second := s.serve(c, r.stable, nil)
	if s.failed(r.trial, candidate, encoding, err, second == nil); second != nil {
		s.failed(nil, r.stable, encoding, second, false)
	}
	return r.stable, second
}

func (s *Switch) encodeStable(r *route, c *call, t *trial) (err error) {
	if r.shadow.drawn() {
		err = s.shadowed(r, c)
	} else {
		err = s.serve(c, r.stable, t)
	}
	if err != nil {
		s.failed(nil, r.stable, encoding, err, false)
	}
	return err
}

// AppendOneOf is Append for a reader that takes only some content types. Each tier lists
// those that it likes equally well, and the best tier comes first. The canary chooses
// between two formats only within a tier; otherwise the stable one wins a tie. If a
// codec other than the stable one fails, the next acceptable format is tried.
func (s *Switch) AppendOneOf(dst []byte, key string, v any, tiers ...[]string) (data []byte, contentType string, err error) {
	r, c := s.route.Load(), call{data: dst, v: v}
	for _, tier := range tiers {
		offers := func(m *member) bool {
			return slices.ContainsFunc(tier, func(name string) bool { f := r.format(name); return f != nil && f.name == m.format })
		}
		switch {
		case offers(r.stable) && r.trial != nil && offers(r.trial.candidate):
			return c.result(s.encode(r, &c, key))
		case offers(r.stable):
			return c.result(r.stable, s.encodeStable(r, &c, nil))
		}
		for _, f := range r.formats {
			if f.writer == nil || !offers(f.writer) {
				continue
			}
			served, failure := s.encodeOther(r, &c, key, f.writer)
			if failure == nil {
				return c.result(served, nil)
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
func (s *Switch) encodeOther(r *route, c *call, key string, writer *member) (served *member, err error) {
	writers := []*member{writer}
	if t := r.trial; t != nil && t.candidate != writer && t.candidate.format == writer.format && r.inCanary(encoding, key) {
		writers = []*member{t.candidate, writer}
	}
	for _, served = range writers {
		if err = s.serve(c, served, nil); err == nil {
			break
		}
		s.failed(r.trial, served, encoding, err, (&call{fresh: true, v: c.v}).on(r.stable) == nil)
	}
	return served, err
}
