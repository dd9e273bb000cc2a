package rollout

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
)

var faults = map[string]func(){"errs": nil, "panics": func() { panic("on " + order.UserID) }}

func breakCodec(p *puppet, how string) {
	fail := func() error {
		if faults[how] != nil {
			faults[how]()
		}
		return errors.New("cannot handle " + order.UserID)
	}
	p.encodes = func(any) (any, error) { return nil, fail() }
	p.decoded = func(any) error { return fail() }
}

func TestARollbackNamesTheFieldThatTheCandidateCannotUse(t *testing.T) {
	type unnumbered struct{ Name string }
	for _, policy := range []Policy{{ShadowPercent: 100}, {CanaryPercent: 100}} {
		s := newStage(t, mediatype.CBOR, policy)
		s.candidate.encodes = func(any) (any, error) { return protobuf.Marshal(&unnumbered{}) }
		if s.callsUntilRollback(s.write) == 0 || !strings.Contains(s.rollbacks[0].Reason, "field Name of rollout.unnumbered has no number") {
			t.Errorf("%+v: got %+v", policy, s.rollbacks)
		}
	}
}

func TestACandidateThatErrsOrPanicsIsRolledBackAndNoCallFails(t *testing.T) {
	for how := range faults {
		for _, c := range []struct {
			format string
			decode bool
			policy Policy
		}{
			{mediatype.CBOR, false, Policy{CanaryPercent: 10}}, {mediatype.JSON, false, Policy{CanaryPercent: 100}},
			{mediatype.JSON, true, Policy{CanaryPercent: 10}}, {mediatype.CBOR, false, Policy{ShadowPercent: 50, CanaryPercent: 10}},
			{mediatype.JSON, true, Policy{ShadowPercent: 50}},
		} {
			s := newStage(t, c.format, c.policy)
			breakCodec(s.candidate, how)
			call := map[bool]func(int) string{false: s.write, true: s.read}[c.decode]
			if s.callsUntilRollback(call) == 0 || s.candidate.calls != 100 || s.rollbacks[0].Guardrail != Errors {
				t.Fatalf("%s, %+v: %d calls to the candidate, and %+v", how, c, s.candidate.calls, s.rollbacks)
			}
			for i := range 500 {
				call(i)
			}
			if logs := s.logs.String(); s.candidate.calls != 100 || len(s.rollbacks) != 1 || !strings.Contains(logs, "codec rolled back") || strings.Contains(logs, order.UserID) {
				t.Errorf("%s, %+v: %d calls; logs:\n%s", how, c, s.candidate.calls, logs)
			}
		}
	}
}

func TestACandidateThatChangesDataIsCaughtBeforeAnyCallerSeesIt(t *testing.T) {
	cheapen := func(o workload.Order) *workload.Order {
		o.Items = slices.Clone(o.Items)
		o.Items[0].Price = math.Floor(o.Items[0].Price)
		return &o
	}
	for _, format := range []string{mediatype.JSON, mediatype.CBOR} {
		for _, decode := range []bool{false, true} {
			s := newStage(t, format, Policy{ShadowPercent: 20, CanaryPercent: 100})
			call := s.write
			if s.candidate.encodes = func(v any) (any, error) { return cheapen(*v.(*workload.Order)), nil }; decode {
				call, s.candidate.encodes = s.read, nil
				s.candidate.decoded = func(v any) error { *v.(*workload.Order) = *cheapen(order); return nil }
			}
			if s.callsUntilRollback(call) == 0 {
				t.Fatalf("%s: no rollback", format)
			}
			r, seen := s.rollbacks[0], s.seen()
			if r.Guardrail != Mismatches || !slices.Equal(r.Paths, []string{"/items/*/price"}) || seen.Shadow.Mismatched != 100 || seen.Encode.Calls+seen.Decode.Calls != 0 {
				t.Errorf("%s: got %+v after %+v", format, r, seen)
			}
		}
	}
}

func TestASlowCandidateIsRolledBack(t *testing.T) {
	for _, c := range []struct {
		policy Policy
		takes  time.Duration
		within int
	}{
		{Policy{CanaryPercent: 50}, 2100, 430}, {Policy{CanaryPercent: 100}, 2100, 200}, {Policy{ShadowPercent: 100}, 2100, 100},
		{Policy{CanaryPercent: 50}, 1900, 0}, {Policy{CanaryPercent: 50, MaxSlowdown: 5}, 4000, 0},
	} {
		for _, format := range []string{mediatype.JSON, mediatype.CBOR} {
			s := newStage(t, format, c.policy)
			s.candidate.takes = c.takes
			call := map[string]func(int) string{mediatype.JSON: s.read, mediatype.CBOR: s.write}[format]
			if n := s.callsUntilRollback(call); n > c.within || c.within > 0 && (n == 0 || s.rollbacks[0].Guardrail != Slowdown) {
				t.Errorf("%s, %+v: %+v after %d calls", format, c, s.rollbacks, n)
			}
		}
	}
}

