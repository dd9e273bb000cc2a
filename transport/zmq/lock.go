//go:build zmq

package zmq

import (
	"context"
	"sync/atomic"
)

// A turn is a lock whose wait a context can end. A channel alone would cost a small message a tenth of its time.
type turn struct {
	taken   atomic.Bool
	waiting atomic.Int32
	freed   chan struct{} // with room for one
}

func (t *turn) take(ctx context.Context) error {
	if t.taken.CompareAndSwap(false, true) {
		return nil
	}
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	for !t.taken.CompareAndSwap(false, true) {
		select {
		case <-t.freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (t *turn) release() {
	if t.taken.Store(false); t.waiting.Load() > 0 {
		select {
		case t.freed <- struct{}{}:
		default:
		}
	}
}
