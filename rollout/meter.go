package rollout

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
)

// A meter counts one codec's calls of one operation.
type meter struct {
	// lanes counts the calls that succeeded. They are spread out so that goroutines seldom contend.
	lanes    [64]lane
	failures [causes]atomic.Uint64
	// buckets is a histogram of the timed calls, and total is the sum of their times.
	buckets [timeBuckets + 1]atomic.Uint64
	total   atomic.Int64

	// calls and bytes hold what has been moved out of the lanes. mu guards them, and no call waits for it.
	mu           sync.Mutex
	calls, bytes uint64
}

// A lane has a cache line to itself, so that busy goroutines seldom share one. Its word holds
// calls in the high 24 bits and bytes in the low 40, so that one instruction counts both.
type lane struct {
	word atomic.Uint64
	_    [56]byte
}

const (
	oneCall = 1 << 40
	// nearlyFull has the top five bits of each count. A lane with any of them set is emptied,
	// long before either count could overflow.
	nearlyFull = 0xF8<<56 | 0xF8<<32
)

// lane returns the lane for a result of mem.Lane. That result depends on the depth of the stack, so a call
// takes it once. If the call counted itself in another lane than it asked, a sample would stay due for ever.
func (m *meter) lane(number uint32) *lane { return &m.lanes[number%uint32(len(m.lanes))] }

// sampleDue reports whether to time the lane's next call, which is true of one in 128.
// It hashes the count of calls, so that the sample has no rhythm that traffic could share.
func (l *lane) sampleDue() bool { return (l.word.Load()/oneCall)*0x9E3779B97F4A7C15>>57 == 0 }

// count counts a call that succeeded, with the size of its message.
func (l *lane) count(bytes int) { l.word.Add(oneCall + uint64(bytes)) }

// served returns the totals of the calls that succeeded.
func (m *meter) served() (calls, bytes uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, bytes = m.calls, m.bytes
	for i := range m.lanes {
		word := m.lanes[i].word.Load()
		calls, bytes = calls+word/oneCall, bytes+word%oneCall
	}
	return calls, bytes
}

// The buckets' upper bounds start at firstBound and double, up to about 8 seconds.
const (
	firstBound  = 125 * time.Nanosecond
	timeBuckets = 27
)

// countTimed counts a call that was timed. It also empties a lane that is nearly full, which spares the fast path that test.
func (m *meter) countTimed(laneNumber uint32, took time.Duration, bytes int) {
	lane := m.lane(laneNumber)
	lane.count(bytes)
	needsEmptying := lane.word.Load()&nearlyFull != 0
	if needsEmptying && m.mu.TryLock() {
		word := lane.word.Swap(0)
		m.calls, m.bytes = m.calls+word/oneCall, m.bytes+word%oneCall
		m.mu.Unlock()
	}
	took = max(took, 1)
	m.buckets[min(bits.Len64(uint64((took-1)/firstBound)), timeBuckets)].Add(1)
	m.total.Add(int64(took))
}

// A cause says why a call failed.
type cause uint8

const (
	causeInput  cause = iota // The input or the value was bad, for all that is known.
	causeCodec               // The codec failed where another one succeeded.
	causePanic               // The codec panicked.
	causeReport              // A reader called ReportFailure.
	causes                   // The number of causes.
)
