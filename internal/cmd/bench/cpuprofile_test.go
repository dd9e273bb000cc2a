package bench

import (
	"cmp"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
)

// library returns an entry of a profile of a thousand samples.
func library(name, baseline string, share float64) cpuprofile.Library {
	l := cpuprofile.Library{Name: name, Baseline: baseline, Samples: int(10 * share), Shares: cpuprofile.Shares{Share: share, Encode: share}}
	if baseline != "" {
		l.Contenders = []string{baseline}
	}
	return l
}

func TestOnlyTheBaselinesOwnShareIsProjected(t *testing.T) {
	standard, goccy := library(harness.Standard, harness.Standard, 10), library("goccy/go-json", "goccy/go-json", 30)
	for name, c := range map[string]struct {
		libraries []cpuprofile.Library
		named     string
		baseline  string
		share     float64
		warning   string
	}{
		"the heaviest is chosen": {libraries: []cpuprofile.Library{goccy, standard}, baseline: goccy.Name, share: 30},
		"another is named": {
			libraries: []cpuprofile.Library{goccy, standard}, named: harness.Standard, baseline: harness.Standard, share: 10,
			warning: "only for the baseline's share. The most time, 30.0% of the CPU, is in goccy/go-json",
		},
		"the named one is absent": {libraries: []cpuprofile.Library{goccy}, named: "gob", baseline: "gob", warning: "No saving is projected"},
		"it has no contender": {
			libraries: []cpuprofile.Library{library("YAML", "", 50)}, baseline: harness.Standard, warning: "yard does not measure that library",
		},
		"it needs a generated message": {
			libraries: []cpuprofile.Library{library("vtprotobuf", "vtprotobuf", 50), goccy}, baseline: goccy.Name, share: 30,
			warning: "name a generated message with --type",
		},
		"it has too few samples": {
			libraries: []cpuprofile.Library{library(goccy.Name, goccy.Name, 2)}, baseline: harness.Standard, warning: "Record for longer",
		},
		"there is none": {baseline: harness.Standard, warning: "no library that yard knows"},
	} {
		r := run{Options: Options{CPUProfile: &CPUProfile{Summary: &cpuprofile.Summary{Libraries: c.libraries}}}}
		if c.named != "" {
			r.Baseline, _ = staging.ParseBaseline(c.named)
		}
		r.fillBaseline()
		r.report = &report.Report{Baseline: cmp.Or(r.Baseline.Codec, harness.Standard), Typed: new(report.Typed), CPUProfile: new(report.CPUProfile)}
		r.explainProfile()
		warnings := strings.Join(r.report.Warnings, " ")
		if r.report.Baseline != c.baseline || r.report.Options.CPUShare != c.share {
			t.Errorf("%s: got %v%% in %s", name, r.report.Options.CPUShare, r.report.Baseline)
		}
		if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
}

func TestAShareThatTheUserGaveStands(t *testing.T) {
	summary := &cpuprofile.Summary{Libraries: []cpuprofile.Library{library(harness.Standard, harness.Standard, 10)}}
	r := run{Options: Options{CPUShare: 55, CPUProfile: &CPUProfile{Summary: summary, KeepShare: true}}}
	if got := r.shareOf(harness.Standard); got != 55 {
		t.Errorf("got %v", got)
	}
}
