package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
)

// The tasks of Measure. An operation is one message.
const (
	Encode      = "encode"       // Encode calls Marshal, which returns new memory.
	EncodeReuse = "encode-reuse" // EncodeReuse calls Append on a buffer that is kept.
	Decode      = "decode"       // Decode calls Unmarshal on a value that is zeroed first.
	EncodeAny   = "encode-any"   // EncodeAny calls Marshal on the maps and slices that encoding/json decodes into an any.
	DecodeAny   = "decode-any"   // DecodeAny calls Unmarshal on an any.

	// What a request's handler does. A codec with no Encoder or Decoder works on the whole message instead.
	EncodeStream = "encode-stream" // EncodeStream uses a new Encoder on an io.Writer.
	DecodeStream = "decode-stream" // DecodeStream uses a new Decoder on an io.Reader.

	// Three ways for encoding/json to put a message on an io.Writer:
	WritePrint   = "write-print"   // WritePrint calls Marshal, and passes the result to Fprintln as a string.
	WriteEncoder = "write-encoder" // WriteEncoder uses a new Encoder.
	WritePool    = "write-pool"    // WritePool uses an Encoder on a pooled buffer, and calls Write once.
)

// A Subject is a codec with its messages. NewSubject makes one that runs in this
// process; another implementation can pass the calls on to a process of its own.
type Subject interface {
	// Prepare is called once, before the other methods. Several subjects may be preparing at once.
	Prepare() (Work, error)
	// Time does a task on all the messages, runs times over, on one core.
	Time(task string, runs int) (Cost, error)
	// Renew moves the subject to a new process, if it has one of its own.
	Renew() error
	// Waits reports whether a task is mostly asleep or blocked, so that its CPU time says little.
	Waits(task string) (bool, error)
	// Stress encodes and decodes messages on many goroutines, for about the given length of time.
	Stress(goroutines int, length time.Duration) (Burst, error)
}

// Work says what a subject does.
type Work struct {
	Tasks    []string
	Messages int
	Bytes    int // Bytes is the total size of the encoded messages.
	Size     Size
}

// NewSubject returns a subject for Encode, EncodeReuse, Decode and the Stream tasks, and for the Write
// tasks if the codec is named encoding/json. A ReadOnly codec has only Decode.
func NewSubject[T any](c codec.Codec, values []T) *LocalSubject {
	s := &LocalSubject{codec: c, tasks: []string{Encode, EncodeReuse, Decode, EncodeStream, DecodeStream}}
	if c.Name() == stdjson.Codec().Name() {
		s.tasks = append(s.tasks, WritePrint, WriteEncoder, WritePool)
	}
	if isReadOnly(c) {
		s.tasks = []string{Decode}
	}
	for i := range values {
		s.values = append(s.values, message(&values[i]))
	}
	return s
}

// NewUntypedSubject returns a subject for EncodeAny and DecodeAny, from the result of Untyped.
func NewUntypedSubject(c codec.Codec, trees []any) *LocalSubject {
	s := NewSubject(c, trees)
	s.tasks = []string{EncodeAny, DecodeAny}
	return s
}

