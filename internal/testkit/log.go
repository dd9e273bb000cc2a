package testkit

import (
	"strings"
	"sync"
)

// A Log collects what goroutines say.
type Log struct {
	mu    sync.Mutex
	lines []string
}

// Report adds an error.
func (l *Log) Report(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, err.Error())
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.lines, "\n")
}
