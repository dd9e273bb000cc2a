package staging

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/capturefile"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
)

// traffic has ten samples, which are all the given text.
func traffic(name, codec, contentType string, encodes uint64, sample string) capturefile.Traffic {
	return capturefile.Traffic{
		Type:  capturefile.Type{Kind: capturefile.Named, Package: "main", Name: name},
		Codec: codec, ContentType: contentType, Encodes: encodes,
		Samples: slices.Repeat([]capturefile.Sample{{Data: []byte(sample)}}, 10),
	}
}

func fileOf(program string, all ...capturefile.Traffic) capturefile.File {
	return capturefile.File{Program: program, Traffic: all}
}

func TestEachFileGivesSamplesInProportionToItsCalls(t *testing.T) {
	types := groupByType([]capturefile.File{
		fileOf("shop", traffic("A", "encoding/json", mediatype.JSON, 1000, "x"), traffic("A", "yard/json", mediatype.JSON, 100, "s")),
		fileOf("shop", traffic("A", "yard/json", mediatype.JSON, 200, "y")),
		fileOf("till", traffic("A", "encoding/json", mediatype.JSON, 5, "z"), traffic("Unused", "encoding/json", mediatype.JSON, 0, "")),
	})
	if len(types) != 2 || types[0].text != "shop.A" || types[1].text != "till.A" {
		t.Fatalf("got %+v", types)
	}
	m := types[0].merge(mediatype.JSON)
	if even := string(bytes.Join(m.even, nil)); m.calls.Encode != 1200 || even != "xxxxxxxxxxyy" || len(m.all) != 20 {
		t.Errorf("%v calls, %d samples, of which %s are timed", m.calls, len(m.all), even)
	}
}

func TestTheBusiestCodecInTheBaselinesFormatIsMeasured(t *testing.T) {
	types := groupByType([]capturefile.File{fileOf("shop",
		traffic("A", "yard/json", mediatype.JSON, 100, "{}"), traffic("A", "sonic/std", mediatype.JSON+"; charset=utf-8", 100, "{}"),
		traffic("B", "ours", mediatype.CBOR, 50, "\xa0"),
	)})
	for named, want := range map[string]struct{ codec, baseline, leftOut string }{
		"":          {"sonic/std", "sonic/std", "--baseline fxamacker/cbor"},
		"yard/cbor": {"ours", "yard/cbor", "--baseline sonic/std"},
		"gob":       {"sonic/std", "gob", "--baseline fxamacker/cbor"},
	} {
		r := NewRun(Options{Baseline: worker.Baseline{Codec: named}}, nil)
		codec := r.settleCodec(tallyOf(types...))
		reasons := newCapturedType(types[0], codec).Unmeasured + newCapturedType(types[1], codec).Unmeasured
		if codec.name != want.codec || r.Baseline.Codec != want.baseline || strings.Count(reasons, "another format") != 1 || !strings.HasSuffix(reasons, want.leftOut) {
			t.Errorf("--baseline %q: %s against %s; %s", named, codec.name, r.Baseline.Codec, reasons)
		}
	}
	r := NewRun(Options{}, nil)
	r.settleCodec(tallyOf(types[1]))
	if r.Baseline.Codec != "fxamacker/cbor" || !strings.Contains(strings.Join(r.Report.Warnings, ""), "ours, which is no contender") {
		t.Errorf("for an unknown codec: %s, %q", r.Baseline.Codec, r.Report.Warnings)
	}
}

func TestAThinnedSampleKeepsItsMeanSize(t *testing.T) {
	var messages [][]byte
	for i := range 1000 {
		messages = append(messages, make([]byte, 10+i%10/9*990)) // Every tenth is large.
	}
	kept := thin(messages, totalSize(messages)/50)
	if len(kept) != 20 || totalSize(kept)*50 != totalSize(messages) || len(thin(messages, 0)) != 1 {
		t.Errorf("kept %d messages of %d bytes", len(kept), totalSize(kept))
	}
}

func TestCoverageWeighsWhatWasLeftOutByItsBytes(t *testing.T) {
	s := Service{
		Types: []*Type{
			{ServiceType: report.ServiceType{Encodes: 10, Messages: 1, Bytes: 100}},
			{ServiceType: report.ServiceType{Encodes: 10, Unmeasured: "no sample"}},
			{ServiceType: report.ServiceType{Encodes: 60, Unmeasured: "gRPC", OtherFormat: true}},
		},
		unnamed: []weight{{calls: 20, size: 25, isBaselines: true}},
	}
	if ofCalls, ofBytes := s.Coverage(); ofCalls != 0.1 || ofBytes != 0.4 {
		t.Errorf("got %v of the calls and %v of the bytes", ofCalls, ofBytes)
	}
}
