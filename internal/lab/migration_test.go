package lab

import (
	"slices"
	"strings"
	"testing"
	"time"

	fxcbor "github.com/fxamacker/cbor/v2"
	vmsgpack "github.com/vmihailenco/msgpack/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
)

func library(name, format string, marshal func(any) ([]byte, error), unmarshal func([]byte, any) error) codec.Codec {
	appendTo := func(dst []byte, v any) ([]byte, error) {
		data, err := marshal(v)
		return append(dst, data...), err
	}
	return &adapterutil.Codec{ID: name, MediaType: format, AppendFunc: appendTo, UnmarshalFunc: unmarshal}
}

var (
	plainCBOR    = library("old", mediatype.CBOR, fxcbor.Marshal, fxcbor.Unmarshal)
	plainMsgPack = library("old", mediatype.MsgPack, vmsgpack.Marshal, vmsgpack.Unmarshal)
)

func expectLoss(t *testing.T, r Result, what, path string) {
	t.Helper()
	isIt := func(d Difference) bool { return d.Lossy && d.What == what && d.Path == path }
	if r.Fidelity != Lossy || !slices.ContainsFunc(r.Differences, isIt) {
		t.Errorf("no %q at %q in %+v", what, path, r)
	}
}

func TestEachDirectionIsTriedWithTheBaseline(t *testing.T) {
	type user struct {
		UserID int `json:"user_id"`
	}
	jsonNames := msgpack.Default()
	readsBoth := func(data []byte, v any) error {
		_ = vmsgpack.Unmarshal(data, v)
		return jsonNames.Unmarshal(data, v)
	}
	for _, c := range []struct {
		codec         codec.Codec
		reads, isRead bool
	}{
		{plainMsgPack, true, true},
		{jsonNames, false, false},
		{library("new", mediatype.MsgPack, jsonNames.Marshal, readsBoth), true, false},
		{library("new", mediatype.MsgPack, vmsgpack.Marshal, jsonNames.Unmarshal), false, true},
	} {
		// The second sample does not set the field, so only a probe can find the fault.
		for _, sample := range []user{{7}, {}} {
			r := Check(c.codec, []user{sample}, CheckOptions{Reference: plainMsgPack})
			got := r.Compatibility
			if got == nil || got.ReadsBaseline != c.reads || got.BaselineReads != c.isRead || r.Compatible() != (c.reads && c.isRead) {
				t.Fatalf("%s on %v: got %+v of %+v", c.codec.Name(), sample, got, r)
			}
			if strings.Contains(got.ReadFailure, "/user_id") == c.reads || strings.Contains(got.WriteFailure, "/user_id") == c.isRead {
				t.Errorf("%s on %v: got %+v", c.codec.Name(), sample, got)
			}
		}
	}
	if r := Check(cbor.Default(), []user{{7}}, CheckOptions{Reference: plainMsgPack}); r.Compatibility != nil {
		t.Errorf("another format: got %+v", r.Compatibility)
	}
}

func TestAFieldThatTheBaselineWithholdsMustNotTravel(t *testing.T) {
	type Private struct{ PIN int }
	type login struct {
		User    string
		Token   string `cbor:"-"`
		Private `cbor:"-"`
	}
	samples := []login{{User: "u"}}
	for _, c := range []codec.Codec{cbor.Default(), stdjson.Codec()} {
		r := Check(c, samples, CheckOptions{Reference: plainCBOR})
		expectLoss(t, r, fidelity.Exposed.String(), "/Token")
		expectLoss(t, r, fidelity.Exposed.String(), "/PIN")
	}
	if r := Check(plainCBOR, []login{{User: "u", Token: "t"}}, CheckOptions{Reference: plainCBOR}); r.Fidelity != Exact {
		t.Errorf("the baseline itself: got %+v", r)
	}
	// encoding/json writes the field, so against it there is no leak.
	if r := Check(cbor.Default(), samples, CheckOptions{}); !r.Faithful() || !slices.Contains(r.Caveats, `writes a field tagged cbor:"-"`) {
		t.Errorf("got %+v", r)
	}
}

func TestAFieldThatOnlyTheBaselineStoresMustTravel(t *testing.T) {
	type account struct {
		Name string
		Hash string `json:"-"`
	}
	options := CheckOptions{Reference: plainMsgPack}
	r := Check(msgpack.Default(), []account{{Name: "n"}}, options)
	expectLoss(t, r, fidelity.Unstored.String(), "/Hash")
	if r.Compatibility.ReadsBaseline {
		t.Errorf("got %+v", r.Compatibility)
	}
	if r := Check(plainMsgPack, []account{{Name: "n"}}, options); r.Fidelity != Exact {
		t.Errorf("the baseline itself: got %+v", r)
	}
}

