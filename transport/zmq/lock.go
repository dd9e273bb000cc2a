//go:build zmq

package zmq

import (
	"context"
	"sync/atomic"
)

// A callLock is a lock whose wait a context can end. A channel alone would cost a small message a tenth of its time.
type callLock struct {
	taken   atomic.Bool
	waiting atomic.Int32
	freed   chan struct{} // It has room for one, and wakes a waiter.
}

func (l *callLock) take(ctx context.Context) error {
	if l.taken.CompareAndSwap(false, true) {
		return nil
	}
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	for !l.taken.CompareAndSwap(false, true) {
		select {
		case <-l.freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (l *callLock) release() {
	l.taken.Store(false)
	if l.waiting.Load() > 0 {
		select {
		case l.freed <- struct{}{}:
		default:
		}
	}
}
