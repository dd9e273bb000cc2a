package arena_test

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/marshalyard/yard/arena"
)

func TestAllocIsAlignedZeroedAndDisjoint(t *testing.T) {
	a := arena.New()
	for round := range 3 {
		var pieces [][]byte
		for i := range 300 {
			size, align := 1+i*7%500, 1<<(i%13)
			b := a.Alloc(size, align)
			if address := reflect.ValueOf(b).Pointer(); len(b) != size || cap(b) != size || address%uintptr(align) != 0 {
				t.Fatalf("Alloc(%d, %d) = %d bytes, capacity %d, at %#x", size, align, len(b), cap(b), address)
			}
			if !bytes.Equal(b, make([]byte, size)) {
				t.Fatalf("round %d: piece %d is not zeroed", round, i)
			}
			copy(b, bytes.Repeat([]byte{byte(i) | 1}, size))
			pieces = append(pieces, b)
		}
		for i, b := range pieces {
			if bytes.Count(b, []byte{byte(i) | 1}) != len(b) {
				t.Fatalf("piece %d was overwritten", i)
			}
		}
		a.Reset()
	}
}

func TestMisuseOfAllocPanicsWithAReason(t *testing.T) {
	released := arena.New()
	_ = released.Release()
	for name, misuse := range map[string]func(){
		"negative size": func() { arena.New().Alloc(-1, 1) },
		"alignment 3":   func() { arena.New().Alloc(8, 3) },
		"alignment 0":   func() { arena.New().Alloc(8, 0) },
		"released":      func() { released.Alloc(8, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				cause := recover()
				if _, isRuntime := cause.(runtime.Error); cause == nil || isRuntime {
					t.Errorf("recovered %v", cause)
				}
			}()
			misuse()
		})
	}
}

func TestStatsCountBytesAndChunks(t *testing.T) {
	var a arena.Arena
	if a.Stats() != (arena.Stats{}) {
		t.Errorf("a new arena has %+v", a.Stats())
	}
	for range 1000 {
		a.Copy(make([]byte, 100))
	}
	arena.Of[uint64](&a).Make(10)
	a.Shared(func(side *arena.Arena) { side.Alloc(5, 1) })
	full := a.Stats()
	if full.Used != 100_085 || full.Capacity < full.Used || full.Capacity > 3*full.Used || full.Chunks < 4 || full.Chunks > 12 {
		t.Errorf("after 100,085 bytes: %+v", full)
	}
	a.Reset()
	if got := a.Stats(); got != (arena.Stats{Capacity: full.Capacity, Chunks: full.Chunks}) {
		t.Errorf("after Reset: %+v, before: %+v", got, full)
	}
}

func TestRepeatedWorkStopsAllocating(t *testing.T) {
	a := arena.New()
	work := func() {
		a.Reset()
		for size := 1; size < 1<<20; size *= 3 {
			a.Alloc(size, 8)
			arena.Of[*int](a).Make(size / 100)
		}
	}
	work()
	work()
	before := a.Stats()
	if allocs := testing.AllocsPerRun(10, work); allocs != 0 || a.Stats().Chunks != before.Chunks {
		t.Errorf("%v allocations; %+v, then %+v", allocs, before, a.Stats())
	}
}

func TestOutgrownChunksAreDropped(t *testing.T) {
	a := arena.New()
	for size := 20 << 20; size < 32<<20; size += 1 << 20 {
		a.Reset()
		arena.Of[byte](a).Take(size)
	}
	if stats := a.Stats(); stats.Capacity > 2*stats.Used {
		t.Errorf("%+v", stats)
	}
}

func TestTakeReturnsWhatWasWrittenToSpare(t *testing.T) {
	a := arena.New()
	r := arena.Of[int32](a)
	r.Make(3)
	room := r.Spare(5000)
	room[0], room[1] = 7, 8
	if got := r.Take(2); len(room) < 5000 || !reflect.DeepEqual(got, []int32{7, 8}) || a.Stats().Used != 20 {
		t.Errorf("room for %d, took %v, %+v", len(room), got, a.Stats())
	}
}

func TestPointersLiveUntilReset(t *testing.T) {
	type holder struct{ inner [1]*[64]byte }
	a := arena.New()
	var targets []weak.Pointer[[64]byte]
	for range 1000 {
		target := new([64]byte)
		arena.Of[holder](a).Take(1)[0].inner[0] = target
		targets = append(targets, weak.Make(target))
	}
	alive := func() (n int) {
		runtime.GC()
		for _, target := range targets {
			if target.Value() != nil {
				n++
			}
		}
		return n
	}
	before := alive()
	a.Reset()
	if after := alive(); before != 1000 || after != 0 {
		t.Errorf("%d alive before Reset and %d after", before, after)
	}
	runtime.KeepAlive(a)
}

func TestOnlyTheLastReleaseFrees(t *testing.T) {
	a := arena.New()
	text := a.Copy([]byte("shared"))
	var readers sync.WaitGroup
	for range 8 {
		if err := a.Retain(); err != nil {
			t.Fatal(err)
		}
		readers.Go(func() {
			if a.Released() || string(text) != "shared" {
				t.Error("freed while retained")
			}
			if err := a.Release(); err != nil {
				t.Error(err)
			}
		})
	}
	if err := a.Release(); err != nil {
		t.Fatal(err)
	}
	readers.Wait()
	if !a.Released() || !errors.Is(a.Release(), arena.ErrReleased) || !errors.Is(a.Retain(), arena.ErrReleased) {
		t.Error("use after the last Release is not reported")
	}
}
