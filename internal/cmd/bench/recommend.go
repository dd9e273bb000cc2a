package bench

import (
	"cmp"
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

// recommend adds the answers of the race with the given index to the report.
func (r *run) recommend(c *lab.Comparison, t *harness.Target, index int) {
	best := r.report.Recommendation
	sameFormat, anyFormat := winners(c)
	if index == 0 {
		best.SameFormat, best.AnyFormat = sameFormat, anyFormat
	}
	if t.IsMessage() {
		race := &r.report.Typed.Races[index]
		race.SameFormat, race.AnyFormat = sameFormat, anyFormat
		if race.Name == report.WireRace {
			best.Wire = sameFormat
		} else {
			best.JSON = sameFormat
		}
	}
	for _, name := range slices.Compact([]string{sameFormat, anyFormat}) {
		if name != "" {
			best.Advice = append(best.Advice, r.advise(c, t, name))
		}
	}
}

// winners returns the comparison's two answers, less any that a codec would win for being the only one that ran.
func winners(c *lab.Comparison) (sameFormat, anyFormat string) {
	if len(c.Standings) < report.FewestRunners {
		return "", ""
	}
	format, runners := c.Result(c.Baseline, lab.Encode).ContentType, 0
	for _, s := range c.Standings {
		if c.Result(s.Codec, lab.Encode).ContentType == format {
			runners++
		}
	}
	if runners < report.FewestRunners {
		return "", c.AnyFormat
	}
	return c.SameFormat, c.AnyFormat
}

// lacksVT reports whether the type is a generated message that has vtprotobuf's methods only for this run.
func lacksVT(t *harness.Target) bool {
	return t.IsMessage() && !slices.Contains(t.Methods, "UnmarshalVT")
}

// needsGenerator reports whether adopting a codec would mean generating code that the type does not have yet.
func needsGenerator(codec string, t *harness.Target) bool {
	return harness.Lookup(codec).NeedsMirror(t) || codec == harness.VTProtobuf && lacksVT(t)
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
	} else {
		a.Ties = slices.DeleteFunc(slices.Clone(a.Ties), func(other string) bool { return c.Standing(other).Rank != standing.Rank })
	}
	if standing.Speedup != nil {
		a.Speedup, a.EncodeSpeedup, a.DecodeSpeedup = standing.Speedup.Median, encode.Speedup.Median, decode.Speedup.Median
		a.SizeRatio = float64(encode.Wire) / float64(max(c.Result(c.Baseline, lab.Encode).Wire, 1))
		a.CPUShare = r.shareOf(c.Baseline)
		a.ServiceSaving = a.CPUShare * (1 - 1/a.Speedup)
	}
	for _, d := range encode.Differences {
		a.Caveats = append(a.Caveats, d.What)
	}
	a.Caveats = append(a.Caveats, encode.Caveats...)
	a.Caveats = append(a.Caveats, r.migrationCaveats(encode, c.Result(c.Baseline, lab.Encode))...)
	a.Caveats = append(a.Caveats, keptStringCaveats(encode, c.Result(c.Baseline, lab.Encode))...)
	if needsMessages(contender, t) && !strings.HasSuffix(name, worker.ConvertSuffix) {
		a.Caveats = append(a.Caveats, "the gain needs the generated types throughout, and "+name+worker.ConvertSuffix+" shows it without")
	}
	if name == harness.VTProtobuf && lacksVT(t) {
		a.Caveats = append(a.Caveats, vtCaveats(t)...)
	}
	a.Caveats = slices.Compact(slices.Sorted(slices.Values(a.Caveats)))
	switch {
	case name == c.Baseline:
	case name == harness.VTProtobuf && t.VTWrapper() != "":
		a.Code = fmt.Sprintf(vtWrapperCode, t.VTWrapper(), t.Name, path.Base(t.VTWrapper()))
	case t.IsMessage() && messageCode[name] != "":
		a.Code = messageCode[name]
	case name == "yard/json" && standing.DropIn && c.Baseline == harness.Standard:
		a.Code = dropInCode
	default:
		a.Code = code(contender, t)
	}
	a.Code = cmp.Or(frameworkCode(c, name), a.Code)
	return a
}

// dropInCode offers compat/json, which runs on the engine that was measured.
// It is not for a type whose yard tags change its JSON, since compat/json ignores those.
const dropInCode = `import "github.com/marshalyard/yard/compat/json" // in place of encoding/json
// Prefer codec/json for limits, yard tags, or errors that give a line and a remedy.

data, err := json.Marshal(&v)
err = json.Unmarshal(data, &v)`

// messageCode has what to paste for a generated message m.
var messageCode = map[string]string{
	harness.ProtobufGo: `import "google.golang.org/protobuf/proto"

data, err := proto.Marshal(m)
err = proto.Unmarshal(data, m)`,
	"yard/proto": `import "github.com/marshalyard/yard/compat/proto" // in place of protobuf-go's proto

data, err := proto.Marshal(m)
err = proto.Unmarshal(data, m)`,
	harness.VTProtobuf: `// Run protoc-gen-go-vtproto on every .proto file, with features=marshal+unmarshal+size.

data, err := m.MarshalVT()
m.Reset() // UnmarshalVT merges into what m holds.
err = m.UnmarshalVT(data)`,
	harness.ProtoJSON: `import "google.golang.org/protobuf/encoding/protojson"

data, err := protojson.Marshal(m)
err = protojson.Unmarshal(data, m)`,
	"yard/protojson": `import "github.com/marshalyard/yard/compat/protojson" // in place of protobuf-go's protojson

data, err := protojson.Marshal(m)
err = protojson.Unmarshal(data, m)`,
}

// vtWrapperCode is for a well-known type. It takes the path of vtprotobuf's package for it, and the names of the type and its package.
const vtWrapperCode = `import vt%[3]s %[1]q

data, err := (*vt%[2]s)(m).MarshalVT()
m.Reset() // UnmarshalVT merges into what m holds.
err = (*vt%[2]s)(m).UnmarshalVT(data)`

// vtCaveats says what a user would take on with the methods that were generated for the run.
func vtCaveats(t *harness.Target) []string {
	caveats := []string{"does not check that strings are UTF-8"}
	if len(t.Copied) > 0 {
		caveats = append(caveats, "needs your own copy of "+strings.Join(t.Copied, " and ")+", to hold its methods")
	}
	return caveats
}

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
