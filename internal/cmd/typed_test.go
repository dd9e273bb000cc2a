package cmd

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

const shop = "./testdata/shop"

// An outcome has a result for each typed codec: that of its check, or of its decoding.
type outcome struct {
	report.Report
	status int
	codecs map[string]lab.Result
}

func compiles(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles measuring programs")
	}
}

func typed(t *testing.T, stdin, command string, args ...string) outcome {
	t.Helper()
	compiles(t)
	if command == "bench" {
		args = append(args, "--time", "1ms")
	}
	o := outcome{codecs: map[string]lab.Result{}}
	var stdout, stderr string
	o.status, stdout, stderr = yard(t, stdin, append([]string{command, "--json", "--mode", "typed"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &o.Report); err != nil {
		t.Fatalf("status %d: %s", o.status, stderr)
	}
	for _, r := range o.Results {
		if r.Task == "" || r.Task == lab.Decode {
			o.codecs[r.Codec] = r.Result
		}
	}
	return o
}

// ranAllBut fails the test unless every contender has a row, and only the named ones did not run.
func (o outcome) ranAllBut(t *testing.T, except ...string) {
	t.Helper()
	for _, name := range staging.Names(report.TypedMode) {
		if r := o.codecs[name]; (r.Status == lab.OK) == slices.Contains(except, name) || r.Status != lab.OK && r.Error == "" {
			t.Errorf("%s: %s %s", name, r.Status, r.Error)
		}
	}
	if best := o.Recommendation; best != nil && (!o.codecs[best.SameFormat].Faithful() || !o.codecs[best.AnyFormat].Faithful()) {
		t.Errorf("recommended: %+v", best)
	}
}

func (o outcome) lossy() string {
	names := slices.Sorted(maps.Keys(o.codecs))
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return o.codecs[name].Fidelity != lab.Lossy }), " ")
}

func TestTypedModeRunsOnTheCorpus(t *testing.T) {
	t.Parallel()
	for _, name := range testkit.CorpusFiles(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			// A check sends every message through every codec. Timing the large files too would take four times as long.
			const largestTimed = 512 << 10
			command := "bench"
			if len(testkit.ReadFile(t, name)) > largestTimed {
				command = "check"
			}
			o := typed(t, "", command, "--sample-size", "128KiB", name)
			o.ranAllBut(t)
			if o.codecs["yard/json"].BytesMatch != lab.SameBytes || o.codecs["yard/cbor"].Fidelity != lab.Exact {
				t.Errorf("got %+v and %+v", o.codecs["yard/json"], o.codecs["yard/cbor"])
			}
			if strings.Contains(name, "canada") && o.lossy() != "jsoniter/fastest" {
				t.Errorf("lossy on long floats: %s", o.lossy())
			}
		})
	}
}

func TestEveryWorkloadRuns(t *testing.T) {
	t.Parallel()
	for _, name := range staging.Workloads() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Timing is the same for every workload, and this one has the most kinds of field.
			command := "check"
			if name == "profile" {
				command = "bench"
			}
			if o := typed(t, "", command, "--workload", name); name == "profile" {
				o.ranAllBut(t, "gob") // which refuses a type with only JSON methods
			} else {
				o.ranAllBut(t)
			}
		})
	}
}