func TestASlowdownIsStillNoticedOnceTheCanaryHasEveryCall(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{ShadowPercent: 100, CanaryPercent: 100})
	if s.callsUntilRollback(s.write) != 0 {
		t.Fatal(s.rollbacks)
	}
	s.clock, s.candidate.takes = s.clock.Add(time.Hour), time.Millisecond
	if n := s.callsUntilRollback(s.write); n == 0 || n > 800 {
		t.Errorf("after %d calls", n)
	}
}

func TestTheWindowSlidesAndNeedsItsMinimum(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 100, MaxErrorPercent: new(10.0)})
	burst := func(good, bad int) {
		for i := range good + bad {
			if s.candidate.encodes = nil; i >= good {
				breakCodec(s.candidate, "errs")
			}
			s.write(i)
		}
	}
	for range 3 {
		burst(0, 99)
		s.clock = s.clock.Add(61 * time.Second)
	}
	if burst(4000, 400); len(s.rollbacks) > 0 {
		t.Fatal(s.rollbacks)
	}
	// Old successes do not hide new errors.
	s.clock = s.clock.Add(61 * time.Second)
	if burst(0, 100); len(s.rollbacks) != 1 || !strings.HasPrefix(s.rollbacks[0].Reason, "100 of 100 calls to encode") {
		t.Error(s.rollbacks)
	}
}

type explosive struct{}

func (*explosive) UnmarshalJSON([]byte) error { panic("in the type's own method") }

func TestWhatIsTheClientsFaultCausesNoRollback(t *testing.T) {
	for _, format := range []string{mediatype.JSON, mediatype.CBOR} {
		s := newStage(t, format, Policy{CanaryPercent: 50, ShadowPercent: 50, CleanComparisons: new(0), MinCalls: 5})
		for i := range 3000 {
			bad := [][2]string{
				{mediatype.JSON, `{"id":`}, {mediatype.JSON, `{"id":7}`}, {mediatype.CBOR, "\x9b\xff\xff"}, {mediatype.CBOR, "\xa1\x62id\x07"}, {"text/plain", "x"},
			}[i%5]
			got := order
			if s.Unmarshal("", bad[0], []byte(bad[1]), &got) == nil || got.ID != "" {
				t.Fatalf("%q gave %+v", bad, got)
			}
			if _, _, err := s.Marshal("", make(chan int)); err == nil || s.Unmarshal("", mediatype.JSON, []byte("{}"), new(explosive)) == nil {
				t.Fatal("no error")
			}
		}
		// The stable codec takes invalid UTF-8, but the candidate need not.
		s.candidate.decoded = func(any) error { return errors.New("strict") }
		for range 100 {
			if err := s.Unmarshal("", mediatype.JSON, []byte("\"\xff\""), new(string)); err != nil {
				t.Fatal(err)
			}
		}
		if len(s.rollbacks) > 0 || s.seen().Decode.BadInput == 0 {
			t.Errorf("%s: %+v", format, s.rollbacks)
		}
	}
}

func TestAPanicOnWellFormedInputCountsInAnyFormat(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 1})
	breakCodec(s.candidate, "panics")
	n := s.callsUntilRollback(func(int) string {
		if got := order; s.Unmarshal("", mediatype.CBOR, asCBOR, &got) == nil || got.ID != "" {
			t.Fatalf("got %+v", got)
		}
		return ""
	})
	if n != 100 {
		t.Errorf("after %d calls", n)
	}
}

func TestReadersElsewhereCanRollTheWriterBack(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 100})
	s.canaryShare(1000)
	if s.ReportFailure("", mediatype.JSON) || s.ReportFailure("", "text/plain") {
		t.Error("a report about another format counted")
	}
	if n := s.callsUntilRollback(func(int) string { s.ReportFailure("", mediatype.CBOR); return "" }); n != 11 {
		t.Errorf("after %d reports on 1,000 messages", n)
	}

	s = newStage(t, mediatype.JSON, Policy{CanaryPercent: 50})
	for i := range 20 {
		key, before := strings.Repeat("k", i+1), s.candidate.calls
		if _, _, err := s.Marshal(key, 1); err != nil || s.ReportFailure(key, mediatype.JSON) != (s.candidate.calls > before) {
			t.Errorf("the report on %s went to the wrong codec", key)
		}
	}
}

