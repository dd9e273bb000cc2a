package matrix

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
	"github.com/marshalyard/yard/internal/lab/edgecases"
	"github.com/marshalyard/yard/internal/worker"
)

// shared is one real run. It spares the rows that only repeat another's crashes, and the one that hangs.
var shared = sync.OnceValues(func() (*report.Matrix, error) {
	rows, err := choose(Options{})
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return r.name == docbench.GjsonMap || r.name == "vmihailenco/msgpack" || strings.HasSuffix(r.name, worker.ConvertSuffix)
	})
	return run(context.Background(), rows, staging.Host{
		Sources: os.DirFS("../../.."), Timeout: 5 * time.Minute, Progress: func(string, float64) {}, Building: func(_, _ string) {},
	})
})

func ran(t *testing.T) *report.Matrix {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles a measuring program")
	}
	m, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func result(t *testing.T, mode report.Mode, codec, name string) report.MatrixResult {
	t.Helper()
	all := ran(t).Results
	i := slices.IndexFunc(all, func(r report.MatrixResult) bool { return r.Mode == mode && r.Codec == codec && r.Case == name })
	if i < 0 {
		t.Fatalf("no result for %s in the case %s", codec, name)
	}
	return all[i]
}

// expect takes, for each list of codecs, a list of case=outcome.
func expect(t *testing.T, mode report.Mode, want map[string]string) {
	t.Helper()
	for codecs, cells := range want {
		for codec := range strings.FieldsSeq(codecs) {
			for cell := range strings.FieldsSeq(cells) {
				name, outcome, _ := strings.Cut(cell, "=")
				got := result(t, mode, codec, name)
				if unavailable := got.Outcome == "" && got.Status == lab.Skipped; !unavailable && string(got.Outcome) != outcome {
					t.Errorf("%s, %s: got %q, want %s: %s %s", codec, name, got.Outcome, outcome, got.Detail, got.Error)
				}
			}
		}
	}
}

func TestLibrariesChangeDataAsTheyAreKnownTo(t *testing.T) {
	expect(t, report.TypedMode, map[string]string{
		"vmihailenco/msgpack+defaults msgp msgp+defaults gob":                "json-dash=leaked",
		"fxamacker/cbor+defaults vmihailenco/msgpack+defaults msgp+defaults": "json-method=zero",
		"vmihailenco/msgpack+defaults msgp protobuf-go vtprotobuf":           "nanoseconds=kept offset=utc written-as=unix",

		"vmihailenco/msgpack+defaults":         "over-int8=wrapped trailing=accepted",
		"fxamacker/cbor+defaults":              "nanoseconds=rounded offset=utc 600-deep=unreadable 200k-long=unreadable",
		"fxamacker/cbor":                       "nanoseconds=kept offset=kept 600-deep=kept 200k-long=kept json-method=kept duplicate=first",
		"msgp+defaults":                        "empty-slice=nil",
		"msgp":                                 "empty-slice=kept",
		"jsoniter/compatible jsoniter/fastest": "over-uint64=wrapped omitzero=written",
		"segmentio/encoding":                   "over-uint64=wrapped omitzero=written",
		"jsoniter/fastest":                     "17-digits=rounded",
		"sonic/std sonic/default":              "pair=kept",
		"sonic/default":                        "utf8-out=kept utf8-in=accepted control=accepted",
		"json/v2+defaults":                     "nil-slice=empty other-case=ignored duration=error duplicate=error",
		"json/v2":                              "nil-slice=kept other-case=matched duration=kept",
	})
	if runtime.GOARCH == "amd64" { // elsewhere it has another decoder
		expect(t, report.TypedMode, map[string]string{"sonic/std sonic/default": "minus-zero=zero"})
	}
}

func TestHostileInputKillsThoseThatItIsKnownTo(t *testing.T) {
	expect(t, report.TypedMode, map[string]string{
		"vmihailenco/msgpack+defaults msgp msgp+defaults": "huge-list=memory headers=memory deep-struct=stack cycle=stack",
		"easyjson vtprotobuf gob":                         "deep-struct=stack",
		"segmentio/encoding":                              "deep-struct=stack deep-any=stack deep-skip=stack",

		"jsoniter/compatible easyjson fxamacker/cbor protobuf-go vtprotobuf gob": "cycle=stack",
		"encoding/json json/v2 goccy/go-json sonic/std sonic/default":            "cycle=error deep-struct=error deep-any=error deep-skip=error",
	})
	expect(t, report.DocumentMode, map[string]string{"fastjson gjson+sjson": "deep-skip=stack", "fastjson": "deep-any=error"})
}

func TestAMirrorNeitherHidesNorInvents(t *testing.T) {
	expect(t, report.TypedMode, map[string]string{
		"easyjson":               "json-dash=omitted json-method=kept",
		"msgp":                   "json-dash=leaked omitzero=written json-method=shimmed",
		"protobuf-go vtprotobuf": "json-dash=n/a over-int8=n/a in-any=n/a over-int32=wrapped json-method=shimmed",
		"protobuf-go":            "deep-struct=error",
	})
}

func TestAnErrorThatQuotesItsInputGivesNoPathOrOffset(t *testing.T) {
	expect(t, report.TypedMode, map[string]string{
		"easyjson":            "syntax-path=no syntax-offset=yes",
		"jsoniter/compatible": "type-offset=no type-path=yes",
		"encoding/json":       "type-offset=yes type-path=yes syntax-offset=yes syntax-path=no",
	})
}

