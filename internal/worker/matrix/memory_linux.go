package matrix

import (
	"fmt"
	"syscall"
)

// capMemory limits writable memory. A limit on address space would also count what the runtime only reserves.
func capMemory() error {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	if err == nil {
		limit.Cur = min(limit.Cur, uint64(MemoryCap))
		err = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
	}
	if err != nil {
		return fmt.Errorf("cannot cap the process's memory: %w: run yard where setrlimit is allowed", err)
	}
	return nil
}
