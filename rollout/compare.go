package rollout

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/guard"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A comparison sets the candidate's work on one call beside the stable codec's.
type comparison struct {
	s            *Switch
	trial        *trial
	incumbent    *member // The incumbent of the candidate's format.
	allowOffsets bool
	op           operation // The operation whose counters get the outcome.

	outcome    outcome
	mismatches []Mismatch
	wasServed  bool // Whether the caller got the candidate's result.
	// took is the time of each side's first encode and first decode, and ran says which of those happened.
	took [sides][operations]time.Duration
	ran  [sides][operations]bool
}

// An outcome is what a comparison found.
type outcome uint8

const (
	clean      outcome = iota
	mismatched         // The candidate changed the value.
	failed             // The candidate gave an error where the stable codec did not.
	skipped            // There was nothing to compare with.
	excused            // The candidate failed or differed, but the input is to blame.
	disputed           // The candidate silently gave another answer to an odd message, or has another dialect.
)

const unreadable = "writes what cannot be read"

// newComparison returns a comparison for a call of an operation.
func (s *Switch) newComparison(r *route, op operation) *comparison {
	if !r.trial.sameFormat {
		op = encoding // The comparison is a round trip, which shows that the candidate may write.
	}
	incumbent := r.format(r.trial.candidate.format).incumbent
	return &comparison{s: s, trial: r.trial, incumbent: incumbent, allowOffsets: r.allowOffsets, op: op}
}

// run compares the two sides on a call that one codec has done, and sets the outcome.
func (x *comparison) run(done call, by *member) {
	// Comparing calls the types' own marshalers, which may panic.
	defer func() {
		if recover() != nil {
			x.outcome = skipped
		}
		if x.outcome != mismatched {
			x.mismatches = nil
		}
	}()
	switch {
	case done.v == nil:
		x.outcome = skipped
	case x.op == decoding:
		x.compareDecoding(done, by)
	default:
		x.compareEncoding(done, by)
	}
}

// compareDecoding is for a message in the format that both sides share.
func (x *comparison) compareDecoding(done call, by *member) {
	stable, candidate := x.trial.stable, x.trial.candidate
	want, got := done.v, done.v
	var refusal, failure error
	if by == stable {
		got, failure = x.decode(candidate, done.data, done.v)
	} else {
		want, refusal = x.decode(stable, done.data, done.v)
	}

	stables := reading{stable, done.data, want}
	switch {
	case refusal != nil:
		x.outcome = disputed
	case failure != nil:
		x.fail(!stables.isOdd(candidate) && stables.decoderAtFault(candidate, failure))
	default:
		fidelity.Values(want, got, x.addMismatch)
		fidelity.Withholding(want, got, x.addMismatch)
		if x.outcome == mismatched && stables.isOdd(candidate) {
			x.outcome = disputed
		}
	}
}

// fail sets the outcome for an error of the candidate's.
func (x *comparison) fail(codecAtFault bool) {
	x.outcome = excused
	if codecAtFault {
		x.outcome = failed
	}
}

// compareEncoding has both sides write the call's value. For a decode in another
// format than the candidate's, that is the value that the stable codec has decoded.
func (x *comparison) compareEncoding(done call, by *member) {
	stable, candidate, v := x.trial.stable, x.trial.candidate, done.v
	bytesOf := func(m *member) ([]byte, error) {
		if m == by && done.op == encoding {
			return done.written(), nil
		}
		return x.encode(m, v)
	}
	stableBytes, err := bytesOf(stable)
	if err != nil {
		x.outcome = skipped
		return
	}

	candidateBytes, failure := bytesOf(candidate)
	switch {
	case failure != nil:
		x.fail(encoderAtFault(candidate, failure, v))
	case !x.trial.sameFormat:
		x.compareRead(v, stableBytes, candidateBytes, candidate)
		if x.outcome == clean && x.incumbentMisreads(v, candidateBytes) {
			x.outcome = disputed
		}
	default:
		x.compareWritten(v, stableBytes, candidateBytes)
	}

	// A lenient stable codec lets in what the candidate need not carry.
	if x.outcome == mismatched || x.outcome == failed {
		cameMalformed := done.op == decoding && !guard.WellFormed(mediatype.Syntax(stable.format), done.data)
		if cameMalformed || hasBadText(v) || holdsOddType(v) {
			x.outcome = excused
		}
	}
}

