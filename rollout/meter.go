package rollout

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/mem"
)

// A meter counts one codec's calls of one operation, without a lock.
type meter struct {
	lanes    [64]lane
	failures [causes]atomic.Uint64
	// Of the sampled calls:
	buckets [timeBuckets + 1]atomic.Uint64
	total   atomic.Int64
}

// A lane has a cache line to itself, so that busy goroutines seldom share one.
type lane struct {
	calls, bytes atomic.Uint64
	_            [48]byte
}

func (m *meter) lane() *lane { return &m.lanes[mem.Lane()%uint32(len(m.lanes))] }

// due picks one call in 64 for timing, in no rhythm that traffic could share.
func (l *lane) due() bool { return l.calls.Load()*0x9E3779B97F4A7C15>>58 == 0 }

func (l *lane) count(bytes int) {
	l.calls.Add(1)
	l.bytes.Add(uint64(bytes))
}

func (m *meter) served() (calls, bytes uint64) {
	for i := range m.lanes {
		calls, bytes = calls+m.lanes[i].calls.Load(), bytes+m.lanes[i].bytes.Load()
	}
	return calls, bytes
}

// The buckets' upper bounds start at firstBound and double, up to about 8 seconds.
const (
	firstBound  = 125 * time.Nanosecond
	timeBuckets = 27
)

func (m *meter) observe(took time.Duration) {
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
