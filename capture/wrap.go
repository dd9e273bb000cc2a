package capture

import (
	"maps"
	"reflect"
	"sync/atomic"

	"github.com/marshalyard/yard/capture/internal/scrub"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/protomsg"
)

// Wrap returns a codec that has c's name, bytes, values and errors, and records its successful calls.
//
// To check that a scrubbed sample still decodes, the recorder calls c.Unmarshal with a new value of the sample's type.
// It does so in its own goroutine, and in Flush and Close. Codecs with the same name and content type are recorded
// as one, and the first of them does the checking.
func (r *Recorder) Wrap(c codec.Codec) codec.Codec {
	if w, ok := c.(*wrapper); ok && w.recorder == r {
		return c
	}
	name := sourceName{codec: c.Name(), contentType: c.ContentType()}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sources[name] == nil {
		s := &source{sourceName: name, decoder: c}
		s.streams.Store(&map[reflect.Type]*stream{})
		r.sources[name] = s
	}
	return &wrapper{Codec: c, recorder: r, source: r.sources[name]}
}

type sourceName struct{ codec, contentType string }

// A source is a codec that is being recorded.
type source struct {
	sourceName
	decoder codec.Codec
	// streams is replaced and never changed, so that it can be read without a lock.
	streams atomic.Pointer[map[reflect.Type]*stream]
}

type wrapper struct {
	codec.Codec
	recorder *Recorder
	source   *source
}

// Observed, Observing and Observe implement trust.Observer, through which a rollout or a transport knows the codec inside.
func (w *wrapper) Observed() codec.Codec { return w.Codec }

func (w *wrapper) Observing(c codec.Codec) codec.Codec {
	return &wrapper{Codec: c, recorder: w.recorder, source: w.source}
}

func (w *wrapper) Observe(v any, data []byte, decoded bool) { w.record(v, data, decoded) }

func (w *wrapper) Marshal(v any) ([]byte, error) {
	data, err := w.Codec.Marshal(v)
	if err == nil {
		w.record(v, data, false)
	}
	return data, err
}

func (w *wrapper) Append(dst []byte, v any) ([]byte, error) {
	out, err := w.Codec.Append(dst, v)
	if err == nil && len(out) >= len(dst) {
		w.record(v, out[len(dst):], false)
	}
	return out, err
}

func (w *wrapper) Unmarshal(data []byte, v any) error {
	err := w.Codec.Unmarshal(data, v)
	if err == nil {
		w.record(v, data, true)
	}
	return err
}

// record counts a call, and perhaps keeps its message. Only a type's first call and a sampled one take a lock or allocate.
func (w *wrapper) record(v any, data []byte, decoded bool) {
	r := w.recorder
	if v == nil || r.isClosed.Load() {
		return
	}
	defer r.recoverPanic()
	t := messageType(v)
	s := (*w.source.streams.Load())[t]
	if s == nil && !r.isFull.Load() {
		s = r.addStream(w.source, t)
	}
	if s == nil {
		r.untracked.Add(1)
		return
	}
	if decoded {
		s.decodes.Add(1)
	} else {
		s.encodes.Add(1)
	}
	r.offer(s, data, decoded)
}

// messageType returns the type under which a call's argument is recorded.
func messageType(v any) reflect.Type {
	t := reflect.TypeOf(v)
	// A helper that takes an any often passes on its address. The codec then follows the pointer inside.
	if holder, ok := v.(*any); ok && holder != nil {
		if held := reflect.TypeOf(*holder); held != nil && held.Kind() == reflect.Pointer {
			t = held
		}
	}
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t
}

// addStream returns the stream for a type, or nil if there is no room for another.
func (r *Recorder) addStream(from *source, t reflect.Type) *stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := *from.streams.Load()
	if known[t] != nil || r.isFull.Load() {
		return known[t]
	}
	s := &stream{source: from, goType: t}
	switch {
	case r.options.Raw:
	case !scrub.Knows(mediatype.Format(from.contentType)):
		s.countsOnly = "the format cannot be scrubbed"
	case protomsg.KindOf(t) == protomsg.Dynamic:
		s.countsOnly = "the Go type of a dynamic message does not tell its fields"
	}
	if s.countsOnly == "" {
		s.threshold.Store(everyRank)
	}
	known = maps.Clone(known)
	known[t] = s
	from.streams.Store(&known)
	r.streams = append(r.streams, s)
	r.isFull.Store(len(r.streams) >= r.options.MaxTypes)
	return s
}

// recoverPanic keeps a panic from the caller of a codec, and leaves it for the next write to report.
func (r *Recorder) recoverPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.panicked == nil {
		r.panicked = panicError(cause)
	}
}
