package lab

import (
	"bytes"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	compatcbor "github.com/marshalyard/yard/compat/cbor"
	compatmsgpack "github.com/marshalyard/yard/compat/msgpack"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// A Wrapper is a codec whose Marshal and Unmarshal are those of another, and which so has that one's Encoder and Decoder.
type Wrapper interface {
	codec.Codec
	Unwrap() codec.Codec
}

// ownStreams returns the calls of a codec's own Encoder and Decoder, and false if it has none.
//
// No Protobuf codec has them here. Their streams put a length before each message, which a request's body lacks.
func ownStreams(c codec.Codec) (adapterutil.Streams, bool) {
	switch c := c.(type) {
	case Wrapper:
		return ownStreams(c.Unwrap())
	case *adapterutil.Codec:
		return c.Streams, c.Streams.Encode != nil
	case *json.Codec:
		return adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return c.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return c.NewDecoder(r).Decode(v) },
		}, true
	case *cbor.Codec:
		return adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return c.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return c.NewDecoder(r).Decode(v) },
		}, true
	case *msgpack.Codec:
		return adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return c.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return c.NewDecoder(r).Decode(v) },
		}, true
	}
	switch c {
	case compatcbor.Codec():
		return adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return compatcbor.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return compatcbor.NewDecoder(r).Decode(v) },
		}, true
	case compatmsgpack.Codec():
		return adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return compatmsgpack.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return compatmsgpack.NewDecoder(r).Decode(v) },
		}, true
	}
	return adapterutil.Streams{}, false
}

// streamsOf returns how a handler would use the codec: by its own Encoder and Decoder, or else on whole messages.
func streamsOf(c codec.Codec) adapterutil.Streams {
	if own, ok := ownStreams(c); ok {
		return own
	}
	return adapterutil.Streams{
		Encode: func(w io.Writer, v any) error {
			data, err := c.Marshal(v)
			if err != nil {
				return err
			}
			_, err = w.Write(data)
			return err
		},
		Decode: func(r io.Reader, v any) error {
			data, err := io.ReadAll(r)
			if err != nil {
				return err
			}
			return c.Unmarshal(data, v)
		},
	}
}

// A response stands for an HTTP response, which copies what it is given to a buffer. It has only Write,
// so that no library can take a short cut to that buffer.
type response struct{ data []byte }

func (r *response) Write(data []byte) (int, error) {
	r.data = append(r.data, data...)
	return len(data), nil
}

// A request stands for the body of an HTTP request. It has only Read, so that no library can learn its length or
// parse it in place. Like a body of net/http, it returns io.EOF with the last bytes.
type request struct{ unread []byte }

func (r *request) Read(into []byte) (int, error) {
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	if len(r.unread) == 0 {
		return n, io.EOF
	}
	return n, nil
}

// streamEncoding returns the operation of EncodeStream.
func (s *LocalSubject) streamEncoding() func(i int) error {
	encode := streamsOf(s.codec).Encode
	return func(i int) error {
		s.response.data = s.response.data[:0]
		return encode(&s.response, s.values[i])
	}
}

// streamDecoding returns the operation of DecodeStream.
func (s *LocalSubject) streamDecoding() func(i int) error {
	decode, body := streamsOf(s.codec).Decode, new(request)
	target, zero := s.newTarget()
	return func(i int) error {
		zero()
		body.unread = s.encoded[i]
		return decode(body, target)
	}
}

// InStreams ends the What of a loss that only the codec's own Encoder or Decoder causes.
const InStreams = ", with its Encoder or Decoder"

// checkStreams sends a message through the codec's own Encoder and Decoder, which may share little code with
// Marshal and Unmarshal. out is the message as Marshal wrote it. It records only losses.
func (c *check) checkStreams(out trip, ref reference) error {
	record := func(d fidelity.Difference) {
		if c.lossy(d.Kind) {
			c.found.Add(Difference{Path: d.Path, Field: d.Field, What: d.Kind.String() + InStreams, Lossy: true, Want: d.Want, Got: d.Got})
		}
	}
	got, err := c.readStream(out)
	if err != nil {
		return during("with a Decoder", err)
	}
	c.compare(out.original, got, ref, record)

	var written response
	if err := c.streams.Encode(&written, out.own); err != nil {
		return during("with an Encoder", err)
	}
	// An Encoder for JSON may add a newline.
	sameBytes := bytes.Equal(written.data, out.data) || bytes.Equal(bytes.TrimSuffix(written.data, []byte("\n")), out.data)
	if sameBytes {
		return nil
	}
	got, err = out.decode(written.data)
	if err != nil {
		return during("with an Encoder", err)
	}
	c.compare(out.original, got, ref, record)
	return nil
}

// readStream decodes what Marshal wrote, with the codec's own Decoder.
func (c *check) readStream(out trip) (any, error) {
	return out.decodeWith(func(into any) error { return c.streams.Decode(&request{out.data}, into) })
}

// probeStreamMemory fails a codec whose Decoder leaves its results in a buffer that the next Decoder reuses.
func (c *check) probeStreamMemory(r *Result) {
	first, err1 := startTrip(c.codec, c.examples.New(c.t, randvalue.Plain, 1))
	next, err2 := startTrip(c.codec, c.examples.New(c.t, randvalue.Varied, 1))
	if !c.hasStreams || err1 != nil || err2 != nil {
		return
	}
	want, err1 := first.decode(first.data)
	got, err2 := c.readStream(first)
	if err1 != nil || err2 != nil || differs(want, got) {
		return // The probes of values report those faults.
	}
	_, _ = c.readStream(next) // Only its effect on got matters.
	if differs(want, got) {
		r.Status, r.Error = Failed, "its Decoder returns memory that the next Decoder overwrites"
	}
}

func differs(want, got any) (found bool) {
	fidelity.Values(want, got, func(fidelity.Difference) { found = true })
	return found
}
