package rollout

import (
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	compatcbor "github.com/marshalyard/yard/compat/cbor"
	compatmsgpack "github.com/marshalyard/yard/compat/msgpack"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/trust"
)

// These types have the tags with which fxamacker/cbor and vmihailenco/msgpack write what no JSON tag can.
type (
	numbered struct {
		ID   int    `json:"id" cbor:"1,keyasint" msgpack:"i"`
		Name string `json:"name" cbor:"2,keyasint" msgpack:"n"`
	}
	positional struct {
		_        struct{} `cbor:",toarray"`
		_msgpack struct{} `msgpack:",as_array"` //nolint:unused // The library reads its tag.
		ID       int
		Name     string
	}
	guarded struct {
		ID    int
		Token string `cbor:"-" msgpack:"-"`
	}
	// Only vmihailenco/msgpack writes a hashed's Hash.
	hashed struct {
		ID   int
		Hash string `json:"-"`
	}
)

// between returns a switch whose clock stands still, so that no codec is slow.
func between(t *testing.T, p Policy, limits codec.Limits, codecs ...codec.Codec) *Switch {
	t.Helper()
	p.Stable, p.Candidate = codecs[0].Name(), codecs[1].Name()
	s, err := New(p, codecs, Options{Logger: slog.New(slog.DiscardHandler), Limits: limits, Now: func() time.Time { return time.Unix(0, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// exchange writes v with one key and reads it with another, many times over. It fails the test if v ever comes back changed.
func exchange[T comparable](t *testing.T, s *Switch, v T) {
	t.Helper()
	for i := range 40 {
		data, contentType, err := s.Marshal(strconv.Itoa(i), &v)
		if err != nil {
			t.Fatal(err)
		}
		var got T
		if err := s.Unmarshal(strconv.Itoa(-i), contentType, data, &got); err != nil || got != v {
			t.Fatalf("%x as %s: got %+v, %v", data, contentType, got, err)
		}
	}
}

var halfAfterShadow = Policy{ShadowPercent: 100, CleanComparisons: new(5), CanaryPercent: 50, MinCalls: 10}

func TestACompatCodecTakesOverOrHandsOver(t *testing.T) {
	for _, pair := range [][2]codec.Codec{
		{fxamacker.Codec(), compatcbor.Codec()},
		{compatcbor.Codec(), fxamacker.Codec()},
		{stdjson.Codec(), compatcbor.Codec()},
		{stdjson.Codec(), compatmsgpack.Codec()},
		{compatcbor.Codec(), compatmsgpack.Codec()},
		{compatmsgpack.Codec(), compatcbor.Codec()},
		{compatmsgpack.Codec(), cbor.Default()},
	} {
		for _, limits := range []codec.Limits{{}, {MaxDepth: 50}} { // With limits, a guard is put around yard's own codecs too.
			s := between(t, halfAfterShadow, limits, pair[:]...)
			exchange(t, s, numbered{7, "n"})
			exchange(t, s, positional{ID: 7, Name: "n"})
			status := s.Status()
			candidate := status.Codecs[1]
			served := candidate.Encode.Calls > 0 && candidate.Decode.Calls > 0
			if status.State != Canary || !served || candidate.Mismatches != nil || candidate.Shadow.Failed > 0 {
				t.Errorf("from %s to %s: %s, %+v", pair[0].Name(), pair[1].Name(), status.State, candidate)
			}
		}
	}
}

func TestTwoCodecsOfOneContentTypeMustAgreeOnTheTags(t *testing.T) {
	for _, pair := range [][2]codec.Codec{{compatcbor.Codec(), cbor.Default()}, {compatmsgpack.Codec(), msgpack.Default()}} {
		compat, own := pair[0], pair[1]
		s := between(t, halfAfterShadow, codec.Limits{}, compat, own)
		exchange(t, s, numbered{7, "n"})
		if status := s.Status(); status.State != RolledBack || status.Codecs[1].Encode.Calls > 0 {
			t.Errorf("%s, with other keys: %+v", own.Name(), status)
		}
		s = between(t, halfAfterShadow, codec.Limits{}, own, compat)
		exchange(t, s, positional{ID: 7, Name: "n"})
		if status := s.Status(); status.State != RolledBack || status.Codecs[1].Encode.Calls > 0 {
			t.Errorf("%s, with an array: %+v", compat.Name(), status)
		}
	}
}

func TestTheShadowFindsAFieldThatOnlyOneSideWithholds(t *testing.T) {
	token, hash := &guarded{7, "secret"}, &hashed{7, "secret"}
	for _, c := range []struct {
		stable, candidate codec.Codec
		v                 any
		want              string
	}{
		{compatcbor.Codec(), cbor.Default(), token, fmt.Sprint("/Token ", fidelity.Exposed)},
		{compatmsgpack.Codec(), msgpack.Default(), token, fmt.Sprint("/Token ", fidelity.Exposed)},
		{compatcbor.Codec(), stdjson.Codec(), token, fmt.Sprint("/Token ", fidelity.Exposed)},
		{cbor.Default(), compatcbor.Codec(), token, fmt.Sprint("/Token ", fidelity.Changed)},
		{compatcbor.Codec(), compatmsgpack.Codec(), token, ""},
		{msgpack.Default(), compatmsgpack.Codec(), hash, fmt.Sprint("/Hash ", fidelity.Leaked)},
		{compatmsgpack.Codec(), msgpack.Default(), hash, fmt.Sprint("/Hash ", fidelity.Unstored)},
		{compatmsgpack.Codec(), compatcbor.Codec(), hash, fmt.Sprint("/Hash ", fidelity.Unstored)},
	} {
		s := between(t, Policy{ShadowPercent: 100}, codec.Limits{}, c.stable, c.candidate)
		if _, _, err := s.Marshal("", c.v); err != nil {
			t.Fatal(err)
		}
		candidate, got := s.Status().Codecs[1], ""
		for _, m := range candidate.Mismatches {
			got += m.Path + " " + m.What
		}
		if got != c.want || candidate.Shadow.Clean+candidate.Shadow.Mismatched != 1 {
			t.Errorf("from %s to %s: got %+v, want %q", c.stable.Name(), c.candidate.Name(), candidate, c.want)
		}
	}
}

func TestACanarysMessagesAreReadByTheCodecThatWroteThem(t *testing.T) {
	// The first codec that is listed for CBOR cannot read what the candidate writes.
	p := Policy{Stable: "encoding/json", Candidate: "yard/compat-cbor", CanaryPercent: 100}
	s, err := New(p, []codec.Codec{stdjson.Codec(), cbor.Default(), compatcbor.Codec()}, Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	exchange(t, s, positional{ID: 7, Name: "n"})
	status := s.Status()
	if status.Codecs[2].Decode.Calls != 40 || !slices.Equal(s.Readable(), []string{mediatype.JSON, mediatype.CBOR}) {
		t.Errorf("got %+v", status)
	}
}

func TestTheCompatCodecsNeedNoGuard(t *testing.T) {
	for _, c := range []codec.Codec{compatcbor.Codec(), compatmsgpack.Codec()} {
		if trust.Guarded(c, codec.Limits{}) != c {
			t.Errorf("%s is guarded", c.Name())
		}
	}
}