// Untyped returns the values as encoding/json decodes them into an any.
func Untyped[T any](values []T) ([]any, error) {
	trees := make([]any, len(values))
	for i := range values {
		data, err := json.Marshal(&values[i])
		if err == nil {
			err = json.Unmarshal(data, &trees[i])
		}
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return trees, nil
}

// A LocalSubject is a Subject in this process.
type LocalSubject struct {
	codec    codec.Codec
	tasks    []string
	values   []any // values are in the codec's own form, once prepared.
	encoded  [][]byte
	buffer   []byte
	response response
}

// Prepare loads the messages and takes their sizes.
func (s *LocalSubject) Prepare() (work Work, err error) {
	work = Work{Tasks: s.tasks, Messages: len(s.values)}
	if err := s.Load(); err != nil {
		return work, err
	}
	for _, data := range s.encoded {
		work.Bytes += len(data)
	}
	work.Size, err = sizeOf(s.encoded)
	return work, err
}

// Load encodes the messages. It stands in for Prepare where the sizes, which take longer, are known already.
func (s *LocalSubject) Load() error {
	if len(s.values) == 0 {
		return errors.New("no values to measure")
	}
	for i, v := range s.values {
		out, err := startTrip(s.codec, v)
		if err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
		s.values[i] = out.own
		s.encoded = append(s.encoded, bytes.Clone(out.data))
	}
	return nil
}

// Renew does nothing, since the subject shares this process.
func (*LocalSubject) Renew() error { return nil }

// sizeOf returns the mean size of the messages, as they are and with each compressed alone.
func sizeOf(messages [][]byte) (Size, error) {
	zstdWriter, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return Size{}, err
	}
	var (
		total      Size
		packed     bytes.Buffer
		gzipWriter = gzip.NewWriter(&packed)
	)
	for _, m := range messages {
		packed.Reset()
		gzipWriter.Reset(&packed)
		_, err := gzipWriter.Write(m)
		if err := errors.Join(err, gzipWriter.Close()); err != nil {
			return Size{}, err
		}
		total.Wire += len(m)
		total.Gzip += packed.Len()
		total.Zstd += len(zstdWriter.EncodeAll(m, packed.Bytes()[:0]))
	}
	mean := func(sum int) int { return (sum + len(messages)/2) / len(messages) }
	return Size{mean(total.Wire), mean(total.Gzip), mean(total.Zstd)}, zstdWriter.Close()
}

// Time does a task on all the messages, runs times over.
func (s *LocalSubject) Time(task string, runs int) (Cost, error) {
	warmHeap()
	return measureCost(s.pass(task), runs)
}

// Waits reports whether a task is mostly asleep or blocked.
func (s *LocalSubject) Waits(task string) (bool, error) { return mostlyWaits(s.pass(task)) }

// pass returns a function that does the task on all the messages.
func (s *LocalSubject) pass(task string) func() error {
	operation := s.operation(task)
	return func() error {
		if operation == nil {
			return fmt.Errorf("no task %q", task)
		}
		for i := range s.values {
			if err := operation(i); err != nil {
				return err
			}
		}
		return nil
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// operation returns a function that does the task on message i. It returns nil for an unknown task.
func (s *LocalSubject) operation(task string) func(i int) error {
	c, values := s.codec, s.values
	switch task {
	case Encode, EncodeAny:
		return func(i int) error {
			_, err := c.Marshal(values[i])
			return err
		}
	case EncodeReuse:
		return func(i int) (err error) {
			s.buffer, err = c.Append(s.buffer[:0], values[i])
			return err
		}
	case Decode, DecodeAny:
		decode := s.decoder()
		return func(i int) error { return decode(s.encoded[i]) }
	case EncodeStream:
		return s.streamEncoding()
	case DecodeStream:
		return s.streamDecoding()
	case WritePrint:
		return func(i int) error {
			data, err := json.Marshal(values[i])
			if err == nil {
				_, err = fmt.Fprintln(io.Discard, string(data))
			}
			return err
		}
	case WriteEncoder:
		return func(i int) error { return json.NewEncoder(io.Discard).Encode(values[i]) }
	case WritePool:
		return func(i int) error {
			b := buffers.Get().(*bytes.Buffer)
			b.Reset()
			err := json.NewEncoder(b).Encode(values[i])
			if err == nil {
				_, err = io.Discard.Write(b.Bytes())
			}
			buffers.Put(b)
			return err
		}
	}
	return nil
}

// decoder returns a function that decodes a message, for use by one goroutine. The function zeroes
// its target first, so that no codec can reuse the last message's memory.
func (s *LocalSubject) decoder() func(data []byte) error {
	if parser, ok := s.codec.(ReadOnly); ok {
		return parser.Parse
	}
	target, zero := s.newTarget()
	return func(data []byte) error {
		zero()
		return s.codec.Unmarshal(data, target)
	}
}

// newTarget returns a pointer to decode into, and a function that zeroes what it points at.
func (s *LocalSubject) newTarget() (target any, zero func()) {
	target = newLike(s.values[0])
	return target, reflect.ValueOf(target).Elem().SetZero
}
