package arena_test

import (
	"errors"
	"testing"

	"github.com/marshalyard/yard/arena"
)

// reuses counts how often memory of the given size comes back from the pool. Under
// the race detector, sync.Pool drops some at random.
func reuses(t *testing.T, pool *arena.Pool, size int) (n int) {
	for range 50 {
		a := pool.Get()
		if stats := a.Stats(); stats.Used != 0 {
			t.Fatalf("a pooled arena is not empty: %+v", stats)
		} else if stats.Capacity >= size {
			n++
		}
		a.Alloc(size, 1)
		if err := a.Release(); err != nil {
			t.Fatal(err)
		}
	}
	return n
}

func TestPoolKeepsSmallArenasAndDropsOversizedOnes(t *testing.T) {
	pool := &arena.Pool{MaxCapacity: 64 << 10}
	if small, large := reuses(t, pool, 10_000), reuses(t, pool, 100_000); small == 0 || large != 0 {
		t.Errorf("reused %d small and %d oversized arenas", small, large)
	}
}

func TestASecondReleaseDoesNotHarmTheNextOwner(t *testing.T) {
	var pool arena.Pool
	for range 300 {
		first := pool.Get()
		first.Alloc(10, 1)
		if err := first.Release(); err != nil {
			t.Fatal(err)
		}
		second := pool.Get()
		second.Alloc(10, 1)
		first.Reset()
		if err := first.Release(); !errors.Is(err, arena.ErrReleased) || second.Released() || second.Stats().Used != 10 {
			t.Fatalf("second Release: %v; the next owner has %+v", err, second.Stats())
		}
	}
}

func TestAPoolCountsItsUse(t *testing.T) {
	p := arena.Pool{MaxCapacity: 1 << 16}
	small, large, kept := p.Get(), p.Get(), p.Get()
	small.Alloc(100, 1)
	large.Alloc(1<<20, 1)
	for _, a := range []*arena.Arena{small, large, large} {
		_ = a.Release()
	}
	if got := p.Stats(); got != (arena.PoolStats{Leased: 3, InUse: 1, Created: 3, Dropped: 1, Bytes: 100 + 1<<20}) || kept.Released() {
		t.Errorf("got %+v", got)
	}
}