func TestYardChangesOnlyWhatItDocumentsAndSurvivesEverything(t *testing.T) {
	changes := map[string][]string{}
	for _, r := range ran(t).Results {
		if !strings.HasPrefix(r.Codec, "yard/") {
			continue
		}
		if r.Changed {
			changes[r.Codec] = append(changes[r.Codec], r.Case)
		}
		if r.Status == lab.Failed {
			t.Errorf("%s, %s: %s", r.Codec, r.Case, r.Error)
		}
	}
	for codec, want := range map[string]string{
		"yard/json": "in-any lone utf8-out utf8-in", "yard/cbor": "", "yard/msgpack": "offset", "yard/protobuf": "empty-slice empty-map offset", "yard/dom": "lone",
		"yard/compat-cbor": "nanoseconds offset json-method text-method", "yard/compat-msgpack": "offset json-dash json-method",
	} {
		if got := strings.Join(changes[codec], " "); got != want {
			t.Errorf("%s changes data in %q, want %q", codec, got, want)
		}
	}
	expect(t, report.TypedMode, map[string]string{
		"yard/json yard/cbor yard/msgpack yard/protobuf": "over-int8=error over-int32=error over-uint64=error trailing=error json-dash=omitted " +
			"json-method=kept text-method=kept 600-deep=kept 200k-long=kept deep-struct=error deep-skip=error cycle=error " +
			"type-offset=yes type-path=yes syntax-offset=yes syntax-path=yes",
		"yard/cbor yard/msgpack yard/protobuf": "huge-list=error huge-bytes=error nan=kept",
		"yard/cbor yard/msgpack":               "headers=error deep-any=error",
		"yard/compat-cbor yard/compat-msgpack": "over-int8=error over-int32=error trailing=error 600-deep=kept cycle=error huge-list=error headers=error",
	})
	expect(t, report.DocumentMode, map[string]string{
		"yard/dom":      "2^53+1=kept pair=kept utf8-in=error deep-any=error deep-skip=error syntax-path=yes",
		"encoding/json": "syntax-offset=yes syntax-path=no",
	})
}

func TestYardsJSONDoesWhatEncodingJSONDoes(t *testing.T) {
	for _, c := range edgecases.Cases() {
		want, got := result(t, report.TypedMode, harness.Standard, c.Name), result(t, report.TypedMode, "yard/json", c.Name)
		if got.Outcome != want.Outcome && c.Name != "syntax-path" {
			t.Errorf("%s: got %s, want %s", c.Name, got.Outcome, want.Outcome)
		}
	}
}

func TestTheImportGraphNamesWhatIsUnsafe(t *testing.T) {
	expect(t, report.TypedMode, map[string]string{
		"encoding/json gob":      "unsafe=n/a",
		"json/v2 fxamacker/cbor": "unsafe=no assembly=no linkname=no", // though their adapters import yard
		"jsoniter/compatible":    "unsafe=yes assembly=no linkname=yes",
		"sonic/std":              "unsafe=yes assembly=yes linkname=yes",
	})
	if got := result(t, report.TypedMode, "yard/json", "unsafe").Packages; !slices.Contains(got, "github.com/marshalyard/yard/internal/base/mem") {
		t.Errorf("yard/json uses unsafe in %v", got)
	}
}

func TestEveryCellHasItsReasonAndEveryLineFits(t *testing.T) {
	m := ran(t)
	for _, r := range m.Results {
		if r.Detail == "" && r.Error == "" || r.Outcome == "" && r.Status == lab.Failed {
			t.Errorf("%+v", r)
		}
	}
	var text strings.Builder
	if err := m.WriteText(&text); err != nil || lipgloss.Width(text.String()) > 100 {
		t.Errorf("%v:\n%s", err, &text)
	}
}

func TestEveryContenderHasARowAndPackages(t *testing.T) {
	rows, _ := choose(Options{})
	for _, mode := range []report.Mode{report.TypedMode, report.DocumentMode} {
		for _, name := range staging.Names(mode) {
			standard := name == harness.Standard || name == "gob"
			if r := (row{mode, name}); !slices.Contains(rows, r) || standard != (r.packages() == nil) {
				t.Errorf("%v has no row, or the packages %v", r, r.packages())
			}
		}
	}
}

func TestALibraryBringsItsDefaultsAndTheBaseline(t *testing.T) {
	for word, want := range map[string][]row{
		"msgp":          {{report.TypedMode, harness.Standard}, {report.TypedMode, "msgp"}, {report.TypedMode, "msgp+defaults"}},
		"msgp+defaults": {{report.TypedMode, harness.Standard}, {report.TypedMode, "msgp+defaults"}},
		"fastjson":      {{report.DocumentMode, harness.Standard}, {report.DocumentMode, "fastjson"}},
	} {
		if got, err := choose(Options{Codecs: []string{word}}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", word, got, err)
		}
	}
}

func TestTheManualNamesEveryCase(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/matrix.md")
	for _, c := range slices.Concat(edgecases.Cases(), useCases()) {
		if !strings.Contains(string(manual), "`"+c.Name+"`") {
			t.Errorf("it lacks %s: %v", c.Name, err)
		}
	}
}
