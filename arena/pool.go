package arena

import (
	"cmp"
	"sync"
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

	idle sync.Pool
}

// Get returns an empty arena with one holder. Its last Release gives the chunks back.
func (p *Pool) Get() *Arena {
	m, ok := p.idle.Get().(*memory)
	if !ok {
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
	if m.stats().Capacity <= cmp.Or(p.MaxCapacity, DefaultMaxCapacity) {
		p.idle.Put(m)
	}
}