// incumbentMisreads reports whether the incumbent of the candidate's format silently gets another value from the
// candidate's bytes than from its own. It reads them wherever the canary is off, and so do the clients that it has served.
func (x *comparison) incumbentMisreads(v any, candidateBytes []byte) bool {
	if x.incumbent == x.trial.candidate {
		return false
	}
	got, err := x.incumbent.read(candidateBytes, v)
	if err != nil {
		return false // A refusal is not silent, and the switch then has the candidate read the message.
	}
	viaIncumbent := func() (any, bool) {
		data, err := x.incumbent.write(v)
		if err != nil {
			return nil, false
		}
		own, err := x.incumbent.read(data, v)
		return shapedLike(own, v), err == nil
	}
	misreads := false
	fidelity.RoundTrip(v, shapedLike(got, v), viaIncumbent, func(d fidelity.Difference) {
		misreads = misreads || d.Kind.IsLoss(x.allowOffsets)
	})
	return misreads
}

// written returns the message that an encode produced, without what it was appended to.
func (c *call) written() []byte { return c.out[min(len(c.data), len(c.out)):] }

// noteTime keeps a side's time for an operation, unless it has one.
func (x *comparison) noteTime(side int, op operation, took time.Duration) {
	if !x.ran[side][op] {
		x.took[side][op], x.ran[side][op] = took, true
	}
}

func (x *comparison) bothRan(op operation) bool {
	return x.ran[stableSide][op] && x.ran[candidateSide][op]
}

// try runs and times a call that no caller sees.
func (x *comparison) try(m *member, c *call) error {
	took, _, err := x.s.runTimed(c, m)
	side := stableSide
	if m == x.trial.candidate {
		side = candidateSide
		x.trial.noteTypeError(err)
	}
	x.noteTime(side, c.op, took)
	return err
}

func (x *comparison) encode(m *member, v any) ([]byte, error) {
	c := call{useMarshal: true, v: v}
	err := x.try(m, &c)
	return c.out, err
}

// decode returns a new value of the same type as like. The codec gets a copy of data, which is the caller's.
func (x *comparison) decode(m *member, data []byte, like any) (any, error) {
	c := call{op: decoding, data: bytes.Clone(data), v: newLike(like)}
	err := x.try(m, &c)
	return shapedLike(c.v, like), err
}

// shapedLike gives a result of newLike(like) the type of like, by following the pointer if like is none.
func shapedLike(pointer, like any) any {
	if reflect.TypeOf(like).Kind() == reflect.Pointer {
		return pointer
	}
	return reflect.ValueOf(pointer).Elem().Interface()
}

// compareRead compares what reader gets from the candidate's encoding of v with what the stable codec gets from its own.
func (x *comparison) compareRead(v any, stableBytes, candidateBytes []byte, reader *member) {
	viaStable, err := x.decode(x.trial.stable, stableBytes, v)
	if err != nil {
		x.outcome = skipped // The type can only be written.
		return
	}
	got, err := x.decode(reader, candidateBytes, v)
	if breaksRule(err) && x.valueBreaksRule(v, stableBytes, reader, err) {
		x.outcome = excused
		return
	}
	if err != nil {
		// No fallback would save such a message, so this is a mismatch and not just an error.
		x.outcome, x.mismatches = mismatched, []Mismatch{{What: unreadable}}
		return
	}
	fidelity.RoundTrip(v, got, func() (any, bool) { return viaStable, true }, x.addMismatch)
	fidelity.Withholding(viaStable, got, x.addMismatch)
	if len(x.mismatches) == 0 {
		fidelity.Unmaskings(viaStable, got, x.addMismatch)
	}
	if reader == x.trial.stable {
		x.findUnreadLeaks(v, viaStable, candidateBytes)
	}
}

// valueBreaksRule reports whether v itself may break the rule by which reader has refused the candidate's
// encoding of it. If not, the candidate has damaged the value, as by dropping a required field.
func (x *comparison) valueBreaksRule(v any, stableBytes []byte, reader *member, refusal error) bool {
	switch {
	case errors.Is(refusal, codec.ErrRequired):
		return hasBadTextOrEmptyRequired(v) || x.trial.stable.lacksRequired(stableBytes, v)
	case errors.Is(refusal, codec.ErrTooLarge), errors.Is(refusal, codec.ErrTooDeep):
		return true
	}
	// It is a validation or a type's own method. The stable codec's have passed the value in that codec's own bytes.
	return reader != x.trial.stable
}

