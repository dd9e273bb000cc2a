package kafka

import (
	"context"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// An outgoing is a record with its context, so that one allocation serves both.
type outgoing struct {
	kgo.Record
	caller caller
}

// A caller is the context of one call of Produce. It differs from the user's in two ways.
//
// It cannot end once the call has returned, because franz-go fails all the records of a
// partition, whoever sent them, if the first one's context ends.
//
// It also notices when the call gives up on a full buffer. franz-go tells only the promise of
// that, later and on another goroutine, but it asks Err for the reason before it returns.
type caller struct {
	context.Context
	// state is nil until franz-go waits on the context, which few calls do. It ends as queued or abandoned.
	state atomic.Pointer[wait]
}

// A wait passes on the end of the user's context, until it is stopped.
type wait struct {
	done chan struct{}
	stop func() bool
}

// These are a caller's final states.
var queued, abandoned = new(wait), new(wait)

// produce queues the record. It returns false if ctx ended first, and the promise must then ignore the record.
func (o *outgoing) produce(ctx context.Context, client *kgo.Client, promise func(*kgo.Record, error)) bool {
	c := &o.caller
	c.Context = ctx
	client.Produce(c, &o.Record, promise)
	for {
		state := c.state.Load()
		if state == abandoned {
			return false
		}
		if !c.state.CompareAndSwap(state, queued) {
			continue
		}
		if state != nil {
			state.stop()
		}
		return true
	}
}

func (c *caller) Done() <-chan struct{} {
	if state := c.state.Load(); state != nil {
		return state.done
	}
	w := &wait{done: make(chan struct{})}
	w.stop = context.AfterFunc(c.Context, func() { close(w.done) })
	isFirst := c.state.CompareAndSwap(nil, w)
	if !isFirst {
		w.stop()
	}
	return c.state.Load().done
}

func (c *caller) Err() error {
	err, state := c.Context.Err(), c.state.Load()
	isWaiting := state != nil && state != queued
	if err != nil && isWaiting {
		c.state.CompareAndSwap(state, abandoned)
	}
	return err
}

type callerKey struct{}

// Value finds the caller under callerKey, even after a hook has wrapped a record's context.
func (c *caller) Value(key any) any {
	if key == (callerKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// wasAbandoned reports whether the record's sender has been given an error already.
func wasAbandoned(r *kgo.Record) bool {
	c, ok := r.Context.Value(callerKey{}).(*caller)
	return ok && c.state.Load() == abandoned
}
