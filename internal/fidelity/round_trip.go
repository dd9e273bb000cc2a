package fidelity

import "reflect"

// RoundTrip calls report for what a codec did to original, given what it returned.
// It does not count where got equals the original, nor where it equals what the
// reference codec gives: no codec is blamed for keeping more than the reference, or
// for losing what the reference loses too. reference is called only if needed, and
// returns false if it cannot carry the value.
func RoundTrip(original, got any, reference func() (any, bool), report func(Difference)) {
	top := new(place)
	fromOriginal := collect(top, original, got)
	if len(fromOriginal.list) == 0 {
		return
	}
	fromReference := fromOriginal
	if viaReference, ok := reference(); ok {
		fromReference = collect(top, viaReference, got)
	}
	// Where got differs from both, the milder difference is reported, and the original's if they are equal.
	found := reporting(report)
	for _, f := range fromOriginal.list {
		kind, samePlace := fromReference.kinds[f.place]
		isMilder := samePlace && f.kind <= kind
		if isMilder || !samePlace && fromReference.differsAbove(f.place) {
			found(f)
		}
	}
	for _, f := range fromReference.list {
		kind, samePlace := fromOriginal.kinds[f.place]
		isMilder := samePlace && f.kind < kind
		if isMilder || !samePlace && fromOriginal.differsAbove(f.place) {
			found(f)
		}
	}
}

// findings are all the differences between two values.
type findings struct {
	list  []finding
	kinds map[*place]Kind // The kind of the difference at each place.
	above map[*place]bool // The answers that differsAbove has worked out.
}

func collect(top *place, want, got any) findings {
	all := findings{kinds: map[*place]Kind{}, above: map[*place]bool{}}
	c := newComparison(top, func(f finding) {
		all.list = append(all.list, f)
		all.kinds[f.place] = f.kind
	})
	c.dynamic(reflect.ValueOf(want), reflect.ValueOf(got))
	return all
}

// differsAbove reports whether something that holds the place differs as a whole.
func (f findings) differsAbove(p *place) bool {
	if p.parent == nil {
		return false
	}
	differs, known := f.above[p]
	if !known {
		_, parentDiffers := f.kinds[p.parent]
		differs = parentDiffers || f.differsAbove(p.parent)
		f.above[p] = differs
	}
	return differs
}
