package staging

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
)

// mostMirroredFields bounds the code that is generated for a service unasked. The generators together write about
// 150 lines for a field, and write them again for each type that holds it, so this many take a minute or so to compile.
const mostMirroredFields = 2000

// limitGenerators leaves out of the race the contenders whose generated code would take too long to compile, and warns of that.
// It leaves all in if the user chose them.
func (r *Run) limitGenerators(s *Service) {
	types, fields := s.Measurable(), 0
	for _, t := range types {
		if t.Target.Schema == nil {
			continue
		}
		for _, each := range t.Target.Schema.Structs {
			fields += len(each.Fields)
		}
	}
	if len(r.Codecs) > 0 || len(types) == 1 || fields <= mostMirroredFields {
		return
	}
	var leftOut []string
	s.Race.Codecs = slices.DeleteFunc(s.Race.Codecs, func(name string) bool {
		isMirrored := slices.ContainsFunc(types, func(t *Type) bool { return harness.Lookup(name).NeedsMirror(t.Target) })
		if !isMirrored || name == s.Race.Baseline.Codec {
			return false
		}
		leftOut = append(leftOut, name)
		return true
	})
	if len(leftOut) > 0 {
		r.Report.Warnings = append(r.Report.Warnings, fmt.Sprintf("These did not run, since their generated code for the types' %d fields would take "+
			"minutes to compile: %s. Name any in --codecs to race it.", fields, strings.Join(leftOut, ", ")))
	}
}
