package cmd

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

func benchReport(t *testing.T, stdin string, args ...string) (r report.Report) {
	t.Helper()
	status, stdout, stderr := yard(t, stdin, append([]string{"bench", "--mode", "document", "--json", "--time", "1ms"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &r); status != 0 || stderr != "" || err != nil {
		t.Fatalf("status %d, error %q, %v", status, stderr, err)
	}
	return r
}

func TestDocumentModeRunsOnTheCorpus(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("runs every contender on 9 MB")
	}
	for _, name := range testkit.CorpusFiles(t) {
		r := benchReport(t, "", name)
		if len(r.Results) != 35 || r.Input.Sampled || r.Recommendation.SameFormat == "" {
			t.Errorf("%s: %d results for %+v", name, len(r.Results), r.Input)
		}
		for _, result := range r.Results {
			if result.Status == lab.Failed || result.Codec == "yard/dom" && result.Fidelity != lab.Exact {
				t.Errorf("%s: %+v", name, result)
			}
		}
	}
}

func TestBenchSaysHowItReadTheInput(t *testing.T) {
	array := "[" + strings.Repeat(`{"a":"twenty bytes"},`, 999) + `{"a":"twenty bytes"}]`
	for _, c := range []struct {
		stdin, args string
		want        []string
	}{
		{array, "", []string{"as a top-level array: 1,000 messages", "add --split never"}},
		{array, "--split never", []string{"as one document: 1 message,"}},
		{array, "--sample-size 16k", []string{"1,000 messages", "Sampled 125 messages (2.4 KiB) evenly"}},
		{`{"data":` + array + "}", "", []string{"1 message,", "add --at /data"}},
		{`{"data":` + array + "}", "--at data", []string{"as the array at data in one document: 1,000 messages"}},
	} {
		status, stdout, stderr := yard(t, c.stdin, strings.Fields("bench --mode document --time 1ms --codecs yard "+c.args)...)
		for _, want := range c.want {
			if status != 0 || !strings.Contains(stdout, want) {
				t.Errorf("%s: no %q in:\n%s%s", c.args, want, stdout, stderr)
			}
		}
	}
}

func TestTheGateExitsWithOneIfAnythingGotWorse(t *testing.T) {
	const message = `{"items": [1, "two", {"three": 3}]}`
	old := benchReport(t, message, "--codecs", "fastjson")
	if time.Since(old.Date) > time.Hour || old.Yardstick == 0 {
		t.Errorf("made %v, with the yardstick %d", old.Date, old.Yardstick)
	}
	folder := t.TempDir()
	gate := func() (int, string) {
		if err := report.Folder(folder).Write(&old); err != nil {
			t.Fatal(err)
		}
		status, stdout, stderr := yard(t, message, "bench", "--codecs", "fastjson", "--time", "1ms", "--threshold", "1e9", "--against", folder, "--out", folder)
		return status, stdout + stderr
	}
	if status, text := gate(); status != 0 || !strings.HasPrefix(text, "The gate passes") {
		t.Errorf("status %d: %s", status, text)
	}
	for _, result := range old.Results {
		if result.Timing != nil {
			result.AllocsPerOp = 0
		}
	}
	if status, text := gate(); status != 1 || !strings.Contains(text, "allocates more often") {
		t.Errorf("status %d: %s", status, text)
	}
}
