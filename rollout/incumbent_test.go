package rollout

import (
	"errors"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
)

func TestTheIncumbentIsTheCodecThatNewWasGiven(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{CanaryPercent: 100})
	if got := s.Incumbent("application/json; charset=utf-8"); got != s.stable {
		t.Errorf("JSON has %v", got)
	}
	if got := s.Incumbent(mediatype.CBOR); got != nil {
		t.Errorf("CBOR has %v", got)
	}
	if err := s.UnmarshalWith("", mediatype.CBOR, asCBOR, new(workload.Order), nil); !errors.Is(err, ErrContentType) {
		t.Errorf("got %v", err)
	}
}

func TestUnmarshalWithKeepsTheTargetAndStillTriesTheCandidate(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{ShadowPercent: 100})
	s.candidate.decoded = func(v any) error {
		v.(*workload.Order).Note = "changed"
		return nil
	}
	calls := s.callsUntilRollback(func(int) string {
		data, got := []byte("{}"), workload.Order{Note: "default"}
		err := s.UnmarshalWith("", mediatype.JSON, data, &got, func(c codec.Codec) error { return c.Unmarshal(data, &got) })
		if err != nil || got.Note != "default" {
			t.Fatalf("got %q, %v", got.Note, err)
		}
		return mediatype.JSON
	})
	if calls == 0 {
		t.Error("a candidate that changes data was not rolled back")
	}
}
