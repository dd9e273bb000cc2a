package rollout

import (
	"bytes"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestTheCanaryWaitsForCleanComparisonsOfEachOperation(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{ShadowPercent: 100, CanaryPercent: 30, CleanComparisons: new(10)})
	for i := range 10 {
		if s.Status().State != Shadowing {
			t.Fatalf("the canary started after %d", i)
		}
		s.write(i)
	}
	if status := s.Status(); status.State != Canary || status.Encode.CanaryPercent != 30 || status.Decode.CanaryPercent != 0 {
		t.Fatalf("got %+v", status)
	}

	// One mismatch is too few to roll back on, but enough to stop.
	s.candidate.encodes = func(any) (any, error) { return 2, nil }
	for i := 0; s.seen().Shadow.Mismatched == 0; i++ {
		_, _, _ = s.Marshal(fmt.Sprint(i), 1)
	}
	if s.Status().State != Shadowing {
		t.Errorf("got %+v", s.Status())
	}
}

func TestTheShadowComparesValuesAndNotBytes(t *testing.T) {
	type event struct {
		At     time.Time
		Tags   []string
		Count  any
		Secret string `json:"-"`
	}
	utc, zoned := event{At: time.Unix(1, 0).UTC(), Tags: []string{}, Count: 3, Secret: "s"}, event{At: time.Unix(1, 0).In(time.FixedZone("", 3600*5+60))}
	for _, c := range []struct {
		stable, candidate codec.Codec
		v                 any
		allow             bool
		want              string
	}{
		{stdjson.Codec(), msgpack.Default(), utc, false, ""},
		{stdjson.Codec(), msgpack.Default(), &zoned, false, "/At drops time offsets"},
		{stdjson.Codec(), msgpack.Default(), &zoned, true, ""},
		{stdjson.Codec(), gob.Codec(), &utc, false, `/Secret leaks json:"-" fields`},
		{stdjson.Codec(), msgpack.Default(), &struct{ PIN pin }{"1234"}, false, ""},
		{stdjson.Codec(), vmihailenco.Codec(), &struct{ PIN pin }{"1234"}, false, "/PIN writes text that a type's own marshaler hides"},
		{msgpack.Default(), vmihailenco.Codec(), map[string]any{"a": 1.0, "b": 2, "c": utc.Tags}, false, ""},
	} {
		if got := shadowOnce(t, c.stable, c.candidate, c.v, c.allow); got != c.want {
			t.Errorf("%s: got %q, want %q", c.candidate.Name(), got, c.want)
		}
	}
}

// A pin redacts itself.
type pin string

func (pin) MarshalJSON() ([]byte, error) { return []byte(`"***"`), nil }

// shadowOnce encodes v under the shadow, and returns the mismatches.
func shadowOnce(t *testing.T, stable, candidate codec.Codec, v any, allowOffsets bool) string {
	t.Helper()
	policy := Policy{Stable: stable.Name(), Candidate: candidate.Name(), ShadowPercent: 100, AllowOffsets: allowOffsets}
	s, err := New(policy, []codec.Codec{candidate, stable}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	_, contentType, err := s.Marshal("", v)
	seen := s.Status().Codecs[0]
	if err != nil || contentType != stable.ContentType() || seen.Shadow.Clean+seen.Shadow.Mismatched != 1 {
		t.Errorf("%s: got %+v and %v", candidate.Name(), seen.Shadow, err)
	}
	mismatches := ""
	for _, m := range seen.Mismatches {
		mismatches += m.Path + " " + m.What
	}
	return mismatches
}

func TestPathsHoldNoDataAndAreBounded(t *testing.T) {
	type account struct {
		Balances map[string]int `json:"balances"`
		Next     *account       `json:"next"`
	}
	for _, format := range []string{mediatype.JSON, mediatype.CBOR} {
		s := newStage(t, format, Policy{ShadowPercent: 100, MaxMismatchPercent: 100})
		var want, changed *account
		for i := range 100 {
			want, changed = &account{map[string]int{"alice": 1234}, want}, &account{map[string]int{"alice": 5678 + i}, changed}
			s.candidate.encodes = func(any) (any, error) { return changed, nil }
			if _, _, err := s.Marshal("", want); err != nil {
				t.Fatal(err)
			}
		}
		seen := s.seen().Mismatches
		text := fmt.Sprint(seen, s.logs.String())
		if len(seen) > maxPaths+1 || seen[0] != (Mismatch{"/balances/*", "changes values", 100}) || strings.Contains(text, "alice") || strings.Contains(text, "=1234") {
			t.Errorf("%s: got %s", format, text)
		}
	}
}

func TestTheShadowKeepsAwayFromTheCallersMemory(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{ShadowPercent: 100})
	s.candidate.decoded = func(v any) error { clear(*v.(*map[string]int)); return nil }
	var got map[string]int
	if err := s.Unmarshal("", mediatype.JSON, []byte(`{"a":1}`), &got); err != nil || !slices.Equal(slices.Collect(maps.Keys(got)), []string{"a"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if seen := s.seen(); seen.Shadow.Mismatched != 1 || seen.Shadow.CandidateTime != time.Microsecond {
		t.Errorf("the comparison was not over when the call returned: %+v", seen.Shadow)
	}
}

func TestTheShadowsMemoryGrowsInLineWithADeepMessage(t *testing.T) {
	allocated := func(candidate codec.Codec, depth int) float64 {
		level := `{"` + strings.Repeat("k", 120) + `":`
		v := annotated{"a", []byte(strings.Repeat(level, depth) + "1.0" + strings.Repeat("}", depth))}
		s := between(t, Policy{ShadowPercent: 100}, codec.Limits{}, stdjson.Codec(), candidate)
		runtime.GC() // Two collections empty the pools, so that both depths pay for their buffers.
		runtime.GC()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := s.Marshal("", &v)
		runtime.ReadMemStats(&after)
		if seen := s.Status().Codecs[1].Shadow; err != nil || seen.Clean != 1 {
			t.Fatalf("%s: got %+v, %v", candidate.Name(), seen, err)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	respells := &puppet{Codec: stdjson.Codec(), name: "respells", clock: new(time.Time)}
	respells.encodes = func(v any) (any, error) {
		return annotated{"a", bytes.Replace(v.(*annotated).Note, []byte("1.0"), []byte("1.00"), 1)}, nil
	}
	for _, candidate := range []codec.Codec{msgpack.Default(), respells} {
		if growth := allocated(candidate, 2000) / allocated(candidate, 250); growth > 20 {
			t.Errorf("%s: 8 times the depth took %.0f times the memory", candidate.Name(), growth)
		}
	}
}
