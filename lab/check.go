package lab

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"sync"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/diff"
	"github.com/marshalyard/yard/internal/fault"
)

// CheckOptions say what counts as a loss.
type CheckOptions struct {
	// AllowOffsets grades a time that keeps its instant but not its offset as equivalent.
	AllowOffsets bool
	// Reference is the codec in use today; nil means encoding/json. What it loses too is
	// not held against another codec, and the bytes of one with its format are compared with its own.
	Reference codec.Codec
	// Equal, if set, is asked about each pair in which nothing else found a difference.
	// It is for types whose data encoding/json cannot see. Its arguments are pointers.
	Equal func(want, got any) bool
}

// Check sends every value through the codec and compares what comes back. It then
// probes the type with values that these may lack. Codecs are given pointers: to the
// values, or the values themselves if T is a pointer.
func Check[T any](c codec.Codec, values []T, options CheckOptions) Result {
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
}

func newCheck(c codec.Codec, t reflect.Type, options CheckOptions) *check {
	options.Reference = cmp.Or(options.Reference, stdjson.Codec())
	return &check{CheckOptions: options, codec: c, t: t}
}

func (c *check) add(v any) {
	if c.messages++; c.err != nil {
		return
	}
	if err := Safely(func() error { return c.roundTrip(v) }); err != nil {
		c.err = fmt.Errorf("message %d: %w", c.messages, err)
	}
}

func (c *check) roundTrip(v any) error {
	out, err := setOut(c.codec, v)
	if err != nil {
		return err
	}
	ref := c.reference(v)
	differs := false
	judge := func(data []byte) error {
		got, err := out.decode(data)
		if err == nil {
			c.compare(v, got, ref, func(d diff.Difference) { differs = true; c.record(d) })
		}
		return err
	}
	if err := judge(out.data); err != nil {
		return err
	}
	// Append is timed too, and may be other code than Marshal.
	appended, err := c.codec.Append(nil, out.own)
	if err == nil && !differs && !bytes.Equal(appended, out.data) {
		err = judge(appended)
	}
	if err == nil && c.codec.ContentType() == c.Reference.ContentType() && c.match != OtherBytes {
		c.compareBytes(out, ref)
	}
	return during("appending", err)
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

func (c *check) compare(want, got any, ref reference, report func(diff.Difference)) {
	same := true
	diff.RoundTrip(want, got, ref.value, func(d diff.Difference) { same = same && !d.Kind.Lossy(); report(d) })
	if same && c.Equal != nil && !c.Equal(want, got) {
		report(diff.Difference{Kind: diff.Changed, Want: fault.Excerpt(fmt.Sprint(want)), Got: fault.Excerpt(fmt.Sprint(got))})
	}
}

func (c *check) lossy(kind diff.Kind) bool {
	return kind.Lossy() && (kind != diff.Offset || !c.AllowOffsets)
}

func (c *check) record(d diff.Difference) {
	c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String(), Lossy: c.lossy(d.Kind), Want: d.Want, Got: d.Got})
}

func (c *check) result() Result {
	r := Result{Codec: c.codec.Name(), ContentType: c.codec.ContentType(), Status: OK}
	if c.err != nil {
		r.Status, r.Error = Failed, fault.Printable(c.err.Error())
		return r
	}
	r.Fidelity, r.Differences, r.Bytes, r.Mismatch = c.found.Fidelity(), c.found.List(), c.match, c.mismatch
	return r
}
