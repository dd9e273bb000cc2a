package rollout

import (
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
)

func TestAMeterCountsPastWhatALaneHolds(t *testing.T) {
	for size, n := range map[int]uint64{3: 1<<24 + 5, 1 << 30: 5000} {
		var m meter
		for range n {
			if lane := m.lane(7); lane.sampleDue() {
				m.countTimed(7, 1, size)
			} else {
				lane.count(size)
			}
		}
		if c := m.read(); c.Calls != n || c.Bytes != n*uint64(size) || c.Timed < n/200 || c.Timed > n/30 {
			t.Errorf("%d calls of %d bytes gave %d, %d, with %d timed", n, size, c.Calls, c.Bytes, c.Timed)
		}
	}
}

// atDepth calls f below so many frames of a hundred bytes or so.
func atDepth(depth int, f func()) byte {
	var frame [64]byte
	if depth == 0 {
		f()
		return 0
	}
	frame[depth%len(frame)] = atDepth(depth-1, f)
	return frame[0]
}

func TestOnlyASampleIsTimedAtAnyDepthOfTheStack(t *testing.T) {
	for depth := range 40 {
		s := between(t, Policy{}, codec.Limits{}, json.Default(), cbor.Default())
		atDepth(depth, func() { formatsOf(t, s, 1, 2000) })
		if timed := s.Status().Codecs[0].Encode.Timed; timed > 200 {
			t.Errorf("at depth %d, %d of 2,000 calls were timed", depth, timed)
		}
	}
}
