package worker

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/marshalyard/yard/internal/lab"
)

// profile encodes and decodes once for each kind of profile, so that neither shows the other's work.
func profile(subject lab.Subject, r Request) error {
	work := func() error {
		for start, runs := time.Now(), 1; time.Since(start) < r.Length/2; {
			encoding, err1 := subject.Time(lab.Encode, runs)
			decoding, err2 := subject.Time(lab.Decode, runs)
			if err := errors.Join(err1, err2); err != nil {
				return err
			}
			if encoding.Wall+decoding.Wall < r.Length/20 {
				runs *= 2
			}
		}
		return nil
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	err := work()
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	runtime.MemProfileRate = 64 << 10
	if err := work(); err != nil {
		return err
	}
	runtime.GC() // The profile shows the heap as of the last collection.
	return errors.Join(pprof.Lookup("allocs").WriteTo(&heap, 0), os.WriteFile(r.CPU, cpu.Bytes(), 0o644), os.WriteFile(r.Heap, heap.Bytes(), 0o644))
}
