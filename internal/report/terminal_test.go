package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/lab"
)

func sampleReport() *Report {
	timed := func(codec string, ns, allocs float64) lab.Result {
		ratio := 12000 / ns
		return lab.Result{Codec: codec, Task: "edit", Status: lab.OK, Fidelity: lab.Exact, Timing: &lab.Timing{
			NsPerOp: ns, MBPerSecond: 480_000 / ns, AllocsPerOp: allocs, Rounds: []float64{ns},
			Speedup: &lab.Estimate{Median: ratio, Low: ratio - 0.25, High: ratio + 0.25},
		}}
	}
	baseline := timed("encoding/json", 12000, 124)
	baseline.Fidelity, baseline.Caveats = lab.Lossy, []string{"accepts invalid UTF-8"}
	baseline.Differences = []lab.Difference{{Path: "/id", What: "rounds numbers", Count: 2, Want: "9007199254740993", Got: "9007199254740992"}}
	return &Report{
		Version: Version, Mode: "document", Baseline: "encoding/json",
		Machine: Machine{Go: "go1.26.0", Platform: "linux/amd64", Kernel: "AVX2"},
		Input: Input{Sampled: true, MeasuredMessages: 5000, MeasuredBytes: 2_400_000, Summary: input.Summary{
			Messages: 80_000, Bytes: 38_400_000, Ignored: []string{"logs/README"},
			Files: []input.File{{Name: "logs/a\x1b[2J.gz", Layout: "JSON Lines", Encoding: []string{"gzip"}, Messages: 80_000}},
		}},
		Tasks: []Task{{"edit", "Parse, set one field and write"}},
		Results: []lab.Result{
			{Codec: "broken", Task: "edit", Status: lab.Failed, Error: "message 7: " + strings.Repeat("a long reason ", 8)},
			baseline, timed("yard/dom", 300, 0), timed("slow", 24000, 0.01),
		},
		Recommendation: Recommendation{"yard/dom", "yard/dom"},
		Notes:          []string{"A note."},
	}
}

func TestTextFitsATerminal(t *testing.T) {
	var out bytes.Buffer
	if err := sampleReport().WriteText(&out); err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "testdata/report.txt", out.Bytes())
	for line := range strings.Lines(out.String()) {
		if lipgloss.Width(line) > width || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
}

func TestTheJSONFormatIsStable(t *testing.T) {
	var out bytes.Buffer
	if err := sampleReport().WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "testdata/report.json", out.Bytes())
}
