package lab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// A Part is one Go type of a service, with its traffic.
type Part struct {
	Name string
	// Calls is the number of its encodes and decodes. They are not both 0.
	Calls Mix
}

// A ServiceEntry is one contender of MeasureService. It has a check and a subject for each part.
type ServiceEntry struct {
	Checks   []Result
	Subjects []Subject
}

// A PartOutcome is what MeasureService found about one part.
type PartOutcome struct {
	// Results has one result for each codec and task. A codec that took no turns has its check alone.
	Results []Result
	// Speedups has each codec's speed against the baseline's, at the part's own mix.
	Speedups map[string]Estimate
	// CPUShare is the part's share, from 0 to 1, of the baseline's time.
	CPUShare float64
	Messages int
}

// MeasureService is Measure for several types at once. An operation is an average call of the service: each turn
// times every part, and weighs the times by the parts' calls. So the parts meet the same machine, and one
// race ranks the codecs for all of them. control has a second subject like the baseline's for each part.
func MeasureService(ctx context.Context, parts []Part, entries []ServiceEntry, control []Subject, options MeasureOptions) (*Comparison, []PartOutcome, error) {
	wholes, blends := make([]Entry, len(entries)), make([]*blend, len(entries))
	for i, e := range entries {
		blends[i] = newBlend(parts, e.Subjects)
		wholes[i] = Entry{Check: CombineChecks(parts, e.Checks), Subject: blends[i]}
	}
	c, err := Measure(ctx, wholes, newBlend(parts, control), options)
	if err != nil {
		return nil, nil, err
	}
	for i, b := range blends {
		for _, r := range c.Results {
			if r.Codec == wholes[i].Check.Codec && r.Timing != nil {
				r.MBPerSecond = b.meanSize(r.Task) / r.NsPerOp * 1e3 // Each direction has its own average message.
			}
		}
	}
	outcomes, total := make([]PartOutcome, len(parts)), 0.0
	for n, part := range parts {
		own := &Comparison{Baseline: c.Baseline}
		for i, e := range entries {
			own.Results = append(own.Results, blends[i].partResults(n, e.Checks[n], c.Results)...)
		}
		outcomes[n] = own.outcome(part)
		outcomes[n].Messages = blends[0].works[n].Messages
		total += outcomes[n].CPUShare
	}
	for n := range outcomes {
		if total > 0 {
			outcomes[n].CPUShare /= total
		}
	}
	return c, outcomes, nil
}

// outcome compares one part's results with the baseline's. Its CPUShare is the baseline's time for all the part's calls.
func (c *Comparison) outcome(part Part) PartOutcome {
	o := PartOutcome{Results: c.Results, Speedups: map[string]Estimate{}}
	base := c.mixedTiming(c.Baseline, part.Calls)
	if base == nil {
		return o
	}
	o.CPUShare = base.NsPerOp * (part.Calls.Encode + part.Calls.Decode)
	for _, r := range c.Results {
		if sameTask := c.Result(c.Baseline, r.Task).Timing; sameTask != nil && r.Timing != nil {
			r.Speedup = new(r.SpeedupOver(sameTask))
		}
		if t := c.mixedTiming(r.Codec, part.Calls); r.Task == Encode && t != nil {
			o.Speedups[r.Codec] = t.SpeedupOver(base)
		}
	}
	return o
}

// CombineChecks returns one codec's check of a whole service, from its check of each part. That is
// the worst of them in every respect, and each complaint names its part.
func CombineChecks(parts []Part, checks []Result) Result {
	whole := Result{Codec: checks[0].Codec, Status: OK, Fidelity: Exact}
	for i, check := range checks {
		name := parts[i].Name
		whole.ContentType = cmp.Or(whole.ContentType, check.ContentType)
		whole.NeedsGenerator = whole.NeedsGenerator || check.NeedsGenerator
		whole.OwnStreams = whole.OwnStreams || check.OwnStreams
		if status := worse(whole.Status, check.Status, OK, Skipped, Failed); status != whole.Status {
			whole.Status, whole.Error = status, about(name, check.Error)
		}
		whole.Fidelity = worse(whole.Fidelity, check.Fidelity, Exact, Equivalent, Lossy)
		whole.Differences = append(whole.Differences, inType(name, check.Differences)...)
		whole.Probes = append(whole.Probes, inType(name, check.Probes)...)
		whole.Caveats = append(whole.Caveats, check.Caveats...)
		whole.BytesMatch = worse(whole.BytesMatch, check.BytesMatch, SameBytes, SameMeaning, OtherBytes)
		whole.Mismatch = cmp.Or(whole.Mismatch, about(name, check.Mismatch))
		if kept := check.KeptString; kept != nil && (whole.KeptString == nil || kept.Most() > whole.KeptString.Most()) {
			whole.KeptString = kept
		}
		if own := check.Compatibility; own != nil {
			whole.Compatibility = cmp.Or(whole.Compatibility, &Compatibility{ReadsBaseline: true, BaselineReads: true})
			if !own.ReadsBaseline {
				whole.Compatibility.failReading(about(name, own.ReadFailure))
			}
			if !own.BaselineReads {
				whole.Compatibility.failWriting(about(name, own.WriteFailure))
			}
		}
	}
	if whole.Status != OK {
		alike := slices.DeleteFunc(slices.Clone(checks), func(check Result) bool { return check.Status != whole.Status })
		if len(alike) > 1 {
			whole.Error += fmt.Sprintf(" (%s for %d types in all)", whole.Status, len(alike))
		}
		return Result{Codec: whole.Codec, ContentType: whole.ContentType, Status: whole.Status, Error: whole.Error}
	}
	isLossy := func(d Difference) bool { return d.Lossy }
	harmless := slices.DeleteFunc(slices.Clone(whole.Differences), isLossy)
	whole.Differences = append(slices.DeleteFunc(whole.Differences, func(d Difference) bool { return !isLossy(d) }), harmless...)
	whole.Caveats = slices.Compact(slices.Sorted(slices.Values(whole.Caveats)))
	return whole
}

// worse returns whichever of x and y comes later among the grades. A value that is not among them comes first.
func worse[Grade comparable](x, y Grade, grades ...Grade) Grade {
	if slices.Index(grades, y) > slices.Index(grades, x) {
		return y
	}
	return x
}

// about puts a part's name before a complaint, if there is one.
func about(name, complaint string) string {
	if complaint == "" {
		return ""
	}
	return "for " + name + ", " + complaint
}

func inType(name string, differences []Difference) []Difference {
	named := slices.Clone(differences)
	for i := range named {
		named[i].Type = name
	}
	return named
}
