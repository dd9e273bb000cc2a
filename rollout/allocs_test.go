//go:build !race

package rollout

import (
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestWithoutAShadowACallNeitherAllocatesNorWaitsForTheLock(t *testing.T) {
	s, err := New(Policy{Stable: "yard/json", Candidate: "yard/cbor", CanaryPercent: 50, MaxSlowdown: 1e6}, []codec.Codec{json.Default(), cbor.Default()}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	buffer, number, input := make([]byte, 0, 4096), 0, []byte("7")
	calls := func() {
		for range 1000 {
			_, _, _ = s.Append(buffer, "", &order)
			_ = s.Unmarshal("key", mediatype.JSON, input, &number)
		}
	}
	if allocs := testing.AllocsPerRun(5, calls); allocs != 0 || number != 7 {
		t.Errorf("%v allocations in 2,000 calls", allocs)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trial.nextTick.Store(0)
	calls()
}
