// Package matrix is the inside of `yard check --matrix`, in a measuring program: it runs
// the cases of package awkward on one codec, with caps on memory and time.
package matrix

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab/clock"
	"github.com/marshalyard/yard/internal/lab/docbench"
	"github.com/marshalyard/yard/internal/lab/edgecases"
	"github.com/marshalyard/yard/internal/worker"
)

// Op is the extension's kind of request.
const Op worker.Op = "matrix"

// The caps on a process. Its stack has Go's usual limit, and the memory leaves room for that.
const (
	MemoryCap int64 = 2 << 30
	CPUCap          = 20 * time.Second // The cap applies to each case.
)

// A Request asks for one cell.
type Request struct {
	Codec    string
	Document bool // Document reports whether Codec names a library of the document mode.
	Case     string
}

// A Reply is the cell. After a fatal outcome the process is of no more use.
type Reply struct {
	edgecases.Cell
	Unavailable string // Unavailable says why the codec cannot run here.
}

func init() {
	worker.Extensions[Op] = func(s worker.Session) (worker.Extension, error) {
		// Some codecs give times in the local zone, and idle cores would spend the CPU cap on collecting.
		time.Local = time.UTC
		runtime.GOMAXPROCS(1)
		cases := edgecases.Cases()
		return worker.Extend(func(r Request) (Reply, error) {
			i := slices.IndexFunc(cases, func(c edgecases.Case) bool { return c.Name == r.Case })
			if i < 0 {
				return Reply{}, fmt.Errorf("no case %q", r.Case)
			}
			return answer(s, r, cases[i]), nil
		}), capMemory()
	}
}

func answer(s worker.Session, r Request, c edgecases.Case) Reply {
	if r.Document {
		library, err := docbench.Open(r.Codec)
		if err != nil {
			return Reply{Unavailable: err.Error()}
		}
		return Reply{Cell: watch(func() edgecases.Cell { return c.OnLibrary(library) }, CPUCap)}
	}
	codec := s.Codec
	if plain := withDefaults(r.Codec); plain != nil {
		codec = plain
	}
	if codec == nil {
		return Reply{Unavailable: "it has no code of its own for this Go release or processor"}
	}
	return Reply{Cell: watch(func() edgecases.Cell { return c.OnCodec(codec) }, CPUCap)}
}

// OutOfMemory is the cell of a process that passed MemoryCap.
var OutOfMemory = edgecases.Cell{Outcome: edgecases.OutOfMemory, Detail: "killed: it asked for more than " + display.Size(MemoryCap) + " of memory"}

// watch gives up on a case that passes a cap. It counts CPU time, which a busy machine does not stretch.
func watch(run func() edgecases.Cell, limit time.Duration) edgecases.Cell {
	start, done := clock.CPU(), make(chan edgecases.Cell, 1)
	go func() { done <- run() }()
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case cell := <-done:
			if overCap() {
				return OutOfMemory
			}
			return cell
		case <-ticks:
			if overCap() {
				return OutOfMemory
			}
			if clock.CPU()-start > limit {
				return edgecases.Cell{Outcome: edgecases.Hung, Detail: fmt.Sprintf("no answer after %v of CPU time", limit)}
			}
		}
	}
}
