package stream

import "io"

// An Encoder writes one record after another, each in one Write. It is not safe for concurrent use.
type Encoder struct {
	to       io.Writer
	appendTo func([]byte, any) ([]byte, error)
	buffer   []byte
	err      error
}

// NewEncoder returns an encoder that writes to w what appendTo gives.
func NewEncoder(w io.Writer, appendTo func([]byte, any) ([]byte, error)) *Encoder {
	return &Encoder{to: w, appendTo: appendTo}
}

// Encode writes v. A value that cannot be encoded writes nothing, and the stream can
// go on. After an error from the writer it cannot, and every call returns that error.
func (e *Encoder) Encode(v any) error {
	if e.err != nil {
		return e.err
	}
	record, err := e.appendTo(e.buffer[:0], v)
	if err != nil {
		return err
	}
	e.buffer = record
	_, e.err = e.to.Write(record)
	return e.err
}
