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

	// The format chooses the codec. Only if both sides of the trial read it does the key choose between them.
	reader, fallback := f.reader, f.fallbackReader
	var t *trial // The trial that the call's time counts toward, if any; see serve.
	eitherSide := r.trial != nil && reader == r.stable && r.trial.sameFormat
	if eitherSide {
		t = r.trial
		if r.inCanary(decoding, key) {
			reader, fallback = t.candidate, r.stable
		}
	}

	// As in encode, a call that is neither timed nor shadowed takes the fast path, with no call value.
	var err error
	lane := reader.meters[decoding].lane()
	slowPath := r.shadow != 0 || lane.sampleDue() || t.needsTiming(reader, decoding)
	switch {
	case slowPath:
		err = s.serveOrShadow(r, &call{op: decoding, data: data, v: v, stable: r.stable}, reader, t)
	case reader == r.stable:
		err = reader.Unmarshal(data, v)
	default:
		err = reader.decodeRecovering(data, v)
	}
	if err != nil {
		return s.decodeFallback(r, &call{op: decoding, data: data, v: v, stable: r.stable}, reader, fallback, err)
	}
	if !slowPath { // The slow path has counted the call.
		lane.count(len(data))
	}
	return nil
}

// decodeFallback finishes a call on which a codec has failed. It zeroes what that codec left in
// the target, and has fallback serve the call. If fallback is nil, the failure is returned.
//
// The failed codec is to blame only if the input is well formed, and either the fallback
// decodes it or the failed codec alone panics. Any other failure is put down to the input.
func (s *Switch) decodeFallback(r *route, c *call, failed, fallback *member, failure error) error {
	target := reflect.ValueOf(c.v).Elem()
	target.SetZero()
	err, suspect := failure, isPanic(failure)
	if fallback != nil {
		err = s.serve(c, fallback, nil)
		if err != nil {
			target.SetZero()
			s.countFailure(nil, fallback, decoding, err, false)
		}
		// If both codecs panic, the panic comes from the type's own method.
		panickedAlone := isPanic(failure) && !isPanic(err)
		suspect = err == nil || panickedAlone
	}
	codecAtFault := suspect && guard.WellFormed(failed.format, c.data)
	s.countFailure(r.trial, failed, decoding, failure, codecAtFault)
	return err
}

// ReportFailure tells the writer's switch that a reader elsewhere could not use a message
// that it wrote with the key, in the content type. If the candidate may have written it,
// that counts as the candidate's error, and the result is true. Take reports only from
// readers that you trust.
func (s *Switch) ReportFailure(key, contentType string) bool {
	r := s.route.Load()
	t, f := r.trial, r.format(contentType)
	inCandidatesFormat := t != nil && f != nil && f.name == t.candidate.format
	if !inCandidatesFormat {
		return false
	}
	// A message with no key was drawn at random, so any canary may have written it.
	canaryMayHaveWritten := r.canary[encoding] != 0 && (key == "" || r.inCanary(encoding, key))
	if f.writer != t.candidate && !canaryMayHaveWritten {
		return false
	}
	t.candidate.meters[encoding].failures[causeReport].Add(1)
	s.mu.Lock()
	defer s.unlock()
	s.review(t, s.now(), func() { t.counts[encoding].errors++ }) // The call itself was counted when it was served.
	return true
}
