package gate

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

// timing returns sixty rounds that are within 2% of the given nanoseconds, on a machine that takes pace times as long as usual.
func timing(ns, pace float64) *lab.Timing {
	t := &lab.Timing{AllocsPerOp: 4, BytesPerOp: 400}
	for round := range 60 {
		t.Rounds = append(t.Rounds, ns*pace*(0.98+0.008*float64(round/10)))
		t.Yardsticks = append(t.Yardsticks, 1000*pace)
	}
	return t
}

func results(pace float64) (all []lab.Result) {
	for _, task := range []string{lab.Encode, lab.Decode, lab.EncodeAny} {
		all = append(all, lab.Result{Codec: "mine", Task: task, Status: lab.OK, Fidelity: lab.Exact, Timing: timing(500, pace), Size: &lab.Size{Wire: 300}})
	}
	return all
}

func run(pace float64) *report.Report {
	r := &report.Report{
		Version: report.Version, Mode: report.TypedMode, Yardstick: lab.YardstickVersion,
		Recommendation: new(report.Recommendation), Typed: &report.Typed{Type: "shop.Order", Comparison: new(lab.Comparison)},
	}
	r.Add(report.TypedMode, results(pace))
	return r
}

// stored writes a report to a folder, as --out does, and opens a gate on that.
func stored(t *testing.T, r *report.Report) *Gate {
	t.Helper()
	var data bytes.Buffer
	if err := r.WriteJSON(&data); err != nil {
		t.Fatal(err)
	}
	g, err := Open(filepath.Dir(write(t, data.String())))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func write(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.json")
	if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}

// judged returns the text that a user sees, on one line, and whether the gate passed.
func judged(t *testing.T, g *Gate, r *report.Report) (string, bool) {
	t.Helper()
	verdict, err := g.Judge(r, DefaultThreshold)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := (&report.Report{Gate: verdict, Recommendation: r.Recommendation}).WriteText(&text, report.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " "), verdict.Passed()
}

func TestTheGateSaysWhatGotWorse(t *testing.T) {
	const encode, decode, untyped = 0, 1, 2
	for _, c := range []struct {
		change func(r *report.Report)
		passes bool
		want   string
	}{
		{func(*report.Report) {}, true, "The gate passes"},
		{func(r *report.Report) { r.Results[encode].Timing = timing(650, 2) }, false, "shop.Order mine encode got slower, by 30% (25% to 35%)"},
		{func(r *report.Report) { r.Results[encode].Timing = timing(555, 2) }, true, "more than 10% up"},
		{func(r *report.Report) { r.Results[encode].Timing = timing(100, 2) }, true, "The gate passes"},
		{func(r *report.Report) { r.Results[untyped].Timing = timing(900, 2) }, true, "The gate passes"},
		{func(r *report.Report) { r.Results[encode].Wire++ }, false, "mine grew, from 300 to 301 bytes"},
		{func(r *report.Report) { r.Results[decode].AllocsPerOp++ }, false, "decode allocates more often, from 4.0 to 5.0"},
		{func(r *report.Report) { r.Results[decode].AllocsPerOp += 0.2 }, true, "The gate passes"},
		{func(r *report.Report) { r.Results[decode].BytesPerOp *= 2 }, false, "decode allocates more bytes, from 400 to 800"},
		{func(r *report.Report) {
			r.Results[encode].Fidelity = lab.Lossy
			r.Results[encode].Differences = []lab.Difference{{What: "rounds numbers", Field: "/total", Lossy: true}}
		}, false, "mine became lossy: it rounds numbers at /total"},
		{func(r *report.Report) {
			r.Typed.Losses = []lab.Difference{{What: "drops fields", Field: "/note", Lossy: true}}
		}, false, "became lossy: the type drops fields at /note"},
		{func(r *report.Report) {
			r.Results[decode].Result = lab.Result{Codec: "mine", Task: lab.Decode, Status: lab.Failed, Error: "boom"}
		}, false, "mine fails: boom"},
		{func(r *report.Report) {
			r.Results = []report.Result{{Mode: report.TypedMode, Result: lab.Result{Codec: "mine", Task: lab.Encode, Status: lab.Skipped, Error: "no maps"}}}
		}, false, "mine fails: it no longer runs: no maps"},
		{func(r *report.Report) {
			r.Results[encode].Timing, r.Machine.CPU = timing(650, 2), "another"
		}, true, "more than 50% up. The threshold was raised"},
		{func(r *report.Report) {
			r.Results[encode].Timing, r.Typed.Void = timing(650, 2), true
		}, true, "this run's control was far off"},
		{func(r *report.Report) {
			r.Results[encode].Timing = &lab.Timing{Rounds: []float64{9e9, 9e9, 9e9}, Yardsticks: []float64{1, 1, 1}}
		}, true, "too few rounds"},
		{func(r *report.Report) {
			for _, result := range r.Results {
				result.Rounds, result.Yardsticks = result.Rounds[:3], result.Yardsticks[:3]
			}
		}, true, "It compared 1 codec. Some times were not compared"},
	} {
		// The new run is on a machine that has drifted to half its speed.
		now := run(2)
		c.change(now)
		if text, passed := judged(t, stored(t, run(1)), now); passed != c.passes || !strings.Contains(text, c.want) {
			t.Errorf("no %q in: %s", c.want, text)
		}
	}
}

func TestAServiceIsComparedTypeByType(t *testing.T) {
	service := func(names ...string) *report.Report {
		r := run(1)
		r.Service = new(report.Service)
		for _, name := range names {
			r.Service.Types = append(r.Service.Types, report.ServiceType{Type: "shop." + name, Name: name, Results: results(1)})
		}
		return r
	}
	now := service("New", "Rare", "Broken", "Busy")
	now.Service.Types[1].Results[0].Timing = timing(1000, 1)
	now.Service.Types[2].Unmeasured = "it has no samples"
	text, passed := judged(t, stored(t, service("Busy", "Rare", "Broken", "Gone")), now)
	for _, want := range []string{"2 regressions", "Rare mine encode got slower", "Broken fails: it has no samples", "lacks the type Gone", "no results for New"} {
		if passed || !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}

func TestOneTypesReportIsComparedWithThatTypeOfAService(t *testing.T) {
	now := run(1)
	now.Service = &report.Service{Types: []report.ServiceType{{Type: "example.com/shop.Order", Name: "shop.Order", Results: results(1)}}}
	now.Service.Types[0].Results[0].Wire++
	if text, passed := judged(t, stored(t, run(1)), now); passed || strings.Contains(text, "no results") {
		t.Error(text)
	}
}

func TestAReportOnAnotherTypeCannotPass(t *testing.T) {
	now := run(1)
	now.Typed.Type = "shop.User"
	if _, err := stored(t, run(1)).Judge(now, DefaultThreshold); err == nil || !strings.Contains(err.Error(), "about shop.Order and this run about shop.User") {
		t.Error(err)
	}
}

// The file is from the first release, and must never be rewritten.
func TestAReleasedReportIsComparedOnWhatItHolds(t *testing.T) {
	g, err := Open("testdata/released.json")
	if err != nil {
		t.Fatal(err)
	}
	now, err := load("testdata/released.json")
	if err != nil {
		t.Fatal(err)
	}
	now.Yardstick = lab.YardstickVersion
	if text, passed := judged(t, g, now); !passed || !strings.Contains(text, "compared 2 codecs") || !strings.Contains(text, "Times were not compared") {
		t.Error(text)
	}
	i := slices.IndexFunc(now.Results, func(r report.Result) bool { return r.Codec == "yard/json" && r.Task == lab.Encode })
	now.Results[i].Wire += 9
	now.Results[i].AllocsPerOp += 2
	if text, passed := judged(t, g, now); passed || !strings.Contains(text, "yard/json grew") || !strings.Contains(text, "encode allocates more often") {
		t.Error(text)
	}
}

func TestAFileOfTheWrongKindIsNamedAsSuch(t *testing.T) {
	released, err := os.ReadFile("testdata/released.json")
	if err != nil {
		t.Fatal(err)
	}
	const shell = `{"version": %d, "mode": %q, "results": %s}`
	for content, want := range map[string]string{
		"":                                    "empty",
		string(released[:5000]):               "cut",
		string(released) + string(released):   "more than one report",
		"<!doctype html>":                     "A whole report in JSON is needed",
		" \n":                                 "empty",
		`[]`:                                  "not a report of yard bench",
		`[1, 2]`:                              "not a report of yard bench",
		`{"version": "1.0", "name": "app"}`:   "not a report of yard bench",
		fmt.Sprintf(shell, 2, "typed", "[]"):  "version 2",
		fmt.Sprintf(shell, 1, "soak", "[]"):   `the mode "soak"`,
		fmt.Sprintf(shell, 1, "typed", "[]"):  "no codec that ran",
		fmt.Sprintf(shell, 1, "typed", "[7]"): "damaged",
		fmt.Sprintf(shell, 1, "document", `[{"mode": "document", "status": "ok", "rounds_ns": [0]}]`): "not all above zero",
	} {
		if _, err := Open(write(t, content)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "report.json") {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}
