package lab

import (
	"os"
	"runtime"
	"sync"
)

// mostWarmed bounds the memory that warmHeap touches, since the heap's goal has no bound when the collector is off.
const mostWarmed = 64 << 20

// warmHeap touches the memory that the heap will grow into before its next collection, once in a process.
// A service has long done so. In a new process, a fast codec would spend as long on page faults as on its work.
var warmHeap = sync.OnceFunc(func() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	room := make([]byte, min(stats.NextGC, mostWarmed))
	for i := 0; i < len(room); i += os.Getpagesize() {
		room[i] = 1
	}
	runtime.KeepAlive(room)
	runtime.GC()
})
