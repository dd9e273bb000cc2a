package kafka

import (
	"context"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// watchingHook takes a record's channel while Produce is running, as franz-go's wait for a new topic can.
type watchingHook struct{ done <-chan struct{} }

func (h *watchingHook) OnProduceRecordBuffered(r *kgo.Record) { h.done = r.Context.Done() }

func TestAContextThatEndsAfterTheCallWakesNobodyInTheClient(t *testing.T) {
	_, options := newFake(t, "orders")
	var hook watchingHook
	options.Client = append(options.Client, kgo.WithHooks(&hook))
	p := producer[int](t, "orders", options)
	ctx, cancel := context.WithCancel(t.Context())
	check(t, p.SendAsync(ctx, "", new(1), nil))
	cancel()
	check(t, p.Flush(patient(t)))
	select {
	case <-hook.done:
		t.Error("the channel is closed")
	default:
	}
}
