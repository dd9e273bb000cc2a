package rollout

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/guard"
)

// Unmarshal decodes data, in any format that the switch has a codec for, into what v
// points at. It zeroes that first, and again after a failure. The key matters only if the
// stable codec and the candidate share the format, and is as for Marshal.
func (s *Switch) Unmarshal(key, contentType string, data []byte, v any) error {
	pointer, target := engine.Target(v)
	if pointer == nil {
		return engine.BadTarget("rollout", v)
	}
	target.Clear(&pointer.Elem.Type)

	r := s.route.Load()
	f := r.format(contentType)
	if f == nil {
		return fmt.Errorf("%w \"%s\": it reads %s", ErrContentType, display.Excerpt(contentType), strings.Join(s.Readable(), ", "))
	}
	reader, spare, contest := f.reader, f.spare, (*trial)(nil)
	if t := r.trial; t != nil && reader == r.stable && t.sameFormat {
		if contest = t; r.inCanary(decoding, key) {
			reader, spare = t.candidate, r.stable
		}
	}
	var err error
	lane := reader.meters[decoding].lane()
	plain := r.shadow == 0 && !lane.due() && !contest.wants(reader, decoding)
	switch {
	case !plain:
		err = s.serveOrShadow(r, &call{op: decoding, data: data, v: v, stable: r.stable}, reader, contest)
	case reader == r.stable:
		err = reader.Unmarshal(data, v)
	default:
		err = reader.decode(data, v)
	}
	if err != nil {
		return s.decodeAgain(r, &call{op: decoding, data: data, v: v, stable: r.stable}, reader, spare, err)
	}
	if plain {
		lane.count(len(data))
	}
	return nil
}

// decodeAgain falls back to spare, if there is one, and decides whose fault the first failure was.
func (s *Switch) decodeAgain(r *route, c *call, reader, spare *member, first error) error {
	target := reflect.ValueOf(c.v).Elem()
	target.SetZero()
	err, ownFault := first, panicked(first)
	if spare != nil {
		if err = s.serve(c, spare, nil); err != nil {
			target.SetZero()
			s.failed(nil, spare, decoding, err, false)
		}
		// If both panic, it is the type's own method that does.
		ownFault = err == nil || ownFault && !panicked(err)
	}
	s.failed(r.trial, reader, decoding, first, ownFault && guard.WellFormed(reader.format, c.data))
	return err
}

// ReportFailure tells the writer's switch that a reader elsewhere could not use a message
// that it wrote with the key, in the content type. If the candidate may have written it,
// that counts as the candidate's error, and the result is true. Take reports only from
// readers that you trust.
func (s *Switch) ReportFailure(key, contentType string) bool {
	r := s.route.Load()
	t, f := r.trial, r.format(contentType)
	switch {
	case t == nil || f == nil || f.name != t.candidate.format:
		return false
	case f.writer != t.candidate && (r.canary[encoding] == 0 || key != "" && !r.inCanary(encoding, key)):
		return false
	}
	t.candidate.meters[encoding].failures[readerReport].Add(1)
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() { t.counts[encoding].errors++ }) // the call was counted when it was served
	return true
}
