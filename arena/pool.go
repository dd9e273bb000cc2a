package arena

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// DefaultMaxCapacity is the most that a pooled arena may hold if the Pool sets no limit.
const DefaultMaxCapacity = 8 << 20

// leaseBatch is how many Arena values a pool allocates at a time.
const leaseBatch = 128

// A Pool recycles the chunks of released arenas. The zero value is ready, and it
// is safe for concurrent use.
type Pool struct {
	// MaxCapacity is the size in bytes past which a released arena is dropped, so
	// that one huge message does not pin its memory. Zero means DefaultMaxCapacity.
	MaxCapacity int

	idle                                      sync.Pool
	leased, released, created, dropped, bytes atomic.Uint64
}

// PoolStats counts a pool's use since it was made.
type PoolStats struct {
	Leased  uint64 // Leased counts the calls of Get.
	InUse   uint64 // InUse counts the leased arenas that are not yet released.
	Created uint64 // Created counts the calls of Get that found no memory to reuse.
	Dropped uint64 // Dropped counts the released arenas that were past MaxCapacity.
	Bytes   uint64 // Bytes adds up what the arenas had handed out when they were released.
}

// Stats returns the counters. It is safe for concurrent use.
func (p *Pool) Stats() PoolStats {
	released := p.released.Load() // It is read first, so that it cannot exceed leased.
	leased := p.leased.Load()
	return PoolStats{leased, leased - released, p.created.Load(), p.dropped.Load(), p.bytes.Load()}
}

// Get returns an empty arena with one holder. Its last Release gives the chunks back.
func (p *Pool) Get() *Arena {
	p.leased.Add(1)
	m, ok := p.idle.Get().(*memory)
	if !ok {
		p.created.Add(1)
		m = &memory{pool: p}
	}
	// No Arena value is handed out twice. Otherwise a stray second Release would
	// take the chunks from under their next owner.
	if len(m.leases) == 0 {
		m.leases = make([]Arena, leaseBatch)
	}
	a := &m.leases[0]
	m.leases = m.leases[1:]
	a.mem = m
	return a
}

func (p *Pool) put(m *memory) {
	p.released.Add(1)
	p.bytes.Add(uint64(m.stats().Used))
	m.reset()
	if m.stats().Capacity > cmp.Or(p.MaxCapacity, DefaultMaxCapacity) {
		p.dropped.Add(1)
		return
	}
	p.idle.Put(m)
}
