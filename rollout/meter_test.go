package rollout

import "testing"

func TestAMeterCountsPastWhatALaneHolds(t *testing.T) {
	for size, n := range map[int]uint64{3: 1<<24 + 5, 1 << 30: 5000} {
		var m meter
		for range n {
			if lane := m.lane(); lane.sampleDue() {
				m.countTimed(1, size)
			} else {
				lane.count(size)
			}
		}
		if c := m.read(); c.Calls != n || c.Bytes != n*uint64(size) || c.Timed < n/200 || c.Timed > n/30 {
			t.Errorf("%d calls of %d bytes gave %d, %d, with %d timed", n, size, c.Calls, c.Bytes, c.Timed)
		}
	}
}
