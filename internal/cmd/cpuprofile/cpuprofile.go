// Package cpuprofile reads a service's CPU profile, and says how much of it is serialization, in which libraries, and for whom.
//
//	summary, err := cpuprofile.Read("cpu.pprof")
//	heaviest := summary.Libraries[0]
//
// A share is meant to be the CPU that yard bench times for the same work. So it has the marshalers, the allocations and the
// garbage collection that a library causes, and not the reading and writing of its streams.
package cpuprofile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Summary is what a profile says about serialization. Each share is a percentage of all the CPU in the profile.
type Summary struct {
	File    string  `json:"file"`
	Seconds float64 `json:"cpu_seconds"`
	Samples int     `json:"samples"`
	// Share is that of all the libraries, and Margin half the width of its 95% interval.
	Share  float64 `json:"share"`
	Margin float64 `json:"margin"`
	// Libraries has the heaviest first.
	Libraries []Library `json:"libraries"`
}

// A Library is the time that one library takes.
type Library struct {
	Name string `json:"name"`
	// Logging marks the calls that loggers make, which have an entry of their own and no Baseline.
	Logging bool `json:"logging,omitempty"`
	// Baseline is the library's name for --baseline, or empty if it is no contender.
	Baseline string `json:"baseline,omitempty"`
	// Contenders has the names of all its configurations in yard bench.
	Contenders []string `json:"-"`
	Samples    int      `json:"samples"`
	Shares
	// Collector is the part of Share that is background garbage collection.
	Collector float64 `json:"collector"`
	// Callers has the heaviest, in order.
	Callers []Caller `json:"callers"`
}

// Shares divides a share into its two directions.
type Shares struct {
	Share  float64 `json:"share"`
	Encode float64 `json:"encode"`
	Decode float64 `json:"decode"`
}

// A Caller is a function on whose behalf a library works.
type Caller struct {
	// Function is the nearest of the user's own in the stack, or else the nearest of any. It is empty if the stack was too deep to have one.
	Function string `json:"function"`
	// Through is the package that calls the library for it, if it does not itself.
	Through string `json:"through,omitempty"`
	Shares
}

const (
	// fewestSamples is a second of CPU, which fixes a share to within ten points.
	fewestSamples = 100
	// FewestLibrarySamples fixes a library's share to within about a third of itself.
	FewestLibrarySamples = 30
	mostCallers          = 10
)

// Runs reports whether a contender of yard bench is this library, in any configuration.
func (l Library) Runs(contender string) bool {
	return slices.Contains(l.Contenders, strings.TrimSuffix(contender, tunedSuffix))
}

// Alternatives lists the library's other configurations, which a profile cannot tell from Baseline.
func (l Library) Alternatives() []string {
	return slices.DeleteFunc(slices.Clone(l.Contenders), func(name string) bool { return strings.HasPrefix(l.Baseline, name) })
}

func summarize(samples []sample) (*Summary, error) {
	l := attribute(samples)
	count := int(min(math.Round(l.total.count), math.MaxInt32))
	switch {
	case count < fewestSamples:
		return nil, fmt.Errorf("it has too few samples, %d, for %.2f s of CPU, and a share needs %d: the program was nearly idle, so %s",
			count, l.total.nanos/1e9, fewestSamples, howToRecord)
	case l.nameless > l.total.nanos/2:
		return nil, errors.New("it has addresses but no function names: add them with go tool pprof -proto -output named.pprof PROGRAM PROFILE")
	}

	type key struct {
		library   *library
		isLogging bool
	}
	groups := map[key][]use{}
	for u := range l.uses {
		k := key{u.library, u.isLogging}
		groups[k] = append(groups[k], u)
	}
	s := &Summary{Seconds: l.total.nanos / 1e9, Samples: count, Libraries: []Library{}}
	for _, uses := range groups {
		s.Libraries = append(s.Libraries, l.library(uses))
	}
	slices.SortFunc(s.Libraries, func(x, y Library) int {
		return cmp.Or(cmp.Compare(y.Share, x.Share), cmp.Compare(x.Title(), y.Title()))
	})
	for _, library := range s.Libraries {
		s.Share += library.Share
	}
	s.Share = min(rounded(s.Share), 100)
	s.Margin = rounded(1.96 * math.Sqrt(s.Share*(100-s.Share)/float64(count)))
	return s, nil
}

// Title returns the library's name, and says if the entry is for loggers.
func (l Library) Title() string {
	if l.Logging {
		return l.Name + " in loggers"
	}
	return l.Name
}

// library sums up the uses of one library.
func (l *ledger) library(uses []use) Library {
	// Sums of floats depend on their order, and a map has none.
	slices.SortFunc(uses, func(x, y use) int {
		return cmp.Or(cmp.Compare(x.caller, y.caller), cmp.Compare(x.through, y.through),
			cmp.Compare(x.direction, y.direction), cmp.Compare(x.configuration, y.configuration))
	})
	out := Library{Name: uses[0].library.name, Logging: uses[0].isLogging}
	callers, configurations, count := map[Caller]Shares{}, map[string]float64{}, 0.0
	for _, u := range uses {
		t := l.uses[u]
		collector := 100 * l.collectorPart(*t) / l.total.nanos
		share := 100*t.nanos/l.total.nanos + collector
		caller := Caller{Function: u.caller, Through: u.through}
		callers[caller] = callers[caller].plus(u.direction, share)
		configurations[u.configuration] += share
		out.Shares = out.plus(u.direction, share)
		out.Collector += collector
		count += t.count
	}
	out.Shares, out.Collector, out.Samples = out.rounded(), rounded(out.Collector), int(min(math.Round(count), math.MaxInt32))
	out.Callers = heaviest(callers)
	if !out.Logging {
		out.Contenders = uses[0].library.contenders
		out.Baseline = slices.MaxFunc(slices.Sorted(maps.Keys(configurations)), func(x, y string) int {
			return cmp.Compare(configurations[x], configurations[y])
		})
	}
	return out
}

// collectorPart returns the nanoseconds of background collection that some work has caused. A CPU profile does not say
// how much was allocated, so the collector's time is shared out in proportion to the time in the allocator.
func (l *ledger) collectorPart(t tally) float64 {
	if t.allocating == 0 {
		return 0
	}
	return l.collecting * t.allocating / l.total.allocating
}

func heaviest(shares map[Caller]Shares) []Caller {
	callers := slices.Collect(maps.Keys(shares))
	for i, caller := range callers {
		callers[i].Shares = shares[caller].rounded()
	}
	slices.SortFunc(callers, func(x, y Caller) int {
		return cmp.Or(cmp.Compare(y.Share, x.Share), cmp.Compare(x.Function, y.Function), cmp.Compare(x.Through, y.Through))
	})
	return callers[:min(len(callers), mostCallers)]
}

func (s Shares) plus(d direction, share float64) Shares {
	s.Share += share
	if d == encoding {
		s.Encode += share
	} else {
		s.Decode += share
	}
	return s
}

func (s Shares) rounded() Shares {
	return Shares{rounded(s.Share), rounded(s.Encode), rounded(s.Decode)}
}

// rounded keeps two decimals, which is more than sampling can tell.
func rounded(share float64) float64 { return math.Round(share*100) / 100 }
