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
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// CheckOptions are documented in the public package.
type CheckOptions struct {
	AllowOffsets bool
	Reference    codec.Codec
	Equal        func(want, got any) bool
	Probes       []any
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
	}
	return r
}

type check struct {
	CheckOptions
	codec    codec.Codec
	t        reflect.Type
	messages int
	err      error
	found    Findings
	match    Match
	mismatch string
	examples randvalue.Examples
}

func newCheck(c codec.Codec, t reflect.Type, options CheckOptions) *check {
	options.Reference = cmp.Or(options.Reference, stdjson.Codec())
	return &check{CheckOptions: options, codec: c, t: t, examples: randvalue.Examples{}}
}

func (c *check) add(v any) {
	if c.messages++; c.err != nil {
		return
	}
	if err := Safely(func() error { return c.roundTrip(v) }); err != nil {
		c.err = fmt.Errorf("message %d: %w", c.messages, err)
	} else if c.messages <= closelyWatched {
		c.examples.Learn(v)
	}
}

// closelyWatched is how many messages get the checks that are about the codec more than the data.
const closelyWatched = 200

func (c *check) roundTrip(v any) error {
	portrait := func() (data []byte) {
		if c.messages <= closelyWatched {
			_ = Safely(func() (err error) { data, err = json.Marshal(v); return err })
		}
		return data
	}
	before := portrait()
	out, err := setOut(c.codec, v)
	if err != nil {
		return err
	}
	// Append is timed too, and may be other code than Marshal.
	const prefix = "kept"
	out.data = bytes.Clone(out.data)
	appended, err := c.codec.Append([]byte(prefix), out.own)
	appended, kept := bytes.CutPrefix(appended, []byte(prefix))
	switch {
	case err != nil:
		return during("appending", err)
	case !kept:
		return errors.New("appending: it overwrote what was in the buffer")
	case !bytes.Equal(before, portrait()) && bytes.Equal(portrait(), portrait()): // and not just a marshaler that never repeats itself
		return errors.New("encoding: it changed the value that it was given")
	}

	ref, lost := c.reference(v), false
	got, err := out.decode(out.data)
	if err != nil {
		return err
	}
	c.compare(v, got, ref, func(d fidelity.Difference) { lost = lost || c.lossy(d.Kind); c.record(d) })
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
	if c.codec.ContentType() == c.Reference.ContentType() && c.match != OtherBytes {
		c.compareBytes(out, ref)
	}
	return nil
}

// A reference is what the reference codec makes of a message, worked out on demand.
type reference struct {
	trip  func() (trip, error)
	value func() (any, bool)
}

func (c *check) reference(v any) reference {
	r := reference{trip: sync.OnceValues(func() (trip, error) { return setOut(c.Reference, v) })}
	r.value = sync.OnceValues(func() (got any, ok bool) {
		out, err := r.trip()
		if err == nil {
			got, err = out.decode(out.data)
		}
		return got, err == nil
	})
	return r
}

func (c *check) compare(want, got any, ref reference, report func(fidelity.Difference)) {
	same := true
	fidelity.RoundTrip(want, got, ref.value, func(d fidelity.Difference) { same = same && !d.Kind.Lossy(); report(d) })
	if same && c.Equal != nil && !c.Equal(want, got) {
		report(fidelity.Difference{Kind: fidelity.Changed, Want: display.Excerpt(fmt.Sprint(want)), Got: display.Excerpt(fmt.Sprint(got))})
	}
}

func (c *check) lossy(kind fidelity.Kind) bool { return kind.Counts(c.AllowOffsets) }

func (c *check) record(d fidelity.Difference) {
	c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String(), Lossy: c.lossy(d.Kind), Want: d.Want, Got: d.Got})
}

func (c *check) result() Result {
	r := Result{Codec: c.codec.Name(), ContentType: c.codec.ContentType(), Status: OK}
	if c.err != nil {
		r.Status, r.Error = Failed, display.Printable(c.err.Error())
		return r
	}
	r.Fidelity, r.Differences, r.BytesMatch, r.Mismatch = c.found.Fidelity(), c.found.List(), c.match, c.mismatch
	return r
}
