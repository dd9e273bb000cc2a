package cmd

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/marshalyard/yard/internal/cmd/report"
)

// writeProfile returns a file in which the caller calls each function for that many samples.
func writeProfile(t *testing.T, caller string, samples map[string]int64) string {
	t.Helper()
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}}
	locate := func(name string) *profile.Location {
		id := uint64(len(p.Function) + 1)
		function := &profile.Function{ID: id, Name: name}
		location := &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, location)
		return location
	}
	for name, count := range samples {
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{locate(name), locate(caller)}, Value: []int64{count, count * 1e7}})
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "cpu.pprof"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if err := p.Write(file); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// twoLibraries has 40% in jsoniter and 10% in encoding/json.
var twoLibraries = map[string]int64{
	"github.com/json-iterator/go.Marshal": 100, "github.com/json-iterator/go.Unmarshal": 300, "encoding/json.Marshal": 100, "main.work": 500,
}

func TestAProfileAloneIsPrintedWithNoGoAndNoInput(t *testing.T) {
	t.Setenv("PATH", "")
	name := writeProfile(t, "example.com/shop/api.list\x1b[2J", twoLibraries)
	status, stdout, stderr := yard(t, "not JSON", "bench", "--cpu-profile", name)
	for _, want := range []string{"Serialization takes 50.0% of the CPU, 40.0% in jsoniter.", `api.list\x1b[2J`} {
		if status != exitOK || !strings.Contains(stdout, want) {
			t.Errorf("status %d, and no %q in %s%s", status, want, stdout, stderr)
		}
	}

	_, stdout, _ = yard(t, "", "bench", "--cpu-profile", name, "--json")
	var r report.ProfileReport
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || len(r.CPUProfile.Libraries) != 2 || r.CPUProfile.Libraries[0].Decode != 30 {
		t.Errorf("got %s, %v", stdout, err)
	}

	status, _, stderr = yard(t, "", "bench", "--cpu-profile", name, "--codecs", "goccy")
	if status != exitUsage || !strings.Contains(stderr, "--codecs is for measuring") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestAProfileFillsInWhatTheUserLeftOut(t *testing.T) {
	t.Parallel()
	// Both runs have the same contenders, and so share a program.
	args := []string{"--workload", "user", "--codecs", "yard/json,jsoniter/compatible,encoding/json", "--cpu-profile", writeProfile(t, "main.get", twoLibraries)}
	o := typed(t, "", "bench", args...)
	if o.Baseline != "jsoniter/compatible" || o.Options.CPUShare != 40 || len(o.CPUProfile.Filled) != 3 || o.Options.Mix != o.CPUProfile.Mixes[0].Mix {
		t.Errorf("got the baseline %s, %+v and %q", o.Baseline, o.Options, o.CPUProfile.Filled)
	}
	for _, a := range o.Recommendation.Advice {
		if want := 40 * (1 - 1/a.Speedup); math.Abs(a.ServiceSaving-want) > 1e-9 {
			t.Errorf("%s saves %v, want %v", a.Codec, a.ServiceSaving, want)
		}
	}

	o = typed(t, "", "bench", append(args, "--baseline", "encoding/json", "--mix", "2:3")...)
	if o.Options.Mix.Decode != 3 || !slices.Equal(o.CPUProfile.Filled, []string{"--cpu-share 10"}) {
		t.Errorf("got %+v and %q", o.Options, o.CPUProfile.Filled)
	}
}
