package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// measured returns the types that have results, and then the others.
func (s *Service) measured() (measured, others []ServiceType) {
	for _, t := range s.Types {
		if t.Unmeasured == "" {
			measured = append(measured, t)
		} else {
			others = append(others, t)
		}
	}
	return measured, others
}

// portion writes a part of a whole. It never rounds some to none, or most to all.
func portion(part float64) string {
	switch {
	case part > 0 && part < 0.005:
		return "<1%"
	case part < 1 && part >= 0.995:
		return ">99%"
	}
	return percent(part)
}

// serviceAnswers says what the other answers do not cover, if there is anything.
func (r *Report) serviceAnswers() []answer {
	s := r.Service
	if s == nil || s.Coverage == 1 {
		return nil
	}
	measured, others := s.measured()
	var rest []string
	if len(others) > 0 {
		rest = append(rest, counted(len(others), "type")+" listed below")
	}
	if c := s.Capture; c != nil && c.LeftOutTypes > 0 {
		rest = append(rest, counted(c.LeftOutTypes, "type")+" that --type leaves out")
	}
	if c := s.Capture; c != nil && c.Untracked > 0 {
		rest = append(rest, "the types past capture's MaxTypes")
	}
	return []answer{{
		Headline: fmt.Sprintf("This holds for %s, with %s of the calls.", counted(len(measured), "type"), portion(s.Coverage)),
		Detail:   fmt.Sprintf("The other calls are on %s. No codec was checked on those.", list(rest)),
	}}
}

// serviceContext says where the types and their weights came from.
func (r *Report) serviceContext() []string {
	measured, _ := r.Service.measured()
	var lines []string
	switch c := r.Service.Capture; {
	case c != nil:
		lines = append(lines, fmt.Sprintf("Read the capture %s: %s, %s. The traffic of %s was measured.", display.Printable(c.Path),
			counted(c.Files, "file"), counted(int(r.Service.Calls+0.5), "call"), display.Excerpt(c.Codec)))
		privacy := ""
		if c.Scrubbed {
			privacy = ", whose strings the recorder had replaced"
		}
		lines = append(lines, fmt.Sprintf("Each codec was checked on %s of %s%s.", counted(r.Input.Messages, "sample"), counted(len(measured), "type"), privacy))
	case r.Input.Seeded:
		lines = append(lines, fmt.Sprintf("With no samples, values were filled from the seed %d, and each type weighs the same. Real ones may rank "+
			"the codecs differently: name a file for each type, or use --capture.", r.Options.Seed))
	default:
		for _, t := range measured {
			lines = append(lines, fmt.Sprintf("Read %s of %s from %s.", counted(t.Messages, "message"), display.Printable(t.Name), display.Printable(t.File)))
		}
		lines = append(lines, "Each type weighs as much as it has messages.")
	}
	return lines
}

// serviceTables returns a table of the types that were measured, and one of the others if there are any.
func (r *Report) serviceTables() []table {
	if r.Service == nil {
		return nil
	}
	measured, others := r.Service.measured()
	tables := []table{r.checkedTypes(measured)}
	if r.Recommendation != nil {
		tables[0] = r.timedTypes(measured)
	}
	if len(others) > 0 {
		t := table{Title: "Types that were not measured", Columns: columns("<type", "calls", "<why")}
		for _, other := range others {
			t.add(typeCell(other), portion(other.Calls()/r.Service.Calls), other.Unmeasured)
		}
		tables = append(tables, t)
	}
	return tables
}

// typeCell returns a type's name, without its start if that would crowd out the rest of a row.
func typeCell(t ServiceType) string {
	const longest = 36
	name := []rune(display.Printable(t.Name))
	if len(name) > longest {
		return "..." + string(name[len(name)-longest+3:])
	}
	return string(name)
}

// timedTypes shows where the baseline's CPU goes, and what the answers gain there.
func (r *Report) timedTypes(types []ServiceType) table {
	best := r.Recommendation
	winners := slices.DeleteFunc(slices.Compact([]string{best.SameFormat, best.AnyFormat}), func(codec string) bool { return codec == "" || codec == r.Baseline })
	t := table{
		Title:   "Where the CPU goes",
		Columns: columns(append([]string{"<type", "calls", "decodes", "bytes", "CPU"}, winners...)...),
		Note: "Calls and CPU are the type's shares, and decodes is the share of its calls that decode. CPU and the mean size in bytes are " +
			r.Baseline + "'s.",
	}
	if len(winners) > 0 {
		t.Note += " The speeds are against it, on that type alone."
	}
	slices.SortStableFunc(types, func(x, y ServiceType) int { return cmp.Compare(y.CPUShare, x.CPUShare) })
	for _, each := range types {
		size := ""
		if i := slices.IndexFunc(each.Results, func(result lab.Result) bool { return result.Codec == r.Baseline && result.Size != nil }); i >= 0 {
			size = figure(float64(each.Results[i].Wire))
		}
		row := []string{typeCell(each), portion(each.Calls() / r.Service.Calls), portion(each.Decodes / each.Calls()), size, portion(each.CPUShare)}
		for _, codec := range winners {
			row = append(row, ratio(each.Speedups[codec].Median)+"x")
		}
		t.add(row...)
	}
	return t
}

// checkedTypes shows which codecs did not keep each type's data.
func (r *Report) checkedTypes(types []ServiceType) table {
	t := table{Title: "Types", Columns: columns("<type", "calls", "samples", "<not kept by")}
	for _, each := range types {
		var unfit []string
		for _, check := range each.Results {
			if !check.Faithful() {
				unfit = append(unfit, fmt.Sprintf("%s (%s)", check.Codec, grade(check)))
			}
		}
		t.add(typeCell(each), portion(each.Calls()/r.Service.Calls), figure(float64(each.Messages)), strings.Join(unfit, ", "))
	}
	t.dropEmptyColumns()
	return t
}

// serviceLosses returns what the samples of each type lose by becoming its values. A short list has
// none of it, since requests that leave fields out would fill that.
func (r *Report) serviceLosses(limit int) []finding {
	if r.Service == nil || limit < allExamples {
		return nil
	}
	var all []finding
	for _, t := range r.Service.Types {
		if len(t.Losses) > 0 {
			all = append(all, finding{Name: "The type " + display.Printable(t.Name), Grade: lostBeforeCodecs, Lines: examples(t.Losses, limit)})
		}
	}
	return all
}
