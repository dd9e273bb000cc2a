package lab

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// CheckOptions are documented in the public package, apart from Generated and MadeUp.
type CheckOptions struct {
	AllowOffsets bool
	Reference    codec.Codec
	Equal        func(want, got any) bool
	Probes       []any
	// Generated says that the values are generated Protobuf messages. Equal is then proto.Equal, and it alone
	// decides whether two are the same.
	Generated bool
	// MadeUp says that the values are not real ones. If the type's own methods refuse one, the codec is skipped, and not failed.
	MadeUp bool
}

// Check sends every value through the codec, and then probes the type.
func Check[T any](c codec.Codec, values []T, options CheckOptions) Result {
	if c == nil {
		return Result{Status: Failed, Error: "the codec is nil"}
	}
	checker := NewChecker[T](c, options)
	for i := range values {
		checker.Add(&values[i])
	}
	return checker.Result()
}

// A Checker is Check for more values than fit in memory.
type Checker[T any] struct{ *check }

// NewChecker returns a checker that has seen no values.
func NewChecker[T any](c codec.Codec, options CheckOptions) Checker[T] {
	return Checker[T]{newCheck(c, messageType[T](), options)}
}

// Add checks one value, unless the codec has failed already.
func (c Checker[T]) Add(v *T) { c.add(message(v)) }

// Result probes the type and returns the grade.
func (c Checker[T]) Result() Result {
	r := c.result()
	if r.Status == OK {
		c.probe(&r)
		c.judgeGenerated(&r)
	}
	return r
}

// A check is the state of one codec's fidelity check. Checker adds only the type parameter.
type check struct {
	CheckOptions
	codec    codec.Codec
	t        reflect.Type // t is the type that the messages point at.
	messages int          // messages counts those that have been added.
	err      error        // err is the codec's first failure, which ends the check.
	refused  error        // refused is not nil if that failure is the type refusing a made-up value.
	found    Findings
	match    Match              // match is the worst so far.
	mismatch string             // mismatch is the first example of OtherBytes.
	exchange *Compatibility     // exchange is nil until the codec's bytes have been compared with the reference's.
	examples randvalue.Examples // examples holds values from the messages, for the probes to use.

	streams    adapterutil.Streams
	hasStreams bool // hasStreams is whether the codec has an Encoder and a Decoder to check.
}

func newCheck(c codec.Codec, t reflect.Type, options CheckOptions) *check {
	options.Reference = cmp.Or(options.Reference, stdjson.Codec())
	streams, hasStreams := ownStreams(c)
	return &check{CheckOptions: options, codec: c, t: t, examples: randvalue.Examples{}, streams: streams, hasStreams: hasStreams}
}

func (c *check) add(v any) {
	c.messages++
	if c.err != nil {
		return
	}
	if err := Safely(func() error { return c.roundTrip(v) }); err != nil {
		c.err = fmt.Errorf("message %d: %w", c.messages, err)
		if c.MadeUp {
			c.refused = refusal(v, err)
		}
	} else if c.messages <= fullyChecked {
		c.examples.Learn(v)
	}
}

// Only the first fullyChecked messages supply examples for the probes, and are checked for being
// changed by the encoder. That costs time, and depends on the codec more than on the data.
const fullyChecked = 200

