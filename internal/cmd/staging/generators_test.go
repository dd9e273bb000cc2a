package staging

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/worker"
)

func TestAHugeServiceGetsOnlyTheGeneratorsThatWereAskedFor(t *testing.T) {
	for _, c := range []struct {
		fields      int
		words, want string
	}{
		{mostMirroredFields / 2, "", "msgp easyjson gob"},
		{mostMirroredFields/2 + 1, "", "msgp gob"},
		{mostMirroredFields, "easyjson", "msgp easyjson gob"},
	} {
		target := new(harness.Target)
		target.Schema = &schema.Schema{Structs: []*schema.Struct{{Fields: make([]schema.Field, c.fields)}}}
		each := &Type{Setup: Setup{Target: target}}
		s := Service{Types: []*Type{each, each}, Race: Race{Baseline: worker.Baseline{Codec: "msgp"}, Codecs: []string{"msgp", "easyjson", "gob"}}}
		r := NewRun(Options{Codecs: strings.Fields(c.words)}, nil)
		r.limitGenerators(&s)
		isWarned := strings.Contains(strings.Join(r.Report.Warnings, ""), "compile: easyjson.")
		if got := strings.Join(s.Race.Codecs, " "); got != c.want || isWarned == strings.Contains(got, "easyjson") {
			t.Errorf("%+v: got %s, and the warnings %q", c, got, r.Report.Warnings)
		}
	}
}