func TestARollbackHoldsUntilItIsCleared(t *testing.T) {
	for name, release := range map[string]func(*stage, Policy) error{
		"Clear":   func(s *stage, _ Policy) error { s.Clear(); return nil },
		"attempt": func(s *stage, p Policy) error { p.Attempt++; return s.Apply(p) },
	} {
		s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 100})
		p := s.Status().Policy
		breakCodec(s.candidate, "errs")
		s.callsUntilRollback(s.write)
		s.candidate.encodes, s.candidate.decoded = nil, nil

		other := p
		other.CanaryPercent = 50
		for _, again := range []Policy{p, {Stable: "old"}, other, p} {
			if err := s.Apply(again); err != nil || s.canaryShare(100) != 0 {
				t.Errorf("%+v: %v", again, err)
			}
		}
		var earlier workload.Order
		if err := s.Unmarshal("", mediatype.CBOR, asCBOR, &earlier); err != nil || earlier.ID != order.ID || slices.Contains(s.Writable(), mediatype.CBOR) {
			t.Errorf("what it wrote gives %v, and it writes %v", err, s.Writable())
		}
		if err := s.Apply(Policy{Stable: "new"}); !errors.Is(err, ErrPolicy) {
			t.Errorf("made stable: %v", err)
		}
		if err := release(s, p); err != nil || s.canaryShare(200) != 100 || len(s.Status().Rollbacks) != 0 {
			t.Errorf("after %s: %v, %+v", name, err, s.Status())
		}
	}
}

func TestStepsNeedTimeAndCalls(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 10, Steps: []float64{50, 100}, StepCalls: 300})
	p := s.Status().Policy
	for i, c := range []struct {
		wait  time.Duration
		calls int
		want  float64
	}{{0, 5000, 10}, {9 * time.Minute, 1000, 10}, {time.Minute, 1000, 50}, {time.Hour, 0, 50}, {time.Minute, 1000, 100}, {time.Hour, 1000, 100}} {
		s.clock = s.clock.Add(c.wait)
		s.canaryShare(c.calls)
		if err := s.Apply(p); err != nil || s.Status().Encode.CanaryPercent != c.want {
			t.Errorf("stage %d: %+v", i, s.Status().Encode)
		}
	}

	quiet := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 50, Steps: []float64{100}, StepCalls: 300})
	quiet.clock = quiet.clock.Add(time.Hour)
	if quiet.canaryShare(400); quiet.Status().Encode.CanaryPercent != 50 {
		t.Error("it rose on too few calls")
	}
}

func TestLargerMessagesOnOneSideAreNoSlowdown(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{CanaryPercent: 50})
	for i := range 3000 {
		key := strconv.Itoa(i % 20)
		takes := map[bool]time.Duration{true: 50, false: 1}[s.route.Load().inCanary(decoding, key)] * time.Microsecond
		s.stable.takes, s.candidate.takes = takes, takes
		if err := s.Unmarshal(key, mediatype.JSON, asJSON, new(workload.Order)); err != nil || s.rollbacks != nil {
			t.Fatal(err, s.rollbacks)
		}
	}
}

func TestOneMismatchRollsBackHoweverThinTheTraffic(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{ShadowPercent: 100, CanaryPercent: 10})
	s.candidate.decoded = func(any) error { s.candidate.decoded = nil; return errors.New("unreadable, once") }
	n := s.callsUntilRollback(func(i int) string { s.clock = s.clock.Add(time.Hour); return s.write(i) })
	if n != 100 || s.rollbacks[0].Guardrail != Mismatches || s.seen().Encode.Calls != 0 {
		t.Errorf("%+v after %d calls", s.rollbacks, n)
	}
}

func TestEachOperationClimbsItsOwnSteps(t *testing.T) {
	s := newStage(t, mediatype.JSON, Policy{CanaryPercent: 10, Steps: []float64{100}, StepCalls: 10})
	s.clock = s.clock.Add(time.Hour)
	s.callsUntilRollback(s.read)
	if got := s.Status(); got.Decode.CanaryPercent != 100 || got.Encode.CanaryPercent != 10 {
		t.Errorf("got %+v and %+v", got.Decode, got.Encode)
	}
}

func TestAStringThatIsNotTextIsNotTheCandidatesFault(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{ShadowPercent: 100, CanaryPercent: 50, CleanComparisons: new(0), MinCalls: 2})
	for range 100 {
		if _, _, err := s.Marshal("", "\xff"); err != nil || s.rollbacks != nil {
			t.Fatal(err, s.rollbacks)
		}
	}
}
