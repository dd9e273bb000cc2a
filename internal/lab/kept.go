package lab

import (
	"bytes"
	"cmp"
	"reflect"
	"runtime"
	"strings"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A KeptString is the memory that one decoded string holds, once the rest of its message and the input are dropped.
// That is more than its own bytes if it points into a copy of the input, or into a block with other strings.
// The figures are means, in bytes.
type KeptString struct {
	Length int `json:"length"` // Length is the string's own.
	// FromEach is what it holds if a string is kept from every message, and FromFew if from one in a hundred.
	// FromFew is the larger if messages share a block.
	FromEach int `json:"from_each_bytes"`
	FromFew  int `json:"from_few_bytes"`
}

// Most returns the larger of the two figures.
func (k *KeptString) Most() int { return max(k.FromEach, k.FromFew) }

// FarAbove reports whether a kept string holds much more than it does with another codec. Either may be nil.
func (k *KeptString) FarAbove(other *KeptString) bool {
	const factor, leastExtra = 4, 256
	return k != nil && other != nil && k.Most() >= factor*other.Most() && k.Most() >= other.Most()+leastExtra
}

const (
	// A scale keeps this many strings for each figure, or fewer once it has decoded weighedBytes.
	keptFromEach = 256
	keptFromFew  = 16
	weighedBytes = 256 << 10
	// For FromFew it drops this many messages after each that it keeps a string of. It drops fewer once they
	// come to droppedBytes, which is more than any codec's blocks hold.
	droppedMessages = 99
	droppedBytes    = 32 << 10
)

// A StringScale measures a codec's KeptString. It reads the size of the whole heap, so nothing else in the
// process may be at work meanwhile.
type StringScale struct {
	codec    codec.Codec
	messages []weighed
	size     int // size is the total of the messages' bytes.
}

// A weighed is an encoded message, with the string to keep of it.
type weighed struct {
	trip
	text string
}

// NewStringScale returns a scale that has no messages yet.
func NewStringScale(c codec.Codec) *StringScale { return &StringScale{codec: c} }

// Add offers the message that v points at. The scale takes the first few that have a string.
func (s *StringScale) Add(v any) {
	if len(s.messages) == keptFromEach || s.size >= weighedBytes || isReadOnly(s.codec) {
		return
	}
	text := stringToKeep(v)
	if text == "" {
		return
	}
	out, err := startTrip(s.codec, v)
	if err != nil {
		return // The fidelity check reports it.
	}
	out.data = bytes.Clone(out.data)
	s.messages = append(s.messages, weighed{out, text})
	s.size += len(out.data)
}

// Weigh returns nil if no message has a string that the codec carries.
func (s *StringScale) Weigh() *KeptString {
	if len(s.messages) == 0 {
		return nil
	}
	length := 0
	for _, m := range s.messages {
		length += len(m.text)
	}
	length /= len(s.messages)
	fromEach, ok := s.holdAgainIfBelow(length, keptFromEach, 0)
	if !ok {
		return nil
	}
	fromFew := fromEach
	if s.size/len(s.messages) < droppedBytes {
		fromFew, _ = s.holdAgainIfBelow(length, keptFromFew, droppedMessages)
	}
	return &KeptString{Length: length, FromEach: fromEach, FromFew: fromFew}
}

// holdAgainIfBelow is hold, with a second try if a string seems to hold less than its own length. The runtime
// now and then allocates for itself between the two readings of the heap, which can hide all that was freed.
func (s *StringScale) holdAgainIfBelow(length, count, gap int) (held int, ok bool) {
	held, ok = s.hold(count, gap)
	if ok && held < length {
		again, _ := s.hold(count, gap)
		held = max(held, again)
	}
	return held, ok
}

// hold keeps a string of up to count messages, and drops up to gap messages after each. It returns the bytes
// that one string held, which are those that letting go of it frees. It returns false if it found no string to keep.
func (s *StringScale) hold(count, gap int) (held int, ok bool) {
	liveHeap() // Every codec starts with empty pools.
	kept := make([]string, 0, count)
	for i, size := 0, 0; i < count && size < weighedBytes; i++ {
		m := s.messages[i%len(s.messages)]
		if text, found := findString(m.decodeCopy(), m.text); found {
			kept = append(kept, text)
		}
		passed := len(m.data)
		for j := 1; j <= gap && passed < droppedBytes; j++ {
			dropped := s.messages[(i+j)%len(s.messages)]
			dropped.decodeCopy()
			passed += len(dropped.data)
		}
		size += passed
	}
	if len(kept) == 0 {
		return 0, false
	}
	with := liveHeap()
	clear(kept)
	without := liveHeap()
	runtime.KeepAlive(kept)
	runtime.KeepAlive(s)
	return int(max(with-without, 0)) / len(kept), true
}

// decodeCopy decodes a new copy of the message, as a service decodes each request from a buffer of its own.
// It returns the codec's own form of the value, or nil if the codec fails.
func (m weighed) decodeCopy() any {
	got := newLike(m.own)
	if err := Safely(func() error { return m.codec.Unmarshal(bytes.Clone(m.data), got) }); err != nil {
		return nil
	}
	return got
}

// liveHeap returns the bytes that are reachable. It takes two collections to empty a sync.Pool.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// stringToKeep returns the string in v that is most like an ID, or "". The choice does not depend on the order
// of a map, and a key is chosen only if there is no other string.
func stringToKeep(v any) string {
	const idLength = 16
	distance := func(text string) int { return max(len(text)-idLength, idLength-len(text)) }
	var key, value string
	eachString(v, func(text string, isKey bool) {
		best := &value
		if isKey {
			best = &key
		}
		isBetter := *best == "" || cmp.Or(distance(text)-distance(*best), strings.Compare(text, *best)) < 0
		if len(text) > 1 && isBetter { // Go allocates nothing for a string of one byte.
			*best = text
		}
	})
	return cmp.Or(value, key)
}

// findString returns the string in v that is equal to want. It shares v's memory.
func findString(v any, want string) (text string, found bool) {
	eachString(v, func(candidate string, _ bool) {
		if !found && candidate == want {
			text, found = candidate, true
		}
	})
	return text, found
}

// eachString visits the strings in v that a codec decodes itself. Those that a type's own methods make say nothing of the codec.
func eachString(v any, visit func(text string, isKey bool)) {
	eachPart(v, func(part reflect.Value, isKey bool) {
		if part.Kind() == reflect.String && typeinfo.For(part.Type()).Kind == typeinfo.String {
			visit(part.String(), isKey)
		}
	})
}
