// Package json is the JSON engine for Go values. It writes the bytes that
// encoding/json does, and reads what that reads.
package json

import (
	"encoding/base64"
	std "encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/decimal"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/typed"
)

// Options are the common ones, and those of encoding/json's Encoder and Decoder.
type Options struct {
	codec.Options
	RawHTML   bool // do not escape <, > and &
	UseNumber bool
	// The rest serve the other formats, which pass some values through JSON.
	Strict     bool // refuse invalid UTF-8, and use a pointer's marshalers for any value
	ExactInAny bool // decode an integer that a float64 would round as an int64, uint64 or Number
}

// An encoder follows every value with a comma, and a closing bracket takes the last one's place.
type encoder struct {
	typed.Output
	options *Options
	keyForm int
}

// Passing returns the options for values that pass through JSON inside another format.
func Passing(options codec.Options) Options {
	options.Validate = nil
	return Options{Options: options, RawHTML: true, Strict: true, ExactInAny: true}
}

func (e *encoder) start(dst []byte, options *Options) {
	e.Start(dst, options.Limits.Depth())
	if e.options, e.keyForm = options, plan.JSONKey; options.RawHTML {
		e.keyForm = plan.RawJSONKey
	}
}

// Append appends the encoding of v to dst.
func (options *Options) Append(dst []byte, v any) ([]byte, error) {
	var e encoder
	if t, r := typed.Target(v); t != nil && !options.RawHTML && simd.HasRecord() {
		e.start(dst, options)
		if n := e.run(t.Elem, r, len(dst)); n >= 0 {
			return e.Buffer[:n-1], nil
		}
		e.Trail = fault.Trail{}
	}
	e.start(dst, options)
	return e.Result(dst, e.dynamic(v, len(dst))-1)
}

// AppendValue is Append for a value that another engine has reached.
func AppendValue(dst []byte, t *plan.Type, r mem.Ref, options *Options) ([]byte, error) {
	var e encoder
	e.start(dst, options)
	return e.Result(dst, e.one(t, r, len(dst), true)-1)
}

func (e *encoder) one(t *plan.Type, r mem.Ref, n int, addressable bool) int {
	return e.values(t, r.AsArray(), 1, n, addressable, false)
}

const (
	wordNull  = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24 | ','<<32
	wordTrue  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	wordFalse = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
)

// values encodes an array of count values. The common kinds are spelled out here,
// for fields and elements alike, because a call for each would cost more than the work.
// encoding/json uses a pointer's marshalers only for a value that is addressable.
func (e *encoder) values(t *plan.Type, array mem.Ref, count, n int, addressable, listed bool) int {
	object := t.Kind == plan.Struct
	if object && !e.enter() {
		return -1
	}
	for k := range count {
		r := array.Index(k, t.Size)
		if object {
			e.Room(n, 0).Put(n, '{')
			n++
		}
		for i := range t.Steps {
			f := &t.Steps[i]
			var (
				p       mem.Ref
				present bool
			)
			if !f.Conditional {
				p = r.Field(f.Offset)
			} else if p, present = f.Find(r); !present {
				continue
			}
			key := &f.Keys[e.keyForm&3]
			e.Reserve(n + key.Len)
			out := mem.View(e.Buffer)
			key.Put(out, e.Buffer, n)
			n += key.Len

			kind := f.Kind
			if f.Quoted {
				kind = plan.Custom
			}
			switch kind {
			case plan.String:
				s := p.Text()
				if size := len(s); size >= 4 && size <= 16 {
					// Two loads that may overlap cover it.
					in := mem.ViewString(s)
					var marks uint64
					if size >= 8 {
						low, high := in.Uint64(0), in.Uint64(size-8)
						out.PutUint64(n+1, low)
						out.PutUint64(n+size-7, high)
						marks = simd.Escapable(low) | simd.Escapable(high)
					} else {
						low, high := in.Uint32(0), in.Uint32(size-4)
						out.PutUint32(n+1, low)
						out.PutUint32(n+size-3, high)
						marks = simd.Escapable(uint64(low) | uint64(high)<<32)
					}
					if marks == 0 {
						out.Put(n, '"')
						out.PutUint32(n+1+size, '"'|','<<8)
						n += size + 3
						continue
					}
				}
				n = e.text(s, n)
			case plan.Int:
				n = comma(out, decimal.PutInt(out, n, p.Int(f.Size)))
			case plan.Uint:
				n = comma(out, decimal.PutUint(out, n, p.Uint(f.Size)))
			case plan.Float64:
				if end := decimal.PutFloat(out, n, p.Float64()); end >= 0 {
					n = comma(out, end)
				} else {
					n = e.float(p.Float64(), 64, n)
				}
			case plan.Bool:
				word, size := uint64(wordFalse), len("false")
				if p.Bool() {
					word, size = wordTrue, len("true")
				}
				out.PutUint64(n, word)
				n = comma(out, n+size)
			case plan.Struct:
				n = e.values(f.Type, p.AsArray(), 1, n, addressable || f.Indirect, false)
			case plan.Custom:
				n = e.field(f, p, n, addressable || f.Indirect)
			default:
				n = e.other(f.Type, p, n, addressable || f.Indirect)
			}
			if n < 0 {
				return typed.Within(&e.Trail, f.Name, object, k, listed)
			}
		}
		if object {
			n = e.close(n, '}')
		}
	}
	if object {
		e.Levels++
	}
	return n
}

