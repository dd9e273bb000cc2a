package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
	"github.com/marshalyard/yard/internal/lab"
)

// ProfileMode is the mode of a ProfileReport.
const ProfileMode Mode = "profile"

// A CPUProfile is what a profile of the user's service showed, and what a run took from it.
type CPUProfile struct {
	cpuprofile.Summary
	// Filled has the flags that the profile filled in, as a user would write them.
	Filled []string `json:"filled,omitempty"`
	// Mixes has the mix of each race that took it from the profile.
	Mixes []ProfileMix `json:"mixes,omitempty"`
}

// A ProfileMix is the ratio of messages at which a baseline divides its CPU as the profile does.
type ProfileMix struct {
	Baseline string  `json:"baseline"`
	Mix      lab.Mix `json:"mix"`
}

// A ProfileReport is the result of reading a profile with no messages to measure.
type ProfileReport struct {
	Version    int        `json:"version"`
	Mode       Mode       `json:"mode"`
	CPUProfile CPUProfile `json:"cpu_profile"`
}

// NewProfileReport returns the report of a profile alone.
func NewProfileReport(summary *cpuprofile.Summary) *ProfileReport {
	return &ProfileReport{Version: Version, Mode: ProfileMode, CPUProfile: CPUProfile{Summary: *summary}}
}

// WriteJSON writes the report as one object.
func (r *ProfileReport) WriteJSON(w io.Writer) error { return writeJSON(w, r) }

// WriteText writes the report for a person.
func (r *ProfileReport) WriteText(w io.Writer) error {
	p, a := newPage(w), r.CPUProfile.answer()
	p.paragraph(p.bold, "", a.Headline)
	p.paragraph(p.plain, "  ", a.Detail)
	p.WriteString("\n")
	p.paragraph(p.plain, "", r.CPUProfile.origin())
	p.tables(r.CPUProfile.tables(allCallers))
	if slices.ContainsFunc(r.CPUProfile.Libraries, func(l cpuprofile.Library) bool { return l.Baseline != "" }) {
		p.WriteString("\n")
		p.paragraph(p.plain, "", "To learn what another codec would save, add your messages: --capture DIR, --type, files, or - for standard input.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// share writes a percentage of the service's CPU.
func share(percentage float64) string {
	switch {
	case percentage == 0:
		return "0%"
	case percentage < 0.05:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", percentage)
}

func (p *CPUProfile) answer() answer {
	if len(p.Libraries) == 0 {
		return answer{
			Headline: "This profile has no time in a serialization library that yard knows.",
			Detail:   "If the service has one of its own, find its share with go tool pprof -top -cum, and give that as --cpu-share.",
		}
	}
	heaviest, where := p.Libraries[0], "all"
	if len(p.Libraries) > 1 {
		where = share(heaviest.Share)
	}
	a := answer{
		Headline: fmt.Sprintf("Serialization takes %s of the CPU, %s in %s.", share(p.Share), where, heaviest.Title()),
		Detail:   fmt.Sprintf("That library encodes for %s and decodes for %s.", share(heaviest.Encode), share(heaviest.Decode)),
	}
	if heaviest.Samples < cpuprofile.FewestLibrarySamples {
		a.Detail += fmt.Sprintf(" It has only %s, which is too few to project a saving from.", counted(heaviest.Samples, "sample"))
	}
	return a
}

func (p *CPUProfile) origin() string {
	return fmt.Sprintf("Read the profile %s: %s, for %s of CPU.", display.Printable(p.File), counted(p.Samples, "sample"), duration(p.Seconds*1e9))
}

// context says what a run took from the profile. p may be nil.
func (p *CPUProfile) context() []string {
	if p == nil {
		return nil
	}
	lines := []string{p.origin()}
	if len(p.Filled) > 0 {
		lines = append(lines, "The profile filled in "+list(p.Filled)+".")
	}
	return lines
}

// The numbers of callers that a profile lists alone, and beside a ranking.
const (
	allCallers = 10
	fewCallers = 5
)

// tables returns a table of the libraries and one of their heaviest callers. p may be nil.
func (p *CPUProfile) tables(mostCallers int) []table {
	if p == nil || len(p.Libraries) == 0 {
		return nil
	}
	libraries := table{
		Title:   "Serialization in the profile",
		Columns: columns("<library", "CPU", "encode", "decode", "of which GC", "<as a baseline"),
		Note: fmt.Sprintf("Each figure is a share of the service's whole CPU. Together they are %s, give or take %.1f for sampling. "+
			"GC is the background collection that the library's allocations cause. Reading and writing its streams is left out.", share(p.Share), p.Margin),
	}
	type call struct {
		cpuprofile.Caller
		library string
	}
	var calls []call
	for _, l := range p.Libraries {
		libraries.add(l.Title(), share(l.Share), share(l.Encode), share(l.Decode), share(l.Collector), cmp.Or(l.Baseline, "none"))
		for _, caller := range l.Callers {
			calls = append(calls, call{caller, l.Name})
		}
	}
	slices.SortStableFunc(calls, func(x, y call) int { return cmp.Compare(y.Share, x.Share) })

	callers := table{Title: "The heaviest callers in the profile", Columns: columns("CPU", "encode", "decode", "<library", "<function")}
	for _, c := range calls[:min(len(calls), mostCallers)] {
		callers.add(share(c.Share), share(c.Encode), share(c.Decode), c.library, callerName(c.Caller))
	}
	return []table{libraries, callers}
}

// callerName names a caller briefly. The JSON report has the whole import paths.
func callerName(c cpuprofile.Caller) string {
	if c.Function == "" {
		return "(the stack was too deep to record)"
	}
	name := display.Excerpt(withoutFolders(c.Function))
	if c.Through != "" {
		name += ", through " + display.Excerpt(withoutHost(c.Through))
	}
	return name
}

// withoutFolders returns a function's name from its package's name on. A major version is no name, so it keeps the element before that.
func withoutFolders(function string) string {
	elements := strings.Split(function, "/")
	first := len(elements) - 1
	pkg, _, _ := strings.Cut(elements[first], ".")
	isVersion := len(pkg) > 1 && strings.TrimRight(pkg, "0123456789") == "v"
	if isVersion && first > 0 {
		first--
	}
	return strings.Join(elements[first:], "/")
}

// withoutHost returns an import path from its project's name on.
func withoutHost(path string) string {
	elements := strings.Split(path, "/")
	switch {
	case elements[0] == "github.com" && len(elements) > 2:
		elements = elements[2:]
	case strings.Contains(elements[0], ".") && len(elements) > 1:
		elements = elements[1:]
	}
	return strings.Join(elements, "/")
}

// mixOf returns the mix by which a race was ranked.
func (r *Report) mixOf(race Race) lab.Mix {
	if r.CPUProfile != nil {
		for _, m := range r.CPUProfile.Mixes {
			if m.Baseline == race.Baseline {
				return m.Mix
			}
		}
		if len(r.CPUProfile.Mixes) > 0 {
			return lab.Mix{Encode: 1, Decode: 1} // The options have the mix of another race.
		}
	}
	return cmp.Or(r.Options.Mix, lab.Mix{Encode: 1, Decode: 1})
}