func snapshot(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if files[name] = ""; err == nil && !entry.IsDir() {
			files[name] = string(testkit.ReadFile(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestATypeInAnotherModulesInternalPackage(t *testing.T) {
	t.Parallel()
	before := snapshot(t, shop)
	o := typed(t, "", "bench", "--type", shop+"/internal/order.Order", shop+"/orders.ndjson")
	o.ranAllBut(t)
	if o.lossy() != "gob jsoniter/fastest yard/compat-cbor yard/compat-msgpack" || o.codecs["gob"].Differences[0].Path != "/Card" {
		t.Errorf("lossy: %s", o.lossy())
	}
	if losses := o.Typed.Losses; len(losses) != 1 || losses[0].Path != "/coupon" || !strings.Contains(strings.Join(o.Notes, ""), "numbered in order") {
		t.Errorf("losses %+v, notes %q", losses, o.Notes)
	}
	for name, ownStreams := range map[string]bool{"encoding/json": true, "easyjson": true, "yard/json": true, "msgp": false, "protobuf-go+convert": false} {
		isTimed := func(r report.Result) bool { return r.Codec == name && r.Task == lab.DecodeStream && r.Timing != nil }
		if r := o.codecs[name]; r.OwnStreams != ownStreams || r.KeptString == nil || !slices.ContainsFunc(o.Results, isTimed) {
			t.Errorf("%s: %+v", name, r)
		}
	}
	if ours, usual := o.codecs["yard/json"].KeptString, o.codecs["encoding/json"].KeptString; !ours.FarAbove(usual) {
		t.Errorf("a string that yard cuts from a block holds %+v, and encoding/json's %+v", ours, usual)
	}
	if !maps.Equal(before, snapshot(t, shop)) {
		t.Error("the module's files changed")
	}
}

func TestGeneratorsCopeWithEveryKindOfField(t *testing.T) {
	t.Parallel()
	o := typed(t, "", "check", "--type", shop+"/internal/order.Everything")
	if o.ranAllBut(t, "gob"); o.lossy() != "vmihailenco/msgpack yard/compat-cbor yard/compat-msgpack" || !o.Input.Seeded || o.status != 0 {
		t.Errorf("status %d; lossy: %s", o.status, o.lossy())
	}
}

func TestCommandsAndGenericTypesCanBeNamed(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"/cmd/till.receipt", "/internal/kit.Page[int]"} {
		if o := typed(t, "", "check", "--type", shop+name, "--codecs", "msgp,yard/protobuf"); o.status != 0 || o.codecs["msgp"].Fidelity != lab.Exact {
			t.Errorf("%s: %+v", name, o.codecs)
		}
	}
}

func TestAContenderThatFailsGetsARowAndTheRestGoOn(t *testing.T) {
	t.Parallel()
	o := typed(t, "", "bench", "--type", shop+"/internal/order.Mine", "--codecs", "fxamacker,vmihailenco,gob", "--timeout", "5s")
	maps.Copy(o.codecs, typed(t, "", "check", "--type", shop+"/internal/order.Couple", "--codecs", "msgp,vtprotobuf").codecs)
	for name, want := range map[string]string{
		"fxamacker/cbor": "crashed: panic: a goroutine", "vmihailenco/msgpack": "hung: no answer in 5s", "msgp": "does not compile: ", "gob": "", "vtprotobuf": "",
	} {
		if r := o.codecs[name]; !strings.HasPrefix(r.Error, want) || (r.Status == lab.OK) != (want == "") {
			t.Errorf("%s: %s %s", name, r.Status, r.Error)
		}
	}
}

func TestCheckFailsOnlyForANamedCodec(t *testing.T) {
	t.Parallel()
	const sample = `{"x":0.123456789,"at":"2024-01-02T03:04:05+08:00"}`
	if o := typed(t, "7", "check", "--codecs", "msgp"); o.status != 1 || o.codecs["msgp"].Status != lab.Skipped {
		t.Errorf("status %d for %+v", o.status, o.codecs)
	}
	for args, want := range map[string]int{
		"--codecs jsoniter/fastest": 1, "--codecs yard/msgpack": 1, "--codecs yard/msgpack --allow offsets": 0,
	} {
		if o := typed(t, sample, "check", strings.Fields(args)...); o.status != want {
			t.Errorf("%s: status %d", args, o.status)
		}
	}
}

func TestHostileSamplesStayText(t *testing.T) {
	t.Parallel()
	compiles(t)
	const samples = `{"func":1,"Func":2,"名前":"x","-":1,"%s }; init(){":[[1],[]],"msgsize":0.1234567891,"big":30000000000000000000000,"null":null,
		"odd":{"":1,"a,b":2,"</td><script>\u001b[2J` + "`" + `\"":0.1234567891}}
		{"func":1,"Func":2,"名前":"y","-":2,"%s }; init(){":[],"msgsize":1,"big":1,"null":true,"odd":{}} {"odd":{"k":1,"k":2}}`
	out := t.TempDir()
	status, stdout, stderr := yard(t, samples, "bench", "--time", "1ms", "--out", out, "--profile", "--goroutines", "1,3")
	if status != 0 || strings.Contains(stdout+stderr, "\x1b") || strings.Contains(stdout, " failed\n") || !strings.Contains(stdout, "drops repeated keys, 1 time") {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	for name, want := range map[string]string{
		"report.html": "&lt;script&gt;", "report.json": `"goroutines": 3`, "bench.txt": "codec=msgp ", "types.go": "`json:\"名前,omitempty\"",
		"types.proto": "message Message {", "profiles/yard-json.cpu.pprof": "\x1f\x8b", "profiles/gob.heap.pprof": "\x1f\x8b",
	} {
		if content := string(testkit.ReadFile(t, filepath.Join(out, name))); !strings.Contains(content, want) || name == "report.html" && strings.Contains(content, "<script") {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}

func TestEachObstacleHasItsRemedy(t *testing.T) {
	compiles(t)
	mine := t.TempDir()
	if err := os.WriteFile(filepath.Join(mine, "types.go"), []byte("package mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ env, args, want string }{
		{"", "--type " + shop + "/internal/order.order", "has no type order: choose from Order"},
		{"", "--type " + shop + "/internal/kit.Page", "Page is generic: give its type arguments"},
		{"", "--type " + shop + "/broken.Order", "broken.go:3:23: undefined: Missing\nMend that"},
		{"", "--type ./absent.Order", "Run yard inside your module"},
		{"", "--type ./order", "names no type"},
		{"", "--codecs gob --type " + shop + "/internal/order.Order -", "<stdin>: message 2 does not fit order.Order"},
		{"", "--out " + mine, "which yard did not write"},
		{"PATH=", "", "install Go from"},
		{"GOPROXY=off GOMODCACHE=" + t.TempDir(), "", "run 'go mod download' in"},
	} {
		t.Run(c.want, func(t *testing.T) {
			for setting := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			status, stdout, stderr := yard(t, `{"by":"a"} {"by":1}`, append([]string{"bench"}, strings.Fields(c.args)...)...)
			if status != 2 || stdout != "" || !strings.Contains(stderr, c.want) {
				t.Errorf("status %d: %s", status, stderr)
			}
		})
	}
}
