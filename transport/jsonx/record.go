package jsonx

import (
	"bytes"
	std "encoding/json"
	"io"

	"github.com/marshalyard/yard/capture"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/trust"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// Record returns a library that passes every call to the given one, and tells the recorder of those that succeed.
// So its bytes, values and errors are the given library's, whatever that is.
func Record(library Library, recorder *capture.Recorder) Library {
	// The recorder tries made-up messages on the codec, and those must not count in a switch's trial.
	checker := library
	if b, ok := library.(built); ok {
		if s, ok := b.backend.(*switched); ok {
			checker = s.standIn()
		}
	}
	wrapped := recorder.Wrap(&adapterutil.Codec{
		ID: library.Name(), MediaType: mediatype.JSON,
		AppendFunc: adapterutil.Lines(checker.NewEncoder), UnmarshalFunc: checker.Unmarshal,
	})
	return &recorded{Library: library, observer: wrapped.(trust.Observer)}
}

// recorded watches the bytes that go in and out of a library.
type recorded struct {
	Library
	observer trust.Observer
}

func (r *recorded) Marshal(v any) ([]byte, error) {
	data, err := r.Library.Marshal(v)
	if err == nil {
		r.observer.Observe(v, data, false)
	}
	return data, err
}

func (r *recorded) MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	data, err := r.Library.MarshalIndent(v, prefix, indent)
	if err == nil {
		r.observer.Observe(v, data, false)
	}
	return data, err
}

func (r *recorded) Unmarshal(data []byte, v any) error {
	err := r.Library.Unmarshal(data, v)
	if err == nil {
		r.observer.Observe(v, data, true)
	}
	return err
}

func (r *recorded) NewEncoder(w io.Writer) Encoder {
	e := &recordedEncoder{observer: r.observer}
	e.Encoder = r.Library.NewEncoder(io.MultiWriter(w, &e.written))
	return e
}

func (r *recorded) NewDecoder(from io.Reader) Decoder {
	d := &recordedDecoder{observer: r.observer, from: from}
	d.Decoder = r.Library.NewDecoder(d)
	return d
}

type recordedEncoder struct {
	Encoder
	observer trust.Observer
	written  bytes.Buffer // A library may write one value in several parts.
}

func (e *recordedEncoder) Encode(v any) error {
	e.written.Reset()
	err := e.Encoder.Encode(v)
	if err == nil {
		e.observer.Observe(v, bytes.TrimSpace(e.written.Bytes()), false)
	}
	return err
}

// A recordedDecoder is also the reader of the Decoder inside it.
type recordedDecoder struct {
	Decoder
	observer trust.Observer
	from     io.Reader
	pending  []byte // It is what the Decoder has read, less the values that it has decoded.
	hasLost  bool   // It says that the start of the next value is unknown, so that nothing more is recorded.
}

func (d *recordedDecoder) Read(p []byte) (int, error) {
	n, err := d.from.Read(p)
	if !d.hasLost {
		d.pending = append(d.pending, p[:n]...)
		d.pending = d.pending[jsonwire.SkipSpace(d.pending, 0):]
	}
	return n, err
}

func (d *recordedDecoder) Decode(v any) error {
	err := d.Decoder.Decode(v)
	if d.hasLost {
		return err
	}
	// After an error, a Decoder has moved past the value only if that is well-formed.
	value := firstValue(d.pending)
	switch {
	case value == nil || err != nil && !jsonwire.IsValid(value):
		d.pending, d.hasLost = nil, true
		return err
	case err == nil:
		d.observer.Observe(v, value, true)
	}
	d.pending = d.pending[jsonwire.SkipSpace(d.pending, len(value)):]
	return err
}

// firstValue returns the value that text starts with, or nil if that has no end.
func firstValue(text []byte) []byte {
	if len(text) > 0 && (text[0] == '{' || text[0] == '[') {
		splitter := jsonwire.Splitter{Room: len(text)}
		if !splitter.Advance(text) {
			return nil
		}
		return text[:splitter.End]
	}
	var scalar std.RawMessage
	if std.NewDecoder(bytes.NewReader(text)).Decode(&scalar) != nil {
		return nil
	}
	return scalar
}
