package fidelity

import "strings"

// RoundTrip calls report for what a codec did to original, given what it returned.
// It does not count where got equals the original, nor where it equals what the
// reference codec gives: no codec is blamed for keeping more than the reference, or
// for losing what the reference loses too. reference is called only if needed, and
// returns false if it cannot carry the value.
func RoundTrip(original, got any, reference func() (any, bool), report func(Difference)) {
	fromOriginal := collect(original, got)
	if len(fromOriginal.list) == 0 {
		return
	}
	fromReference := fromOriginal
	if viaReference, ok := reference(); ok {
		fromReference = collect(viaReference, got)
	}
	// Where got differs from both, the milder difference is reported, and the original's if they are equal.
	for _, d := range fromOriginal.list {
		kind, samePath := fromReference.kinds[d.Path]
		isMilder := samePath && d.Kind <= kind
		if isMilder || !samePath && fromReference.above(d.Path) {
			report(d)
		}
	}
	for _, d := range fromReference.list {
		kind, samePath := fromOriginal.kinds[d.Path]
		isMilder := samePath && d.Kind < kind
		if isMilder || !samePath && fromOriginal.above(d.Path) {
			report(d)
		}
	}
}

type differences struct {
	list  []Difference
	kinds map[string]Kind // The kind of the difference at each path.
}

func collect(want, got any) differences {
	found := differences{kinds: map[string]Kind{}}
	Values(want, got, func(d Difference) {
		found.list = append(found.list, d)
		found.kinds[d.Path] = d.Kind
	})
	return found
}

// above reports whether something that holds the path differs as a whole.
func (d differences) above(path string) bool {
	for path != "" {
		path = path[:strings.LastIndexByte(path, '/')]
		if _, ok := d.kinds[path]; ok {
			return true
		}
	}
	return false
}
