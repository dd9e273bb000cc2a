package soak

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
)

// resident returns the process's bytes in physical memory, or 0.
func resident() uint64 {
	var size, pages, kibibytes uint64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &size, &pages)
	} else if runtime.GOOS != "windows" {
		text, _ = exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(os.Getpid())).Output()
		_, _ = fmt.Sscan(string(text), &kibibytes)
	}
	return pages*uint64(os.Getpagesize()) + kibibytes<<10
}
