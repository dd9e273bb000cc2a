package report

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

const hostile = "</li><script>\x1b[2J"

func timed(codec, task string, ns, allocs float64) lab.Result {
	ratio := 12000 / ns
	return lab.Result{Codec: codec, Task: task, Status: lab.OK, Fidelity: lab.Exact, Timing: &lab.Timing{
		NsPerOp: ns, MBPerSecond: 480_000 / ns, AllocsPerOp: allocs, BytesPerOp: 40 * allocs, Rounds: []float64{ns},
		Speedup: &lab.Estimate{Median: ratio, Low: ratio - 0.25, High: ratio + 0.25},
	}}
}

func sampleReport() *Report {
	r := &Report{
		Version: Version, Mode: BothModes, Baseline: "encoding/json",
		Machine: Machine{Go: "go1.26.0", Platform: "linux/amd64", CPU: "A processor", Cores: 8, Kernel: "AVX2"},
		Options: Options{Seconds: 40, CPUShare: 60, Goroutines: []int{16}, Seed: 1},
		Input: Input{Sampled: true, MeasuredMessages: 5000, MeasuredBytes: 2_400_000, Summary: input.Summary{
			Messages: 80_000, Bytes: 38_400_000, Ignored: []string{"logs/README"},
			Files: []input.File{{Name: "logs/a\x1b[2J.gz", Layout: "JSON Lines", Encoding: []string{"gzip"}, Messages: 80_000}},
		}},
		Versions: map[string]string{"example.com/lossy": "v1.2.3"},
		Tasks:    []Task{{DocumentMode, "edit", "Parse, set one field and write"}},
		Typed: &Typed{
			Type: "Event", Inferred: true, MeasuredMessages: 1250, Comparison: new(lab.Comparison),
			Losses: []lab.Difference{{Path: "/" + hostile, What: "turns null into absent", Lossy: true, Count: 3, Want: "null", Got: "nothing"}},
		},
		Recommendation: &Recommendation{SameFormat: "encoding/json", AnyFormat: "vtprotobuf+convert", Document: "yard/dom", Advice: []Advice{{
			Codec: "vtprotobuf+convert", Speedup: 4, EncodeSpeedup: 4, DecodeSpeedup: 4, SizeRatio: 0.5, ServiceSaving: 45,
			Caveats: []string{"drops time offsets"}, Code: "data, err := c.Marshal(&v)",
		}}},
		Warnings: []string{"A warning."},
		Notes:    []string{"A note."},
	}
	for i, c := range []struct {
		codec      string
		ns         float64
		size, rank int
	}{{"lossy", 1000, 480, 0}, {"vtprotobuf+convert", 3000, 240, 1}, {"encoding/json", 12000, 480, 2}, {"slow", 999_000_000, 5_000_000, 2}} {
		for _, task := range []string{lab.Encode, lab.EncodeReuse, lab.Decode, lab.DecodeAny, lab.EncodeStream, lab.DecodeStream} {
			result := timed(c.codec, task, c.ns, c.ns/100)
			if task == lab.DecodeStream && c.rank == 1 {
				result = timed(c.codec, task, 2*c.ns, c.ns/100)
			}
			result.OwnStreams = c.rank != 1
			result.KeptString = &lab.KeptString{Length: 14, FromEach: 16 << (3 - i), FromFew: 16 << (9 - 3*i)}
			if result.Size = (&lab.Size{Wire: c.size, Gzip: c.size / 2, Zstd: c.size / 3}); i == 0 {
				result.Fidelity, result.BytesMatch = lab.Lossy, lab.OtherBytes
				result.Differences = []lab.Difference{{Path: "/a/1", Field: "/a/*", What: "cuts digits", Lossy: true, Count: 1200, Want: "0.1234567", Got: "0.123457"}}
			}
			r.Add(TypedMode, []lab.Result{result})
		}
		first, latency := r.typed(c.codec, lab.Encode), time.Duration(2*c.ns)
		r.Typed.Standings = append(r.Typed.Standings, lab.Standing{Codec: c.codec, Rank: c.rank, NsPerOp: c.ns, Speedup: first.Speedup})
		r.Typed.Loads = append(r.Typed.Loads, lab.Load{
			Codec: c.codec, Goroutines: 16, Operations: 1000, Seconds: 1, OpsPerSecond: 1000, Saturated: true, Collections: 2, PauseTotal: 90_000, HeapInUse: 900 << 20,
			Latency: lab.Percentiles{P50: latency, P95: 2 * latency, P99: 3 * latency}, Pause: lab.Percentiles{P50: 40_000, P99: 50_000},
		})
	}
	r.Add(TypedMode, []lab.Result{{Codec: "crashes", Task: lab.Encode, Status: lab.Failed, Error: "crashed: " + hostile + strings.Repeat("-x", 70)}})

	baseline := timed("encoding/json", "edit", 12000, 124)
	baseline.Fidelity, baseline.Caveats = lab.Lossy, []string{"accepts invalid UTF-8"}
	baseline.Differences = []lab.Difference{{Path: "/id", What: "rounds numbers", Lossy: true, Count: 2, Want: "9007199254740993", Got: "9007199254740992"}}
	r.Add(DocumentMode, []lab.Result{
		{Codec: "broken", Task: "edit", Status: lab.Failed, Error: "message 7: " + strings.Repeat("a long reason ", 8)},
		baseline, timed("yard/dom", "edit", 300, 0), timed("slow", "edit", 24000, 0.01),
	})
	return r
}

func textOf(t *testing.T, r *Report, options TextOptions) string {
	t.Helper()
	var out strings.Builder
	if err := r.WriteText(&out, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextFitsATerminal(t *testing.T) {
	for golden, options := range map[string]TextOptions{"testdata/summary.txt": {}, "testdata/report.txt": {Details: true}} {
		out := textOf(t, sampleReport(), options)
		testkit.Golden(t, golden, []byte(out))
		for line := range strings.Lines(out) {
			if lipgloss.Width(line) > width || strings.Contains(line, "\x1b") {
				t.Errorf("%s: %q", golden, line)
			}
		}
	}
}

func TestLoadsThatWereAskedForNeedNoDetails(t *testing.T) {
	out := textOf(t, sampleReport(), TextOptions{Loads: true})
	if !strings.Contains(out, "Round trips on many goroutines") || strings.Contains(out, "Encode one message") {
		t.Errorf("got:\n%s", out)
	}
}

func TestTheDocumentModeAlonePrintsItsTables(t *testing.T) {
	r := sampleReport()
	r.Mode, r.Typed = DocumentMode, nil
	out := textOf(t, r, TextOptions{})
	if !strings.Contains(out, "Documents: parse") || strings.Contains(out, "--details") {
		t.Errorf("got:\n%s", out)
	}
}

func TestTheJSONFormatIsStable(t *testing.T) {
	var out bytes.Buffer
	if err := sampleReport().WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "testdata/report.json", out.Bytes())
}
