package cpuprofile

import (
	"cmp"
	"slices"
	"strings"
)

// A use is a library's work on behalf of one caller.
type use struct {
	library   *library
	direction direction
	isLogging bool
	// configuration is the one of the library's contenders that the call suggests.
	configuration string
	// caller is the nearest function that is the user's own, and through the package that made the call if that is another.
	caller, through string
}

// A call is the part of a stack in which a library is at work.
type call struct {
	use
	frames []*frame // The first is the library's outermost.
}

// findCall returns the call that a stack's time belongs to, if there is one.
//
// The outermost library has all the time below it, whatever marshalers and other libraries it calls, since replacing
// it is what changes that time. A Reader or Writer ends the call, though it may start another.
func findCall(stack []*frame) (_ call, found bool) {
	entry := -1
	for i, f := range stack {
		switch {
		case f.isCapturing:
			return call{}, false
		case f.isIO:
			entry = -1
		case entry < 0 && f.library != nil:
			entry = i
		}
	}
	if entry < 0 {
		return call{}, false
	}
	outer, first := stack[:entry], stack[entry]
	c := call{use{library: first.library, direction: first.direction, configuration: configuration(first, outer)}, stack[entry:]}
	c.findCaller(outer)
	return c, true
}

// tunedSuffix marks a library that runs with the options of yard's adapter, as --baseline spells it.
const tunedSuffix = "+tuned"

// configuration returns the contender that is most like a call, or "" if the library has none.
func configuration(first *frame, outer []*frame) string {
	l := first.library
	switch isAdapted := slices.ContainsFunc(outer, func(f *frame) bool { return f.isAdapter }); {
	case len(l.contenders) == 0:
		return ""
	case isAdapted && l.isTunable:
		return l.contenders[0] + tunedSuffix
	case l == sonic && first.pkg == sonic.packages[0] && !strings.Contains(first.function, "."):
		// A function at the top of the package has no Config but the default.
		return sonic.contenders[1]
	}
	return l.contenders[0]
}

// findCaller looks outwards from the library, through frameworks and wrappers, for the user's own code.
func (u *use) findCaller(outer []*frame) {
	var nearest *frame // This is the nearest that is not part of a codec.
	for _, f := range slices.Backward(outer) {
		if f.isOwn {
			u.caller = f.name
			break
		}
		u.isLogging = u.isLogging || f.isLogger
		if nearest == nil && !f.isWrapper {
			nearest = f
		}
	}
	switch {
	case nearest == nil:
	case u.caller == "":
		// A gRPC server encodes a reply after the handler has returned.
		u.caller = nearest.name
	default:
		u.through = nearest.pkg
	}
}

// recordedDepth is a little under the 64 frames that Go keeps of a stack, which are the innermost.
const recordedDepth = 60

// isCut reports whether a stack has lost its start in the middle of a library's work, and with it the caller and
// any outer library. c is the stack's call, which may be empty.
func isCut(stack []*frame, c call) bool {
	if c.caller != "" || slices.ContainsFunc(stack, func(f *frame) bool { return f.isIO || f.isCapturing }) {
		return false
	}
	if c.library != nil {
		return true
	}
	return len(stack) >= recordedDepth && stack[0].isInLibrary
}

// A tally adds up CPU time.
type tally struct {
	nanos, count float64
	allocating   float64 // allocating is the part of nanos that is in the allocator.
}

func (t *tally) add(other tally) {
	t.nanos += other.nanos
	t.count += other.count
	t.allocating += other.allocating
}

// A ledger says where a profile's time went.
type ledger struct {
	uses                 map[use]*tally
	total                tally
	collecting, nameless float64 // These are nanoseconds in the collector's goroutines, and in stacks with no names.
}

func (l *ledger) charge(u use, t tally) {
	if l.uses[u] == nil {
		l.uses[u] = new(tally)
	}
	l.uses[u].add(t)
}

// attribute charges each sample to at most one use.
func attribute(samples []sample) ledger {
	l := ledger{uses: map[use]*tally{}}
	type cutSample struct {
		stack []*frame
		seems use
		tally
	}
	var cut []cutSample
	seen := sightings{}
	for _, s := range samples {
		t := tally{nanos: s.nanos, count: s.count}
		if slices.ContainsFunc(s.stack, func(f *frame) bool { return f.allocates }) {
			t.allocating = s.nanos
		}
		l.total.add(t)
		switch c, found := findCall(s.stack); {
		case len(s.stack) == 0:
			l.nameless += s.nanos
		case isCut(s.stack, c):
			cut = append(cut, cutSample{s.stack, c.use, t})
		case found:
			l.charge(c.use, t)
			seen.add(c, s.nanos)
		case slices.ContainsFunc(s.stack, func(f *frame) bool { return f.collects }):
			l.collecting += s.nanos
		}
	}
	for _, s := range cut {
		if u := cmp.Or(seen.complete(s.stack), s.seems); u.library != nil {
			l.charge(u, s.tally)
		}
	}
	return l
}

// sightings records, for each function of a library, the work that it was part of in the stacks that are whole.
type sightings map[string]*sighting

type sighting struct {
	nanos    map[use]float64
	likely   use // likely is the key of nanos that has the most.
	greatest float64
}

func (seen sightings) add(c call, nanos float64) {
	if c.isLogging {
		return // What is logged is seldom deep enough to lose its start.
	}
	work := c.use
	work.caller, work.through = "", ""
	for _, f := range c.frames {
		if f.library == nil && !f.isInLibrary {
			continue
		}
		if seen[f.name] == nil {
			seen[f.name] = &sighting{nanos: map[use]float64{}}
		}
		s := seen[f.name]
		s.nanos[work] += nanos
		if s.nanos[work] > s.greatest {
			s.likely, s.greatest = work, s.nanos[work]
		}
	}
}

// complete returns the use for a stack that has lost its start, or the zero value. What is left may be json/v2 under encoding/json, or an
// engine that two codecs share, so the whole stacks that have one of its outer functions say whose work it is.
func (seen sightings) complete(stack []*frame) use {
	for _, f := range stack {
		if s := seen[f.name]; s != nil {
			return s.likely
		}
	}
	return use{}
}
