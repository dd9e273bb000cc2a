package stream

import (
	"io"

	"github.com/marshalyard/yard/internal/base/buffers"
)

// An Appender encodes one record.
type Appender interface {
	// Append adds the record for v to dst.
	Append(dst []byte, v any) ([]byte, error)
}

// An Encoder writes one record after another, each in one Write. It holds no buffer
// between records. It is not safe for concurrent use.
type Encoder struct {
	writer  Writer
	records Appender
}

// NewEncoder returns an encoder that writes to w what records gives.
func NewEncoder(w io.Writer, records Appender) *Encoder {
	return &Encoder{Writer{To: w}, records}
}

// Encode writes v. A value that cannot be encoded writes nothing, and the stream can
// go on. After an error from the writer it cannot, and every call returns that error.
func (e *Encoder) Encode(v any) error {
	return e.writer.WriteRecord(func(dst []byte) ([]byte, error) { return e.records.Append(dst, v) })
}

// A Writer remembers the first error of the writer that it wraps.
type Writer struct {
	To  io.Writer
	err error
}

// WriteRecord lends a buffer to appendRecord, and writes the result unless that fails.
func (w *Writer) WriteRecord(appendRecord func(dst []byte) ([]byte, error)) error {
	if w.err != nil {
		return w.err
	}
	buffer := buffers.GetOutput()
	record, err := appendRecord(buffer.Empty)
	if err == nil {
		_, w.err = w.To.Write(record)
	}
	if w.err != nil {
		return w.err // The buffer is not given back, since a writer that has timed out may still be reading it.
	}
	buffer.Release(record)
	return err
}