// compareWritten is for one format. The candidate's bytes must suit readers that still have
// the stable codec and, in JSON, readers that have no Go type at all.
func (x *comparison) compareWritten(v any, stableBytes, candidateBytes []byte) {
	switch {
	case bytes.Equal(candidateBytes, stableBytes):
		// The comparison is clean.
	case x.trial.stable.format == mediatype.JSON:
		x.compareJSON(v, stableBytes, candidateBytes)
	case x.trial.stable.format == mediatype.ProtoJSON:
		// Equal messages can still have other JSON, as when one side writes enums as numbers.
		x.compareRead(v, stableBytes, candidateBytes, x.trial.stable)
		if x.outcome == clean {
			x.compareJSON(v, stableBytes, candidateBytes)
		}
	default:
		x.compareRead(v, stableBytes, candidateBytes, x.trial.stable)
	}
}

// compareJSON compares two encodings of v as JSON values, so that spelling and the order of keys do not count.
func (x *comparison) compareJSON(v any, stableBytes, candidateBytes []byte) {
	want, _ := fidelity.Tree(stableBytes)
	got, err := fidelity.Tree(candidateBytes)
	if err != nil {
		x.outcome, x.mismatches = mismatched, []Mismatch{{What: unreadable}}
		return
	}
	fidelity.Trees(want, got, func(d fidelity.Difference) {
		if x.trial.stable.format == mediatype.ProtoJSON && protomsg.HasMethods(v) {
			d.Field = withoutMessageData(v, d.Path)
		} else {
			d.Field = withoutData(typeinfo.Of(v), d.Path)
		}
		x.addMismatch(d)
	})
	// The stable codec has let in a value without a required field. It omits that field, where yard's codec writes it empty.
	if x.outcome == mismatched && x.trial.stable.lacksRequired(stableBytes, v) {
		x.outcome = excused
	}
}

// findUnreadLeaks adds a mismatch for each field of v that the stable codec withholds and the candidate has
// written. The stable codec passes over such a field when it reads, so only the candidate can show it.
func (x *comparison) findUnreadLeaks(v, viaStable any, candidateBytes []byte) {
	if !fidelity.HasWithheld(v) {
		return
	}
	if got, err := x.decode(x.trial.candidate, candidateBytes, v); err == nil {
		fidelity.Withholding(viaStable, got, x.addMismatch)
	}
}

// addMismatch keeps a difference, unless the policy allows it or the comparison has enough.
func (x *comparison) addMismatch(d fidelity.Difference) {
	if !d.Kind.IsLoss(x.allowOffsets) || len(x.mismatches) > maxPaths {
		return
	}
	x.outcome = mismatched
	m := Mismatch{Path: display.Excerpt(d.Field), What: d.Kind.String()}
	if !slices.Contains(x.mismatches, m) {
		x.mismatches = append(x.mismatches, m)
	}
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// withoutMessageData is withoutData for a pointer into Protobuf's JSON of a message.
func withoutMessageData(message any, pointer string) string {
	steps := strings.Split(pointer, "/")
	protomsg.Registered.HideData(message, steps[1:])
	return strings.Join(steps, "/")
}

// withoutData puts * for each step of a JSON Pointer that is not one of the type's fields,
// since an index or a map's key is the user's data.
func withoutData(t *typeinfo.Type, pointer string) string {
	steps := strings.Split(pointer, "/")
	for i := 1; i < len(steps); i++ {
		for t != nil && t.Kind == typeinfo.Pointer {
			t = t.Elem
		}
		name := unescapeStep.Replace(steps[i])
		steps[i] = "/*"
		switch {
		case t == nil:
			// The type is unknown from here on.
		case t.Kind != typeinfo.Struct:
			t = t.Elem
		case t.Lookup(name) == nil:
			t = nil
		default:
			f := t.Lookup(name)
			t, steps[i] = f.Type, display.PointerStep(f.Name)
		}
	}
	return strings.Join(steps, "")
}
