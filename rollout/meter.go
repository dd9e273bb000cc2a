package rollout

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A meter counts one codec's calls of one operation.
type meter struct {
	lanes    [64]lane
	failures [causes]atomic.Uint64
	// Of the sampled calls:
	buckets [timeBuckets + 1]atomic.Uint64
	total   atomic.Int64

	// What has been moved out of the lanes. No call waits for mu.
	mu           sync.Mutex
	calls, bytes uint64
}

// A lane has a cache line to itself, so that busy goroutines seldom share one. It holds
// calls and bytes in one word, to be counted in one instruction.
type lane struct {
	word atomic.Uint64
	_    [56]byte
}

const (
	oneCall = 1 << 40
	// A lane is emptied long before either count could overflow.
	nearlyFull = 0xF8<<56 | 0xF8<<32
)

func (m *meter) lane() *lane { return &m.lanes[mem.Lane()%uint32(len(m.lanes))] }

// due picks one call in 128 for timing, in no rhythm that traffic could share.
func (l *lane) due() bool { return (l.word.Load()/oneCall)*0x9E3779B97F4A7C15>>57 == 0 }

func (l *lane) count(bytes int) { l.word.Add(oneCall + uint64(bytes)) }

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

// observe counts a call that was timed.
func (m *meter) observe(took time.Duration, bytes int) {
	lane := m.lane()
	if lane.count(bytes); lane.word.Load()&nearlyFull != 0 && m.mu.TryLock() {
		word := lane.word.Swap(0)
		m.calls, m.bytes = m.calls+word/oneCall, m.bytes+word%oneCall
		m.mu.Unlock()
	}
	took = max(took, 1)
	m.buckets[min(bits.Len64(uint64((took-1)/firstBound)), timeBuckets)].Add(1)
	m.total.Add(int64(took))
}

type cause uint8

const (
	badInput cause = iota
	codecError
	aPanic
	readerReport
	causes
)
