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
	if usual, ok := reference(); ok {
		fromReference = collect(usual, got)
	}
	for _, d := range fromOriginal.list {
		if kind, ok := fromReference.kinds[d.Path]; ok && d.Kind <= kind || !ok && fromReference.above(d.Path) {
			report(d)
		}
	}
	for _, d := range fromReference.list {
		if kind, ok := fromOriginal.kinds[d.Path]; ok && d.Kind < kind || !ok && fromOriginal.above(d.Path) {
			report(d)
		}
	}
}

type differences struct {
	list  []Difference
	kinds map[string]Kind // by path
}

func collect(want, got any) differences {
	found := differences{kinds: map[string]Kind{}}
	Values(want, got, func(d Difference) { found.list, found.kinds[d.Path] = append(found.list, d), d.Kind })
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
