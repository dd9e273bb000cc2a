package input

import (
	"bytes"
	"math/rand/v2"
)

// A Sample keeps an evenly spread part of a stream whose length is not known.
//
// It cuts the stream into stretches of equal length and keeps one message from each,
// at random, so that a stream which alternates between kinds does not show just one.
// When it is full, the stretches double. The same stream always gives the same sample.
type Sample struct {
	maxBytes, maxMessages int

	messages [][]byte
	bytes    int
	stretch  int // One message is kept out of this many.
	filled   int // It counts the messages seen in the last stretch.
	random   *rand.Rand
}

// NewSample returns a sample that holds at most so much, or else a single message.
func NewSample(maxBytes, maxMessages int) *Sample {
	return &Sample{maxBytes: maxBytes, maxMessages: maxMessages, stretch: 1, filled: 1, random: rand.New(rand.NewPCG(1, 2))}
}

// Add offers a message, which is copied if it is kept.
func (s *Sample) Add(message []byte) {
	if s.filled == s.stretch {
		s.messages, s.filled = append(s.messages, nil), 0
	}
	s.filled++
	// Taking the nth message with a chance of 1 in n gives all in the stretch the same chance.
	if s.random.IntN(s.filled) == 0 {
		last := &s.messages[len(s.messages)-1]
		s.bytes += len(message) - len(*last)
		*last = bytes.Clone(message)
	}
	for len(s.messages) > 1 && (s.bytes > s.maxBytes || len(s.messages) > s.maxMessages) {
		s.halve()
	}
}

// halve merges each pair of stretches, and keeps one of their two messages, with odds in proportion
// to the stretches' lengths.
func (s *Sample) halve() {
	old := s.messages
	s.messages, s.bytes = make([][]byte, 0, len(old)), 0
	for i := 0; i < len(old); i += 2 {
		kept := old[i]
		if i+1 < len(old) {
			second := s.stretch
			if i+2 == len(old) {
				second = s.filled
				s.filled += s.stretch
			}
			if s.random.IntN(s.stretch+second) >= s.stretch {
				kept = old[i+1]
			}
		}
		s.messages = append(s.messages, kept)
		s.bytes += len(kept)
	}
	s.stretch *= 2
}

// Messages returns what is kept, in the stream's order.
func (s *Sample) Messages() [][]byte { return s.messages }

// Bytes returns the size of what is kept.
func (s *Sample) Bytes() int { return s.bytes }