func comma(out mem.Bytes, n int) int {
	out.Put(n, ',')
	return n + 1
}

func (e *encoder) close(n int, bracket byte) int {
	out := e.Room(n, 0)
	if out.At(n-1) == ',' {
		n--
	}
	out.PutUint32(n, uint32(bracket)|','<<8)
	return n + 2
}

func (e *encoder) null(n int) int {
	e.Room(n, 0).PutUint64(n, wordNull)
	return n + len("null,")
}

func (e *encoder) enter() bool {
	if e.Levels--; e.Levels < 0 {
		e.tooDeep()
	}
	return e.Levels >= 0
}

func (e *encoder) tooDeep() int {
	err := typed.TooDeepToEncode(json.Format, e.options.Limits.Depth())
	return e.Fail(also(err, &std.UnsupportedValueError{Str: "encountered a cycle, or nesting past the limit"}))
}

// also makes errors.As find one of encoding/json's errors in err.
func also(err *fault.Error, standard error) *fault.Error {
	err.Err = errors.Join(standard, err.Err)
	return err
}

func (e *encoder) other(t *plan.Type, r mem.Ref, n int, addressable bool) int {
	switch t.Kind {
	case plan.Float32:
		return e.float(float64(r.Float32()), 32, n)
	case plan.Number:
		return e.number(r.Text(), n)
	case plan.Time:
		return e.time(t, r, n)
	case plan.Array:
		return e.list(t.Elem, r, t.Len, n, addressable)
	case plan.Unsupported:
		return e.unsupported(t)
	case plan.Map:
		return e.mapping(t, r, n)
	default:
	}
	switch {
	case r.IsNil():
		return e.null(n)
	case t.Kind == plan.Slice:
		return e.list(t.Elem, r.Elements(), r.Len(), n, true)
	case t.Kind == plan.Pointer:
		return e.one(t.Elem, r.Deref(), n, true)
	case t.Kind == plan.Bytes:
		return e.Keep(append(base64.StdEncoding.AppendEncode(append(e.Buffer[:n], '"'), r.Bytes()), `",`...))
	}
	return e.dynamic(t.Dynamic(r), n)
}

func (e *encoder) unsupported(t *plan.Type) int {
	return e.Fail(also(typed.BadType(json.Format, t), &std.UnsupportedTypeError{Type: t.Go}))
}

