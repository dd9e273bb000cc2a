package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/lab"
)

// A Race is a group of contenders for a generated message, with the baseline that they are held against.
type Race struct {
	Name     string   `json:"name"` // Name is WireRace or JSONRace.
	Baseline string   `json:"baseline"`
	Codecs   []string `json:"codecs"`
	// SameFormat and AnyFormat are the race's answers, as in a Recommendation.
	SameFormat string        `json:"same_format,omitempty"`
	AnyFormat  string        `json:"any_format,omitempty"`
	Control    *lab.Estimate `json:"control,omitempty"`
	Void       bool          `json:"void,omitempty"` // Void is whether the control was too far off for a verdict.
}

// The names of the races.
const (
	WireRace = "wire"
	JSONRace = "json"
)

// FewestRunners is how many codecs must have been measured for there to be a verdict.
const FewestRunners = 2

var raceTitles = map[string]string{WireRace: "For the wire", JSONRace: "For JSON"}

// races returns the typed mode's races. A type that is not a generated message has one, with no name.
func (r *Report) races() []Race {
	if r.Typed != nil && len(r.Typed.Races) > 0 {
		return r.Typed.Races
	}
	only := Race{Baseline: r.Baseline}
	if r.Typed != nil && r.Typed.Comparison != nil {
		only.Control, only.Void = r.Typed.Control, r.Typed.Void
	}
	for _, check := range r.checks() {
		only.Codecs = append(only.Codecs, check.Codec)
	}
	if best := r.Recommendation; best != nil {
		only.SameFormat, only.AnyFormat = best.SameFormat, best.AnyFormat
	}
	return []Race{only}
}

func (race Race) has(codec string) bool { return slices.Contains(race.Codecs, codec) }

// standings returns those of one race.
func (r *Report) standings(race Race) []lab.Standing {
	return slices.DeleteFunc(slices.Clone(r.Typed.Standings), func(s lab.Standing) bool { return !race.has(s.Codec) })
}

// checksOf returns the checks of one race.
func (r *Report) checksOf(race Race) []lab.Result {
	return slices.DeleteFunc(r.checks(), func(check lab.Result) bool { return !race.has(check.Codec) })
}

// runners names the codecs that a race measured, and then those of them that have the baseline's format.
func (r *Report) runners(race Race) (all, sameFormat []string) {
	format := r.typed(race.Baseline, lab.Encode).ContentType
	for _, s := range r.standings(race) {
		all = append(all, s.Codec)
		if r.typed(s.Codec, lab.Encode).ContentType == format {
			sameFormat = append(sameFormat, s.Codec)
		}
	}
	return all, sameFormat
}

// DocumentRunners names the libraries that the document mode measured.
func (r *Report) DocumentRunners() []string {
	var names []string
	for _, result := range r.Results {
		if result.Mode == DocumentMode && result.Timing != nil && !slices.Contains(names, result.Codec) {
			names = append(names, result.Codec)
		}
	}
	return names
}

// noVerdict is the answer to a question for which too few codecs ran.
func noVerdict(when string, runners []string) answer {
	who := "no codec ran"
	if len(runners) > 0 {
		who = list(runners) + " had no rival"
	}
	return answer{
		Headline: fmt.Sprintf("%s: no verdict, since %s.", when, who),
		Detail:   "A verdict needs two codecs that can do the job. Name more in --codecs, or see below why they did not run.",
	}
}

// voidAnswer stands for the answers of a race whose control was far off.
func voidAnswer(race Race) answer {
	headline := "No verdict: the timings cannot be trusted."
	if race.Name != "" {
		headline = raceTitles[race.Name] + ": no verdict, since the timings cannot be trusted."
	}
	return answer{
		Headline: headline,
		Detail: fmt.Sprintf("%s was entered twice, and came out at %.2fx itself. The sizes and findings below still hold. "+
			"Close other programs, or raise --time, and run again.", race.Baseline, race.Control.Median),
	}
}

// raceAnswers returns the answers of one race.
func (r *Report) raceAnswers(race Race) []answer {
	const bothEnds = "If both ends can change"
	all, sameFormat := r.runners(race)
	isMessage := race.Name != ""
	when := raceTitles[race.Name]
	if !isMessage {
		when = "To keep " + r.baselineFormat()
	}
	if race.Void {
		return []answer{voidAnswer(race)}
	}
	first := r.advise(when, race.SameFormat, race.Baseline)
	if race.SameFormat == "" && len(sameFormat) < FewestRunners {
		first = noVerdict(when, sameFormat)
	}
	first.Detail = strings.TrimSpace(first.Detail + " " + r.readOnlyRemarks(race))

	hasOtherFormats := len(all) > len(sameFormat)
	switch {
	case race.AnyFormat == "" && len(all) < FewestRunners:
		return []answer{first}
	case isMessage && race.AnyFormat == race.SameFormat:
		return []answer{first}
	case isMessage:
		return []answer{first, r.advise(when+", if both ends can change", race.AnyFormat, race.Baseline)}
	case race.AnyFormat == race.SameFormat && race.AnyFormat != "" && !hasOtherFormats:
		return []answer{first, {Headline: bothEnds + ": no verdict, since no codec of another format ran."}}
	case race.AnyFormat == race.SameFormat && race.AnyFormat != "":
		return []answer{first, {Headline: bothEnds + ": no other format that keeps your data is better."}}
	}
	return []answer{first, r.advise(bothEnds, race.AnyFormat, race.Baseline)}
}

// readOnlyRemarks gives the speed of each read-only library that kept the data, and says why it is not the answer.
func (r *Report) readOnlyRemarks(race Race) string {
	var remarks []string
	for _, check := range r.checksOf(race) {
		if check.ReadOnly && check.Faithful() && check.Timing != nil && check.Speedup != nil {
			remarks = append(remarks, fmt.Sprintf("%s decodes %sx as fast as %s, but is no drop-in: its messages are read-only, and are not your Go type.",
				check.Codec, ratio(check.Speedup.Median), race.Baseline))
		}
	}
	return strings.Join(remarks, " ")
}
