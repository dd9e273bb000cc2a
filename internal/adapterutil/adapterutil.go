// Package adapterutil holds what the adapters of third-party libraries share.
package adapterutil

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
)

// A Codec is a codec.Codec made of functions.
type Codec struct {
	ID, MediaType string // They are the codec's name and its content type.
	// MarshalFunc is the library's Marshal, and may be nil. AppendFunc appends an encoding to dst, and UnmarshalFunc is its Unmarshal.
	MarshalFunc   func(v any) ([]byte, error)
	AppendFunc    func(dst []byte, v any) ([]byte, error)
	UnmarshalFunc func(data []byte, v any) error
	// Streams is zero if the library cannot write to an io.Writer and read from an io.Reader.
	Streams Streams
	// WrapsNumbers is whether the library decodes a number that does not fit its field as another number, with no error.
	WrapsNumbers bool
}

// Streams are a library's own ways to write one value to w and to read one from r, with the codec's
// options. Each call starts afresh, as a request's handler does with a new Encoder or Decoder.
type Streams struct {
	Encode func(w io.Writer, v any) error
	Decode func(r io.Reader, v any) error
}

// Name returns ID.
func (c *Codec) Name() string { return c.ID }

// ContentType returns MediaType.
func (c *Codec) ContentType() string { return c.MediaType }

// Marshal calls MarshalFunc, or AppendFunc if there is none.
func (c *Codec) Marshal(v any) ([]byte, error) {
	if c.MarshalFunc == nil {
		return c.Append(nil, v)
	}
	return c.MarshalFunc(v)
}

// Append calls AppendFunc, and returns dst as it was on an error.
func (c *Codec) Append(dst []byte, v any) ([]byte, error) {
	out, err := c.AppendFunc(dst, v)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Unmarshal calls UnmarshalFunc.
func (c *Codec) Unmarshal(data []byte, v any) error { return c.UnmarshalFunc(data, v) }

// Buffered makes an append function of a library that writes to a buffer. bind is
// called once for each pooled buffer, and returns what encodes into it.
func Buffered(bind func(*bytes.Buffer) func(v any) error) func([]byte, any) ([]byte, error) {
	writers := new(writers)
	writers.pool.New = func() any {
		w := new(writer)
		w.encode = bind(&w.buffer)
		return w
	}
	return writers.append
}

type writer struct {
	buffer bytes.Buffer
	encode func(v any) error
}

type writers struct{ pool sync.Pool }

// append is a method because in a closure that is copied into a package's
// initialisation, NewBuffer is not inlined, and allocates.
func (ws *writers) append(dst []byte, v any) ([]byte, error) {
	w := ws.pool.Get().(*writer)
	w.buffer = *bytes.NewBuffer(dst)
	if err := w.encode(v); err != nil {
		return nil, err // An encoder may keep its error, so this one does not go back to the pool.
	}
	dst, w.buffer = w.buffer.Bytes(), bytes.Buffer{}
	ws.pool.Put(w)
	return dst, nil
}

// Lines is Buffered for a JSON library's Encoder, which ends each value with a newline.
func Lines[Encoder interface{ Encode(any) error }](newEncoder func(io.Writer) Encoder) func([]byte, any) ([]byte, error) {
	return Buffered(func(b *bytes.Buffer) func(any) error {
		encoder := newEncoder(b)
		return func(v any) error {
			err := encoder.Encode(v)
			if err == nil {
				b.Truncate(b.Len() - 1)
			}
			return err
		}
	})
}

// ErrNotGenerated is the class of Generated's error. It is a kind of fault.ErrType.
var ErrNotGenerated = fmt.Errorf("%w", fault.ErrType)

// Generated returns v as the interface that a generator's methods satisfy.
func Generated[Methods any](v any, generator string) (Methods, error) {
	methods, ok := v.(Methods)
	if !ok {
		return methods, fault.New(generator, ErrNotGenerated, fmt.Sprintf("%T has no generated methods", v), "run the generator, and pass a pointer")
	}
	return methods, nil
}

// Leftover returns the error for a message with n bytes after its value, or nil if n is 0.
func Leftover(format string, data []byte, n int) error {
	if n == 0 {
		return nil
	}
	return fault.At(len(data)-n, fault.New(format, fault.ErrSyntax, "bytes left over after the value", "a message holds one value"))
}
