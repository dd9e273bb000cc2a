package cmd

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

const session = shop + "/cache.Session"

// oneLine undoes the wrapping of a report's text.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestAMigrationIsJudgedByTheBaselinesBytes(t *testing.T) {
	t.Parallel()
	compiles(t)
	const sample = `{"user_id":7,"r":"eu"}`
	common := []string{"--type", session, "--baseline", "vmihailenco/msgpack", "--codecs", "yard/msgpack,yard/compat-msgpack", "-"}

	status, stdout, stderr := yard(t, sample, append([]string{"check"}, common...)...)
	for _, want := range []string{
		"The baseline is vmihailenco/msgpack, with the library's own defaults.",
		"yard/msgpack no no yard/compat-msgpack yes yes",
		"yard/msgpack cannot read what vmihailenco/msgpack writes: it gets 0, not 7, at /user_id",
	} {
		if status != 1 || !strings.Contains(oneLine(stdout), want) {
			t.Errorf("status %d, and no %q in:\n%s%s", status, want, stdout, stderr)
		}
	}

	if o := typed(t, sample, "check", "--type", session, "--baseline", "fxamacker/cbor", "--codecs", "yard/compat-cbor", "-"); o.status != 0 {
		t.Errorf("status %d for %+v", o.status, o.codecs)
	}

	// The baseline writes the longer keys here, so by size yard/msgpack wins however noisy the machine is.
	out := t.TempDir()
	status, stdout, stderr = yard(t, sample, append([]string{"bench", "--mode", "typed", "--time", "1ms", "--goal", "size", "--out", out}, common...)...)
	if status != 0 || !strings.HasPrefix(stdout, "To keep MessagePack: ") {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	var r report.Report
	if err := json.Unmarshal(testkit.ReadFile(t, filepath.Join(out, "report.json")), &r); err != nil {
		t.Fatal(err)
	}
	best := r.Recommendation
	if r.Baseline != "vmihailenco/msgpack" || r.Configuration.Name != report.Defaults || best.SameFormat == "yard/msgpack" || best.AnyFormat != "yard/msgpack" {
		t.Errorf("against %s, %+v: got %+v", r.Baseline, r.Configuration, best)
	}
	page := string(testkit.ReadFile(t, filepath.Join(out, "report.html")))
	for _, want := range []string{"cannot read what vmihailenco/msgpack has stored", "Moving from vmihailenco/msgpack"} {
		if !strings.Contains(page, want) || !strings.Contains(oneLine(stdout), want) {
			t.Errorf("no %q in the page, or in:\n%s", want, stdout)
		}
	}
}

func TestAnotherLibrarysTagsBringANote(t *testing.T) {
	t.Parallel()
	o := typed(t, "", "check", "--type", session, "--codecs", "yard/cbor")
	if o.status != 0 || o.codecs["yard/cbor"].Fidelity != lab.Exact || !strings.Contains(strings.Join(o.Notes, " "), "add --baseline fxamacker/cbor") {
		t.Errorf("status %d, notes %q", o.status, o.Notes)
	}
}
