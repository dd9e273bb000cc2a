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
	ID, Format string // The codec's name and its content type.
	// Fresh is the library's Marshal, and may be nil. Onto appends an encoding to dst, and Decode is its Unmarshal.
	Fresh  func(v any) ([]byte, error)
	Onto   func(dst []byte, v any) ([]byte, error)
	Decode func(data []byte, v any) error
}

// Name returns ID.
func (c *Codec) Name() string { return c.ID }

// ContentType returns Format.
func (c *Codec) ContentType() string { return c.Format }

// Marshal calls Fresh, or Onto if there is none.
func (c *Codec) Marshal(v any) ([]byte, error) {
	if c.Fresh == nil {
		return c.Append(nil, v)
	}
	return c.Fresh(v)
}

// Append calls Onto, and returns dst as it was on an error.
func (c *Codec) Append(dst []byte, v any) ([]byte, error) {
	out, err := c.Onto(dst, v)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Unmarshal calls Decode.
func (c *Codec) Unmarshal(data []byte, v any) error { return c.Decode(data, v) }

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

// Generated returns v as the interface that a generator's methods satisfy.
func Generated[Methods any](v any, generator string) (Methods, error) {
	methods, ok := v.(Methods)
	if !ok {
		return methods, fault.New(generator, fault.ErrType, fmt.Sprintf("%T has no generated methods", v), "run the generator, and pass a pointer")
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
