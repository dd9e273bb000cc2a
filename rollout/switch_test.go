package rollout

import (
	"errors"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/marshalyard/yard/adapter/fxamacker"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/adapter/vmihailenco"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/lab/workload"
)

var quiet = Options{Logger: slog.New(slog.DiscardHandler)}

func TestTheCanaryHasItsShareAndKeepsItsKeys(t *testing.T) {
	s, before := newStage(t, mediatype.CBOR, Policy{}), map[int]bool{}
	for _, percent := range []float64{0, 0.5, 10, 50, 100} {
		if err := s.Apply(Policy{Stable: "old", Candidate: "new", CanaryPercent: percent}); err != nil {
			t.Fatal(err)
		}
		if got := s.canaryShare(20_000); math.Abs(got-percent) > 0.1*math.Sqrt(percent*(100-percent)/4) {
			t.Errorf("%v%% gave %v%%", percent, got)
		}
		for key := range 300 {
			if in := s.write(key) == mediatype.CBOR; before[key] && !in || in != (s.write(key) == mediatype.CBOR) {
				t.Fatalf("key %d moved", key)
			} else {
				before[key] = in
			}
		}
	}
}

func TestKeysFallTheSameWayInEveryRelease(t *testing.T) {
	for key, want := range map[string]uint64{"a": 0x21496cd3d1dace3, "USER-123": 0x23c4bb80a3bf4292, "6ba7b810-9dad-11d1-80b4-00c04fd430c8": 0xc7580515d1b238ad} {
		if got := hash(hash(0, "yard/cbor"), key); got != want {
			t.Errorf("%q: got %#x", key, got)
		}
	}
}

func TestEveryFormatIsReadWhateverThePolicy(t *testing.T) {
	all := []codec.Codec{stdjson.Codec(), cbor.Default(), vmihailenco.Codec(), protobuf.Default()}
	s, err := New(Policy{Stable: "yard/protobuf"}, all, quiet)
	if err != nil {
		t.Fatal(err)
	}
	for i, contentType := range []string{"Application/Problem+JSON; charset=utf-8", mediatype.CBOR, "application/x-msgpack", "application/protobuf"} {
		var got workload.Order
		data, _ := all[i].Marshal(&order)
		if err := s.Unmarshal("", contentType, data, &got); err != nil || got.Address != order.Address {
			t.Errorf("%s: %v", contentType, err)
		}
	}
	if err := s.Unmarshal("", mediatype.MsgPack, []byte("\xdd\xff\xff\xff\xff"), new(any)); !errors.Is(err, codec.ErrSyntax) {
		t.Errorf("the third-party codec has no guard: %v", err)
	}
	if err := s.Unmarshal("", "text/xml", nil, new(any)); !errors.Is(err, ErrContentType) || !strings.Contains(err.Error(), mediatype.CBOR) {
		t.Error(err)
	}
	if err := s.Unmarshal("", mediatype.JSON, asJSON, order); !errors.Is(err, codec.ErrType) {
		t.Error(err)
	}
}

func TestAReadersPreferencesComeBeforeTheCanary(t *testing.T) {
	s := newStage(t, mediatype.CBOR, Policy{CanaryPercent: 100})
	for _, c := range []struct {
		tiers        [][]string
		want, broken string
	}{
		{[][]string{{mediatype.JSON, mediatype.CBOR}}, mediatype.CBOR, mediatype.JSON},
		{[][]string{{mediatype.JSON}, {mediatype.CBOR}}, mediatype.JSON, mediatype.JSON},
		{[][]string{{mediatype.MsgPack, mediatype.JSON}}, mediatype.JSON, mediatype.JSON},
		{[][]string{{mediatype.CBOR}, {mediatype.MsgPack}}, mediatype.CBOR, mediatype.MsgPack},
		{[][]string{{mediatype.CBOR}}, mediatype.CBOR, ""},
		{[][]string{{"text/xml"}}, "", ""},
	} {
		for _, want := range []string{c.want, c.broken} {
			if data, got, err := s.AppendOneOf([]byte("kept"), "", &order, c.tiers...); got != want || (err != nil) != (want == "") || (string(data) == "kept") != (want == "") {
				t.Errorf("%v: got %q, %v", c.tiers, got, err)
			}
			breakCodec(s.candidate, "errs")
		}
		s.candidate.encodes = nil
	}
}

func TestAnotherCodecOfTheFormatStandsInForTheCandidate(t *testing.T) {
	broken := &puppet{Codec: cbor.Default(), name: "new", clock: &new(stage).clock}
	breakCodec(broken, "errs")
	s, err := New(Policy{Stable: "encoding/json", Candidate: "new", CanaryPercent: 100}, []codec.Codec{broken, stdjson.Codec(), fxamacker.Codec()}, quiet)
	for i := 0; i < 200 && err == nil; i++ {
		var data []byte
		if data, _, err = s.AppendOneOf(nil, "", &order, []string{mediatype.CBOR}); err == nil {
			err = s.Unmarshal("", mediatype.CBOR, data, new(workload.Order))
		}
	}
	if err != nil || s.Status().State != RolledBack {
		t.Errorf("%v in the state %s", err, s.Status().State)
	}
}

func TestASwitchRefusesCodecsThatItCannotTellApart(t *testing.T) {
	for _, codecs := range [][]codec.Codec{nil, {json.Default(), nil}, {json.Default(), json.Default()}} {
		if _, err := New(Policy{Stable: "yard/json"}, codecs, quiet); err == nil {
			t.Errorf("%v is accepted", codecs)
		}
	}
}

func TestACandidateInTheShadowDecodesForNoCaller(t *testing.T) {
	p := Policy{Stable: "yard/json", Candidate: "vmihailenco/msgpack", ShadowPercent: 5, CanaryPercent: 50}
	s, err := New(p, []codec.Codec{json.Default(), msgpack.Default(), vmihailenco.Codec()}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Unmarshal("", mediatype.MsgPack, []byte("\xcd\x01\x2c"), new(int8)); !errors.Is(err, codec.ErrRange) {
		t.Errorf("300 into an int8 gave %v", err)
	}
}

func TestBecomingTheCandidateDoesNotCostACodecItsFormat(t *testing.T) {
	s, err := New(Policy{Stable: "yard/json", Candidate: "yard/cbor"}, []codec.Codec{json.Default(), cbor.Default(), fxamacker.Codec()}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	data, _, err := s.AppendOneOf(nil, "", &order, []string{mediatype.CBOR})
	err = errors.Join(err, s.Unmarshal("", mediatype.CBOR, data, new(workload.Order)))
	if seen := s.Status().Codecs[1]; err != nil || seen.Encode.Calls != 1 || seen.Decode.Calls != 1 {
		t.Errorf("got %+v, %v", seen, err)
	}
}