func (e *encoder) list(t *plan.Type, array mem.Ref, count, n int, addressable bool) int {
	if !e.enter() {
		return -1
	}
	e.Room(n, 0).Put(n, '[')
	done := 0
	for n++; t.Kind == plan.Float64 && done < count; done++ {
		out := e.Room(n, 0)
		end := decimal.PutFloat(out, n, array.Index(done, 8).Float64())
		if end >= 0 {
			n = comma(out, end)
		} else if n = e.float(array.Index(done, 8).Float64(), 64, n); n < 0 {
			return e.Index(done)
		}
	}
	if done < count {
		if n = e.values(t, array, count, n, addressable, true); n < 0 {
			return n
		}
	}
	e.Levels++
	return e.close(n, ']')
}

func (e *encoder) dynamic(v any, n int) int {
	if v == nil {
		return e.null(n)
	}
	if e.Hops--; e.Hops < 0 {
		return e.tooDeep()
	}
	if t := plan.Of(v); t.Kind == plan.Pointer {
		if r, ok := mem.Target(v); ok {
			n = e.one(t.Elem, r, n, true)
		} else {
			n = e.null(n)
		}
	} else if m, ok := v.(map[string]any); ok {
		n = e.anyMap(m, n)
	} else {
		n = e.one(t, t.Content(v), n, false)
	}
	e.Hops++
	return n
}

func (e *encoder) text(s string, n int) int {
	e.Room(n, len(s)).Put(n, '"')
	n++
	// From the first bad UTF-8 on, the kernel would look at each stretch many times.
	for vector := true; len(s) > 0; {
		if vector {
			done := simd.CopyUnescaped(e.Buffer, n, s)
			if vector = done >= 0; vector {
				if n, s = n+done, s[done:]; len(s) == 0 {
					break
				}
			} else if e.options.Strict {
				return e.invalidUTF8()
			}
		}
		out, done := json.AppendEscaped(e.Buffer[:n], s, !e.options.RawHTML)
		if e.options.Strict && done == 1 && s[0] >= 0x80 {
			return e.invalidUTF8()
		}
		n, s = e.Keep(out), s[done:]
		e.Room(n, len(s))
	}
	mem.View(e.Buffer).PutUint32(n, '"'|','<<8)
	return n + 2
}

func (e *encoder) invalidUTF8() int {
	return e.Fail(fault.InvalidUTF8(json.Format, fault.ErrUnsupported))
}

func (e *encoder) float(f float64, size, n int) int {
	switch {
	case f-f == 0:
		return e.Keep(append(json.AppendFloat(e.Buffer[:n], f, size), ','))
	case e.options.NaN == codec.NaNNull:
		return e.null(n)
	}
	standard := &std.UnsupportedValueError{Value: reflect.ValueOf(f), Str: strconv.FormatFloat(f, 'g', -1, size)}
	return e.Fail(also(typed.NotFinite(json.Format, f), standard))
}

func (e *encoder) number(text string, n int) int {
	if text == "" {
		text = "0"
	}
	if !json.IsNumber(text) {
		return e.Fail(fault.New(json.Format, fault.ErrUnsupported, `invalid number literal "`+fault.Excerpt(text)+`"`, "a Number must hold a JSON number"))
	}
	return e.Keep(append(append(e.Buffer[:n], text...), ','))
}

func (e *encoder) time(t *plan.Type, r mem.Ref, n int) int {
	when := t.Time(r)
	if t.TimeFormat.Counts() {
		count, err := typed.Count(json.Format, t, *when)
		if err != nil {
			return e.Fail(err)
		}
		out := e.Room(n, 0)
		return comma(out, decimal.PutInt(out, n, count))
	}
	out, err := when.AppendText(append(e.Buffer[:n], '"'))
	if err != nil {
		return e.methodFailed(t, "MarshalJSON", err)
	}
	return e.Keep(append(out, `",`...))
}
