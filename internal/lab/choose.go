package lab

import (
	"cmp"
	"slices"
	"strings"
)

// fields returns the rivals that qualify for each of the two answers, in their order.
func fields(rivals []*rival) (sameFormat, anyFormat []*rival) {
	for _, r := range rivals {
		if r.faithful {
			anyFormat = append(anyFormat, r)
		}
		if r.faithful && r.DropIn {
			sameFormat = append(sameFormat, r)
		}
	}
	return sameFormat, anyFormat
}

// choose fills in SameFormat and AnyFormat from the rivals, which are in order.
func (c *Comparison) choose(rivals []*rival, by Ranking) {
	sameFormat, anyFormat := fields(rivals)
	c.SameFormat = c.breakTie(by.leaders(sameFormat))

	// A change of format must be better than every way of keeping it.
	leaders := by.leaders(anyFormat)
	keepsFormat := func(r *rival) bool { return r.DropIn }
	if slices.ContainsFunc(leaders, keepsFormat) {
		c.AnyFormat = c.SameFormat
		return
	}
	if len(sameFormat) > 0 {
		leaders = slices.DeleteFunc(leaders, func(r *rival) bool { return by.tie(r, sameFormat[0]) })
	}
	c.AnyFormat = c.breakTie(leaders)
}

// leaders returns the first of a field and those that tie with it.
func (r Ranking) leaders(field []*rival) []*rival {
	return slices.DeleteFunc(slices.Clone(field), func(other *rival) bool { return !r.tie(other, field[0]) })
}

// breakTie picks one of the tied codecs by a rule that takes nothing from the timings, so that every run
// picks the same. It prefers the baseline, no new generated code, smaller messages, fewer caveats, another
// project's codec to yard's, and at last the alphabet. It returns "" for no codecs.
func (c *Comparison) breakTie(tied []*rival) string {
	if len(tied) == 0 {
		return ""
	}
	return slices.MinFunc(tied, func(x, y *rival) int {
		return cmp.Or(
			falseFirst(x.Codec != c.Baseline, y.Codec != c.Baseline),
			falseFirst(x.needsGenerator, y.needsGenerator),
			cmp.Compare(x.size, y.size),
			cmp.Compare(x.caveats, y.caveats),
			falseFirst(isYards(x.Codec), isYards(y.Codec)),
			cmp.Compare(x.Codec, y.Codec),
		)
	}).Codec
}

func isYards(codec string) bool { return strings.HasPrefix(codec, "yard/") }

func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

// reach is how many times as slow as a leader a codec must surely be before it takes no more turns.
// It is wider than rankMargin, since the early rounds are few.
const reach = 1.25

// finalists reports for each result of a race in progress whether more rounds of it could change an
// answer. Those are the ranked tasks of the codecs that are within reach of the leader of either field, of
// the baseline, which every speed is given against, and of the control.
func (c *Comparison) finalists(soFar []Result, by Ranking) []bool {
	rivals := slices.DeleteFunc(c.rivals(by), func(r *rival) bool { return r.Codec == controlName })
	inFinal := map[string]bool{c.Baseline: true, controlName: true}
	sameFormat, anyFormat := fields(rivals)
	for _, field := range [][]*rival{sameFormat, anyFormat} {
		for _, r := range field {
			leader := field[0]
			if by.sameSize(r, leader) && leader.timing.SpeedupOver(r.timing).Low <= reach {
				inFinal[r.Codec] = true
			}
		}
	}
	stays := make([]bool, len(soFar))
	for i, r := range soFar {
		stays[i] = inFinal[r.Codec] && (r.Task == Encode || r.Task == Decode)
	}
	return stays
}
