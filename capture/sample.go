package capture

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/marshalyard/yard/capture/internal/scrub"
)

const (
	// everyRank is the threshold of a stream that has not yet had to drop a sample.
	everyRank = math.MaxUint64
	// sampleOverhead is charged to MaxBytes for each sample, so that empty messages are bounded too.
	sampleOverhead = 64
)

// A stream is the calls of one codec on one Go type.
//
// Each call draws a random rank, and the stream holds the messages whose ranks are below its threshold. To make room it
// drops the highest, whose rank becomes the threshold. So early and late calls have the same chance, whichever limit
// is reached, and a call learns from one comparison that it is not sampled.
type stream struct {
	source     *source
	goType     reflect.Type
	countsOnly string // It says why the stream takes no samples, if it takes none.

	threshold atomic.Uint64
	encodes   atomic.Uint64
	decodes   atomic.Uint64
	tooLarge  atomic.Uint64

	// Recorder.mu guards these.
	samples   []*sample // They are sorted by rank.
	heldBytes int
	discarded uint64

	scrubber *scrub.Scrubber // Recorder.writing guards it.
}

type sample struct {
	rank    uint64
	decoded bool
	size    int

	// Once the sample is in a stream, Recorder.writing guards these.
	data       []byte
	isScrubbed bool
}

func compareRank(s *sample, rank uint64) int { return cmp.Compare(s.rank, rank) }

// offer gives a message its chance to be a sample.
func (r *Recorder) offer(s *stream, data []byte, decoded bool) {
	if len(data) > r.options.MaxMessageSize {
		s.tooLarge.Add(1)
		return
	}
	rank := rand.Uint64()
	if rank < s.threshold.Load() {
		r.keep(s, &sample{rank: rank, decoded: decoded, size: len(data) + sampleOverhead, data: bytes.Clone(data)})
	}
}

func (r *Recorder) keep(s *stream, added *sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if added.rank >= s.threshold.Load() || r.isClosed.Load() {
		return
	}
	i, _ := slices.BinarySearchFunc(s.samples, added.rank, compareRank)
	s.samples = slices.Insert(s.samples, i, added)
	s.heldBytes += added.size
	r.heldBytes += added.size
	if len(s.samples) > r.options.Samples {
		r.dropHighest(s)
	}
	for r.heldBytes > r.options.MaxBytes {
		largest := slices.MaxFunc(r.streams, func(a, b *stream) int { return cmp.Compare(a.heldBytes, b.heldBytes) })
		r.dropHighest(largest)
	}
}

// dropHighest makes room. The caller holds mu.
func (r *Recorder) dropHighest(s *stream) {
	last := len(s.samples) - 1
	s.threshold.Store(s.samples[last].rank)
	r.remove(s, last)
}

// remove takes a sample out of a stream. The caller holds mu.
func (r *Recorder) remove(s *stream, i int) {
	s.heldBytes -= s.samples[i].size
	r.heldBytes -= s.samples[i].size
	s.samples = slices.Delete(s.samples, i, i+1)
}

// discard removes a sample that could not be scrubbed, unless it has been dropped since.
func (r *Recorder) discard(s *stream, failed *sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.discarded++
	if i := slices.Index(s.samples, failed); i >= 0 {
		r.remove(s, i)
	}
}

// release frees the samples of a closed recorder, which its wrappers would otherwise keep alive. The caller holds writing.
func (r *Recorder) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.streams {
		s.samples = nil
		s.scrubber = nil
		s.heldBytes = 0
	}
	r.heldBytes = 0
}
