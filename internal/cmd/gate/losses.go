package gate

import (
	"cmp"
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

// compareFidelity describes what a codec loses that it kept before.
func (c *comparison) compareFidelity(before, after []lab.Result) (whys []string) {
	isLossy := func(r lab.Result) bool { return r.Fidelity == lab.Lossy }
	first := slices.IndexFunc(after, isLossy)
	switch {
	case first < 0:
		return nil
	case !slices.ContainsFunc(before, isLossy):
		return []string{firstLoss(after[first])}
	case c.Date.IsZero():
		return nil // The first release, whose reports have no date, looked for fewer kinds of loss.
	}
	for _, now := range after {
		// A document library is checked at each task. A typed codec has one check, which every task repeats.
		i := max(slices.IndexFunc(before, func(r lab.Result) bool { return r.Task == now.Task }), 0)
		for _, loss := range c.newLosses(before[i].Differences, now.Differences) {
			whys = appendOnce(whys, "it now also "+describe(loss))
		}
	}
	return whys
}

// newLosses returns the losses that the old list lacks.
func (c *comparison) newLosses(old, now []lab.Difference) (added []lab.Difference) {
	var kinds []string
	for _, d := range now {
		kinds = appendOnce(kinds, d.What)
	}
	for _, what := range kinds {
		added = append(added, c.newPlaces(lossesOf(old, what), lossesOf(now, what))...)
	}
	return added
}

// newPlaces is newLosses for one kind of loss.
//
// A long list names only its first fields, and which those are can change from run to run. So if either list
// was cut short, the losses are counted instead, which needs the same messages.
func (c *comparison) newPlaces(old, now []lab.Difference) []lab.Difference {
	names := func(list []lab.Difference, field string) bool {
		return slices.ContainsFunc(list, func(d lab.Difference) bool { return d.Field == field })
	}
	unseen := slices.DeleteFunc(slices.Clone(now), func(d lab.Difference) bool { return names(old, d.Field) })
	isCut := names(old, lab.OtherFields) || names(now, lab.OtherFields)
	switch {
	case !isCut || len(old) == 0:
		return unseen
	case !c.sameInput || count(now) <= count(old):
		return nil
	case len(unseen) == 1:
		return unseen
	}
	return []lab.Difference{{What: now[0].What, Field: lab.OtherFields}}
}

func lossesOf(list []lab.Difference, what string) []lab.Difference {
	return slices.DeleteFunc(slices.Clone(list), func(d lab.Difference) bool { return !d.Lossy || d.What != what })
}

func count(list []lab.Difference) (times int) {
	for _, d := range list {
		times += d.Count
	}
	return times
}

func firstLoss(r lab.Result) string {
	for _, d := range r.Differences {
		if d.Lossy {
			return "it " + describe(d)
		}
	}
	return "see the findings"
}

func describe(d lab.Difference) string {
	place := cmp.Or(d.Field, d.Path)
	switch place {
	case "":
		return d.What
	case lab.OtherFields:
		return d.What + " in more places than before"
	}
	return d.What + " at " + place
}