// A ticket's number travels only through its binary methods.
type ticket struct{ number string }

func (t ticket) MarshalBinary() ([]byte, error) { return []byte(t.number), nil }

func (t *ticket) UnmarshalBinary(data []byte) error {
	t.number = string(data)
	return nil
}

// A price's JSON has a shape that no guess finds.
type price struct{ cents int }

func (p price) MarshalJSON() ([]byte, error) { return stdjson.Codec().Marshal([][]int{{p.cents}}) }

func (p *price) UnmarshalJSON(data []byte) error {
	var nested [1][1]int
	err := stdjson.Codec().Unmarshal(data, &nested)
	p.cents = nested[0][0]
	return err
}

func TestAValueInUnexportedFieldsMustTravel(t *testing.T) {
	type booking struct{ Ticket ticket }
	options := CheckOptions{Reference: plainCBOR}
	for _, sample := range []booking{{ticket{"7"}}, {}} {
		expectLoss(t, Check(stdjson.Codec(), []booking{sample}, options), fidelity.Bypassed.String(), "/Ticket/number")
		if r := Check(plainMsgPack, []booking{sample}, options); r.Fidelity != Exact {
			t.Errorf("got %+v", r)
		}
	}
}

func TestACodecThatGoesRoundAMarshalerIsLossyEvenIfTheSamplesAreZero(t *testing.T) {
	type bill struct {
		Total price
		Tips  []*price
	}
	r := Check(plainMsgPack, []bill{{}}, CheckOptions{})
	if r.Fidelity != Lossy || r.Differences[0].What != fidelity.Bypassed.String() || !strings.Contains(r.Differences[0].Got, "lab.price") {
		t.Errorf("got %+v", r)
	}
	if r := Check(msgpack.Default(), []bill{{}}, CheckOptions{}); r.Fidelity != Exact {
		t.Errorf("a codec that calls it: got %+v", r)
	}
	if r := Check(plainMsgPack, []bill{{}}, CheckOptions{Reference: plainCBOR}); r.Fidelity == Lossy {
		t.Errorf("beside a baseline that goes round it too: got %+v", r)
	}
}

func TestALossThatTheBaselineSharesIsReportedAndNotBlamed(t *testing.T) {
	r := Check(plainCBOR, []reading{{At: noon.Add(time.Millisecond)}}, CheckOptions{Reference: plainCBOR})
	if r.Fidelity != Equivalent || r.Differences[0].What != "cuts digits"+SharedLoss || r.Differences[0].Path != "/at" {
		t.Errorf("got %+v", r)
	}
}

func TestAGeneratedMessageThatIsWrittenWronglyIsALoss(t *testing.T) {
	// This codec gives each field the other's number, which its own round trip cannot show.
	swap := func(d *durationpb.Duration) { d.Seconds, d.Nanos = int64(d.Nanos), int32(d.Seconds) }
	swapping := library("swaps", mediatype.Protobuf, func(v any) ([]byte, error) {
		d := proto.CloneOf(v.(*durationpb.Duration))
		swap(d)
		return proto.Marshal(d)
	}, func(data []byte, v any) error {
		defer swap(v.(*durationpb.Duration))
		return proto.Unmarshal(data, v.(*durationpb.Duration))
	})
	options := CheckOptions{Reference: protobufgo.Codec(), Probes: []any{durationpb.New(time.Second)}}
	for _, sample := range []time.Duration{time.Minute, 0} {
		samples := []*durationpb.Duration{durationpb.New(sample)}
		expectLoss(t, Check(swapping, samples, options), WritesWrongly, "")
		if r := Check(protobufgo.Codec(), samples, options); r.Fidelity != Exact {
			t.Errorf("got %+v", r)
		}
	}
}

func TestACodecThatCannotReadTheBaselineIsNoDropIn(t *testing.T) {
	entry := func(name string, micros int, exchange Compatibility) Entry {
		check := Result{Codec: name, Status: OK, Fidelity: Exact, BytesMatch: SameBytes, Compatibility: &exchange}
		return Entry{Check: check, Subject: &scripted{encode: micros, decode: micros, size: 1}}
	}
	entries := []Entry{entry("base", 100, Compatibility{ReadsBaseline: true, BaselineReads: true}), entry("fast", 10, Compatibility{BaselineReads: true})}
	c, err := Measure(t.Context(), entries, nil, MeasureOptions{Time: time.Millisecond})
	if err != nil || c.SameFormat != "base" || c.AnyFormat != "fast" {
		t.Errorf("got %+v, %v", c, err)
	}
}
