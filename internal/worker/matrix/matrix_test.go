package matrix

import (
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/lab/edgecases"
)

func TestACaseThatSpinsIsHung(t *testing.T) {
	var over atomic.Bool
	defer over.Store(true)
	cell := watch(func() edgecases.Cell {
		for !over.Load() {
			runtime.Gosched()
		}
		return edgecases.Cell{}
	}, 50*time.Millisecond)
	if cell.Outcome != edgecases.Hung {
		t.Errorf("got %v", cell)
	}
}

// This comes last, since the runtime keeps what it has mapped.
func TestMemoryIsCappedWithoutTheSystemsHelp(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("cannot map that much")
	}
	size := MemoryCap
	cell := watch(func() edgecases.Cell {
		runtime.KeepAlive(make([]byte, size)) // never touched
		return edgecases.Cell{Outcome: edgecases.Refused}
	}, CPUCap)
	if cell != OutOfMemory {
		t.Errorf("got %v", cell)
	}
}