// roundTrip sends v through Marshal, Append, Unmarshal and any Encoder and Decoder, and records the differences.
// It returns an error if the codec fails or breaks the contract of those methods.
func (c *check) roundTrip(v any) error {
	snapshot := func() (data []byte) {
		if c.messages <= fullyChecked {
			_ = Safely(func() (err error) { data, err = json.Marshal(v); return err })
		}
		return data
	}
	before := snapshot()
	// The second comparison excuses a marshaler that gives a different result on every call.
	valueChanged := func() bool { return !bytes.Equal(before, snapshot()) && bytes.Equal(snapshot(), snapshot()) }
	out, err := startTrip(c.codec, v)
	if err != nil {
		return err
	}
	// Append is checked because it is timed too, and may not share its code with Marshal.
	const prefix = "kept"
	out.data = bytes.Clone(out.data)
	appended, err := c.codec.Append([]byte(prefix), out.own)
	appended, kept := bytes.CutPrefix(appended, []byte(prefix))
	switch {
	case err != nil:
		return during("appending", err)
	case !kept:
		return errors.New("appending: it overwrote what was in the buffer")
	case valueChanged():
		return errors.New("encoding: it changed the value that it was given")
	}

	ref := c.reference(v)
	got, err := out.decode(out.data)
	if err != nil {
		return err
	}
	var lostPaths []string
	c.compare(v, got, ref, func(d fidelity.Difference) {
		if c.lossy(d.Kind) {
			lostPaths = append(lostPaths, d.Path)
		}
		c.record(d)
	})
	lost := len(lostPaths) > 0
	if c.Generated && !lost {
		c.recordSharedMessageLosses(v, got)
	} else if !c.Generated && c.migrates() {
		c.recordSharedLosses(v, got, lostPaths)
	}
	if !lost && !bytes.Equal(appended, out.data) {
		if got, err = out.decode(appended); err != nil {
			return during("appending", err)
		}
		c.compare(v, got, ref, func(d fidelity.Difference) {
			if c.lossy(d.Kind) {
				c.record(d)
			}
		})
	}
	if !lost && c.hasStreams {
		if err := c.checkStreams(out, ref); err != nil {
			return err
		}
	}
	if c.codec.ContentType() == c.Reference.ContentType() && !isReadOnly(c.codec) {
		c.compareBytes(out, ref, lost)
	}
	return nil
}

// A reference is what the reference codec makes of a message, worked out on demand.
type reference struct {
	trip  func() (trip, error) // trip encodes the message.
	value func() (any, bool)   // value decodes it again, and returns false if either step fails.
}

func (c *check) reference(v any) reference { return newReference(c.Reference, v) }

func newReference(c codec.Codec, v any) reference {
	r := reference{trip: sync.OnceValues(func() (trip, error) { return startTrip(c, v) })}
	r.value = sync.OnceValues(func() (got any, ok bool) {
		out, err := r.trip()
		if err == nil {
			got, err = out.decode(out.data)
		}
		return got, err == nil
	})
	return r
}

// compare reports each difference between want and got that the reference codec does not make too.
// If none of them is lossy, it also asks the user's Equal.
func (c *check) compare(want, got any, ref reference, report func(fidelity.Difference)) {
	if c.Generated {
		c.compareMessages(want, got, ref, report)
		return
	}
	same := true
	fidelity.RoundTrip(want, got, ref.value, func(d fidelity.Difference) {
		same = same && !d.Kind.Lossy()
		report(d)
	})
	if c.migrates() {
		compareWithheld(got, ref, report)
	}
	if same && c.Equal != nil && !c.Equal(want, got) {
		report(wholeChange(want, got))
	}
}

// wholeChange is the difference between two values when nothing says where it is.
func wholeChange(want, got any) fidelity.Difference {
	return fidelity.Difference{Kind: fidelity.Changed, Want: display.Excerpt(fmt.Sprint(want)), Got: display.Excerpt(fmt.Sprint(got))}
}

// compareWithheld reports the fields tagged json:"-" that the reference codec carries and got lacks.
func compareWithheld(got any, ref reference, report func(fidelity.Difference)) {
	usual, ok := ref.value()
	if !ok {
		return
	}
	fidelity.Withholding(usual, got, func(d fidelity.Difference) {
		if d.Kind == fidelity.Unstored {
			report(d)
		}
	})
}

func (c *check) lossy(kind fidelity.Kind) bool { return kind.IsLoss(c.AllowOffsets) }

func (c *check) record(d fidelity.Difference) {
	c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String(), Lossy: c.lossy(d.Kind), Want: d.Want, Got: d.Got})
}

// result returns the grade that the messages so far have earned, without probing.
func (c *check) result() Result {
	r := Result{Codec: c.codec.Name(), ContentType: c.codec.ContentType(), Status: OK, ReadOnly: isReadOnly(c.codec), OwnStreams: c.hasStreams}
	if c.refused != nil {
		r.Status, r.Error = Skipped, display.Printable(c.refused.Error())+": name a file of samples"
		return r
	}
	if c.err != nil {
		r.Status, r.Error = Failed, display.Printable(c.err.Error())
		return r
	}
	r.Fidelity, r.Differences, r.BytesMatch, r.Mismatch = c.found.Fidelity(), c.found.List(), c.match, c.mismatch
	if c.exchange != nil {
		r.Compatibility = new(*c.exchange)
	}
	return r
}
