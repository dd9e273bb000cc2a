package cmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/testkit"
)

// generatedModule returns the folder of a module that has generated messages, with no vtprotobuf methods.
func generatedModule(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string][]byte{
		"go.mod":       []byte("module example.com/api\n\ngo 1.24\n\nrequire google.golang.org/protobuf v1.36.12\n"),
		"go.sum":       testkit.ReadFile(t, "../../go.sum"),
		"shapes.pb.go": testkit.ReadFile(t, "../../peers/pb/shapes.pb.go"),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAGeneratedMessageGetsAnAnswerForTheWireAndOneForJSON(t *testing.T) {
	t.Parallel()
	o := typed(t, "", "bench", "--type", generatedModule(t)+".Order")
	for _, name := range harness.MessageNames() {
		r := o.codecs[name]
		if name == harness.Hyperpb && strings.Contains(r.Error, "could not be downloaded") {
			t.Log("hyperpb did not run:", r.Error) // It is the one library that yard's go.mod does not bring.
			continue
		}
		if r.Fidelity != lab.Exact || r.Timing == nil || r.ReadOnly != (name == harness.Hyperpb) {
			t.Fatalf("%s: %+v", name, r)
		}
		if (r.KeptString == nil) != r.ReadOnly {
			t.Errorf("%s: a kept string holds %+v", name, r.KeptString)
		}
		isBaseline := name == harness.ProtobufGo || name == harness.ProtoJSON
		if isBaseline && r.Speedup.Median != 1 {
			t.Errorf("%s is %v times as fast as itself", name, r.Speedup.Median)
		}
	}
	best := o.Recommendation
	wireIsRight := slices.Contains([]string{"protobuf-go", "vtprotobuf", "yard/proto"}, best.Wire)
	if !wireIsRight || !strings.HasSuffix(best.JSON, "protojson") || o.Baseline != "protobuf-go" || len(o.codecs) != len(harness.MessageNames()) {
		t.Errorf("against %s, of %d codecs: %+v", o.Baseline, len(o.codecs), best)
	}
}

func TestBinarySamplesOfADependencysMessageAreChecked(t *testing.T) {
	t.Parallel()
	// The sample has the file name "a", and a field 127 that the type does not declare.
	const sample, message = "\x0a\x01a\xf8\x07\x01", "google.golang.org/protobuf/types/known/sourcecontextpb.SourceContext"
	o := typed(t, sample, "check", "--type", message, "--from", "protobuf", "--codecs", "vtprotobuf,protojson", "-")
	if o.status != 0 || o.codecs["vtprotobuf"].BytesMatch != lab.SameBytes || o.codecs["protojson"].Fidelity != lab.Equivalent {
		t.Errorf("status %d for %+v", o.status, o.codecs)
	}
	remarks := strings.Join(slices.Concat(o.Warnings, o.Notes), " ")
	for _, want := range []string{"does not declare", "a temporary copy of google.golang.org/protobuf"} {
		if !strings.Contains(remarks, want) {
			t.Errorf("no %q in %s", want, remarks)
		}
	}
}
