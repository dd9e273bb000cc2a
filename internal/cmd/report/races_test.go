package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

// messageReport is that of a generated message whose JSON race has lost its second runner.
func messageReport() *Report {
	r := &Report{
		Version: Version, Mode: TypedMode, Baseline: "protobuf-go",
		Machine: Machine{Go: "go1.26.0", Platform: "linux/amd64", Kernel: "AVX2"},
		Typed: &Typed{Type: "trace.Export", Comparison: new(lab.Comparison), Races: []Race{
			{Name: WireRace, Baseline: "protobuf-go", Codecs: []string{"protobuf-go", "hyperpb", "yard/proto"}, SameFormat: "yard/proto", AnyFormat: "yard/proto"},
			{Name: JSONRace, Baseline: "protojson", Codecs: []string{"protojson", "yard/protojson"}},
		}},
		Recommendation: &Recommendation{SameFormat: "yard/proto", AnyFormat: "yard/proto", Wire: "yard/proto", Advice: []Advice{{
			Codec: "yard/proto", Speedup: 3, EncodeSpeedup: 3, DecodeSpeedup: 3, SizeRatio: 1, Code: "data, err := proto.Marshal(m)",
		}}},
	}
	for _, c := range []struct {
		codec string
		ns    float64
		rank  int
	}{{"yard/proto", 4000, 1}, {"protobuf-go", 12000, 2}, {"protojson", 12000, 1}} {
		for _, task := range []string{lab.Encode, lab.EncodeReuse, lab.Decode} {
			result := timed(c.codec, task, c.ns, 10)
			result.Size, result.BytesMatch = &lab.Size{Wire: 480}, lab.SameBytes
			r.Add(TypedMode, []lab.Result{result})
		}
		r.Typed.Standings = append(r.Typed.Standings, lab.Standing{Codec: c.codec, Rank: c.rank, NsPerOp: c.ns, Speedup: r.typed(c.codec, lab.Encode).Speedup})
	}
	parser := timed("hyperpb", lab.Decode, 2000, 3)
	parser.Size, parser.ReadOnly = &lab.Size{Wire: 480}, true
	r.Add(TypedMode, []lab.Result{parser, {Codec: "yard/protojson", Task: lab.Encode, Status: lab.Failed, Error: "crashed"}})
	return r
}

func TestEachRaceHasItsOwnAnswerAndTables(t *testing.T) {
	testkit.Golden(t, "testdata/generated.txt", []byte(textOf(t, messageReport(), TextOptions{Details: true})))

	var page strings.Builder
	if err := messageReport().WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"For the wire: use yard/proto", "For JSON: no verdict", "proto.Marshal(m)", "hyperpb (read-only)"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAReportWithoutRacesLoadsWithItsAnswers(t *testing.T) {
	var r Report
	if err := json.Unmarshal(testkit.ReadFile(t, "testdata/report.json"), &r); err != nil {
		t.Fatal(err)
	}
	if got, want := textOf(t, &r, TextOptions{}), textOf(t, sampleReport(), TextOptions{}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestOneDocumentLibraryGetsNoVerdict(t *testing.T) {
	r := &Report{Mode: DocumentMode, Recommendation: new(Recommendation)}
	r.Add(DocumentMode, []lab.Result{timed("encoding/json", "edit", 12000, 1), {Codec: "sonic", Task: "edit", Status: lab.Skipped}})
	if out := textOf(t, r, TextOptions{}); !strings.HasPrefix(out, "Without a Go type: no verdict, since encoding/json had no rival.") {
		t.Errorf("got:\n%s", out)
	}
}
