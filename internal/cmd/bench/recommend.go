package bench

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

func (r *run) recommend(c *lab.Comparison, t *harness.Target) *report.Recommendation {
	best := &report.Recommendation{SameFormat: c.SameFormat, AnyFormat: c.AnyFormat}
	for _, name := range slices.Compact([]string{c.SameFormat, c.AnyFormat}) {
		if name != "" {
			best.Advice = append(best.Advice, r.advise(c, t, name))
		}
	}
	return best
}

// offsetWarnings points out a codec that would win if offsets did not matter.
func offsetWarnings(c *lab.Comparison) []string {
	for _, s := range c.Standings {
		if s.Rank > 0 {
			break
		}
		if !slices.ContainsFunc(c.Result(s.Codec, lab.Encode).Differences, func(d lab.Difference) bool { return d.Lossy && d.What != fidelity.Offset.String() }) {
			return []string{s.Codec + " is better, but drops time offsets. If only the instant matters to you, add --allow offsets."}
		}
	}
	return nil
}

func (r *run) advise(c *lab.Comparison, t *harness.Target, name string) report.Advice {
	contender := harness.Lookup(name)
	standing, encode, decode := c.Standing(name), c.Result(name, lab.Encode), c.Result(name, lab.Decode)
	a := report.Advice{Codec: name, Ties: standing.Ties}
	if name == c.SameFormat {
		a.Ties = slices.DeleteFunc(slices.Clone(a.Ties), func(other string) bool { return !c.Standing(other).DropIn })
	}
	if standing.Speedup != nil {
		a.Speedup, a.EncodeSpeedup, a.DecodeSpeedup = standing.Speedup.Median, encode.Speedup.Median, decode.Speedup.Median
		a.SizeRatio = float64(encode.Wire) / float64(max(c.Result(c.Baseline, lab.Encode).Wire, 1))
		a.ServiceSaving = r.CPUShare * (1 - 1/a.Speedup)
	}
	for _, d := range encode.Differences {
		a.Caveats = append(a.Caveats, d.What)
	}
	a.Caveats = append(a.Caveats, encode.Caveats...)
	a.Caveats = append(a.Caveats, r.migrationCaveats(encode, c.Result(c.Baseline, lab.Encode))...)
	if needsMessages(contender, t) && !strings.HasSuffix(name, worker.ConvertSuffix) {
		a.Caveats = append(a.Caveats, "the gain needs the generated types throughout, and "+name+worker.ConvertSuffix+" shows it without")
	}
	a.Caveats = slices.Compact(slices.Sorted(slices.Values(a.Caveats)))
	switch {
	case name == c.Baseline:
	case name == "yard/json" && standing.DropIn && c.Baseline == harness.Standard:
		a.Code = dropInCode
	default:
		a.Code = code(contender, t)
	}
	return a
}

// dropInCode offers compat/json, which runs on the engine that was measured.
// It is not for a type whose yard tags change its JSON, since compat/json ignores those.
const dropInCode = `import "github.com/marshalyard/yard/compat/json" // in place of encoding/json
// Prefer codec/json for limits, yard tags, or errors that give a line and a remedy.

data, err := json.Marshal(&v)
err = json.Unmarshal(data, &v)`

func needsMessages(c harness.Contender, t *harness.Target) bool {
	return strings.HasPrefix(c.Generator, "protoc") && !t.IsMessage()
}

// code returns what to paste to get the configuration that was measured.
func code(c harness.Contender, t *harness.Target) string {
	lines, receiver := []string{fmt.Sprintf("import %q", c.Import())}, c.Expression()
	if c.IsYards() {
		receiver = path.Base(c.Package)
	}
	switch {
	case strings.HasPrefix(c.Package, "compat/"):
		lines = append(lines, "// It has the bytes of the library that it replaces, with that library's defaults.")
	case c.Name == "yard/protobuf" && t.Source != nil:
		lines = append(lines, "// Each field needs a number. yard schema prints types that have them.")
	case c.Name == "yard/protobuf" && t.Renumbered:
		lines = append(lines, "// First number the fields: yard schema --write-tags, with the same --type.")
	case needsMessages(c, t):
		lines = append(lines, "// Generate v's type with "+c.Generator+", from what yard schema --as proto prints.")
	case c.Name == "msgp":
		lines = append(lines, `//go:generate msgp -io=false -d "tag json" -d "`+strings.Join(harness.MsgpDirectives, `" -d "`)+`"`,
			"// Add the option allownil to the tag of each slice and map.")
	case c.Generator != "":
		lines = append(lines, "// First run "+c.Generator+" for v's type.")
	}
	return strings.Join(append(lines, "", "data, err := "+receiver+".Marshal(&v)", "err = "+receiver+".Unmarshal(data, &v)"), "\n")
}
