package stream

import (
	"cmp"
	"fmt"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
)

// A Framing finds the records of a stream.
type Framing interface {
	// Next moves b to the start of the next record and returns its length, having
	// buffered it all. A record may have at most limit bytes. It returns io.EOF at a clean end.
	//
	// With an error, lost says whether the boundary between records is lost, which ends the
	// stream. If it is not, the caller consumes n bytes and may call Next again.
	Next(b *Buffer, limit int) (n int, lost bool, err error)
}

// An Unmarshaler decodes one record.
type Unmarshaler interface {
	// Unmarshal decodes a record into what v points at, and keeps none of its bytes.
	Unmarshal(record []byte, v any) error
}

// UnmarshalFunc makes an Unmarshaler of a function.
type UnmarshalFunc func(record []byte, v any) error

// Unmarshal calls f.
func (f UnmarshalFunc) Unmarshal(record []byte, v any) error { return f(record, v) }

// A Decoder reads one record after another. It is not safe for concurrent use.
type Decoder struct {
	buffer  Buffer
	framing Framing
	values  Unmarshaler
	limit   int
	err     error
	records int
}

// NewDecoder returns a decoder of the records that framing finds in r.
func NewDecoder(r io.Reader, framing Framing, values Unmarshaler, limits codec.Limits) *Decoder {
	return &Decoder{buffer: Buffer{From: r}, framing: framing, values: values, limit: cmp.Or(limits.MaxSize, codec.DefaultRecordSize)}
}

// Decode reads the next record into what v points at, and returns io.EOF if there is
// none. After any other error, Err tells whether to go on. An error's offset counts
// from the start of the stream.
func (d *Decoder) Decode(v any) error {
	if d.err != nil {
		return d.err
	}
	n, lost, err := d.framing.Next(&d.buffer, d.limit)
	d.records++
	if err == nil {
		err = d.values.Unmarshal(d.buffer.Unread()[:n:n], v)
	}
	err = d.locate(err)
	d.buffer.Consume(n)
	if lost {
		d.err = err
		d.buffer.Consume(len(d.buffer.Unread()))
	}
	d.buffer.Shrink()
	return err
}

// locate gives an error about the last record its place in the stream.
func (d *Decoder) locate(err error) error {
	failure, ok := err.(*fault.Error) //nolint:errorlint // One that a reader's error wraps is about some other input.
	if !ok {
		return err
	}
	failure.Offset, failure.Record = d.buffer.Offset+max(failure.Offset, 0), d.records
	if lines, ok := d.framing.(*Lines); ok {
		failure.Line, failure.Column = lines.number, max(failure.Column, 1)
	} else {
		failure.Line, failure.Column = 0, 0
	}
	return failure
}

// Err returns nil while Decode can go on to another record, or has reached the end.
// Otherwise it returns the error that lost the boundary between records.
func (d *Decoder) Err() error {
	if d.err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is a failure.
		return nil
	}
	return d.err
}

// ended returns the results of Next for a stream that has no more bytes.
func ended(b *Buffer, format string) (n int, lost bool, err error) {
	if !b.Ended() || len(b.Unread()) == 0 {
		return 0, true, b.Err
	}
	return 0, true, CutShort(format, len(b.Unread()))
}

// CutShort returns the error for a stream that ends inside a record.
func CutShort(format string, offset int) *fault.Error {
	class := fmt.Errorf("%w: %w", fault.ErrSyntax, io.ErrUnexpectedEOF)
	return fault.At(offset, fault.New(format, class, "unexpected end of input", "the stream is cut short, or a declared length is wrong"))
}
