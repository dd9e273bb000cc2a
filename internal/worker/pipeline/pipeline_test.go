package pipeline

import (
	"errors"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/worker"
)

func TestEveryValueOfAMessageIsCompared(t *testing.T) {
	c, err := newCargo(worker.Session{Codec: cbor.Default(), Values: []any{new("a"), new("b"), new("c")}})
	if err != nil {
		t.Fatal(err)
	}
	c.batch = 2
	data, _ := c.Marshal(&packet{number: 7})
	var whole packet
	if err := c.Unmarshal(data, &whole); err != nil || whole != (packet{number: 7}) {
		t.Fatalf("got %+v, %v", whole, err)
	}
	for i := range data {
		damaged, p := append([]byte(nil), data...), packet{}
		if damaged[i] ^= 1; c.Unmarshal(damaged, &p) == nil && p == whole {
			t.Errorf("a change to byte %d passes", i)
		}
	}
}

func TestLossesRepeatsAndDisorderAreCounted(t *testing.T) {
	var in inbox
	in.expect(Spell{First: 10, Count: 6})
	for _, number := range []int{9, 10, 12, 12, 11} {
		in.deliver(&packet{number: number}, nil)
	}
	in.deliver(nil, errors.New("unusable"))
	in.deliver(&packet{number: 15}, nil)
	if got := in.collect(time.Hour); got.Received != 6 || got.Corrupt != 3 || got.Fault != "a message came twice or out of order" {
		t.Errorf("got %+v", got)
	}
}

func TestLatencyCountsFromTheScheduledTime(t *testing.T) {
	var in inbox
	in.expect(Spell{Count: 1, Rate: 1, Start: time.Now().Add(-time.Minute)})
	in.deliver(new(packet), nil)
	if got := in.collect(time.Hour).Latency.P50; got < time.Minute {
		t.Errorf("got %v", got)
	}
}
