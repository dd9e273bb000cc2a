package soak

import (
	"slices"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker/soak"
)

// A gauge grows if it has risen by floor, and by a share of where it began.
type gauge struct {
	name         string
	read         func(soak.Reading) float64
	floor, share float64
}

// The resident size wanders with the collector, so it must rise much further to count.
var gauges = []gauge{
	{"heap", func(r soak.Reading) float64 { return float64(r.Heap) }, 256 << 10, 0.02},
	{"resident memory", func(r soak.Reading) float64 { return float64(r.Resident) }, 32 << 20, 0.25},
	{"goroutines", func(r soak.Reading) float64 { return float64(r.Goroutines) }, 10, 0},
}

// judge looks at the settled readings after the first quarter, in which caches fill. The
// slope is the median of those between all pairs (Theil and Sen), which one step does not
// move. A gauge must also be rising still, in the last half.
func judge(e *report.Endurance) {
	settled := slices.DeleteFunc(slices.Clone(e.Readings), func(r soak.Reading) bool { return !r.Settled })
	settled = settled[len(settled)/4:]
	const fewest = 4
	e.Growing, e.Grows = false, nil
	e.Judged = len(settled) >= fewest
	if !e.Judged {
		return
	}
	span := settled[len(settled)-1].Seconds - settled[0].Seconds
	for i, g := range gauges {
		all, late := g.slope(settled), g.slope(settled[len(settled)/2:])
		if i == 0 {
			e.HeapPerHour = all * 3600
		}
		if all*span > max(g.floor, g.share*g.read(settled[0])) && late > all/4 {
			e.Growing, e.Grows = true, append(e.Grows, g.name)
		}
	}
}

// slope returns the rise in a second.
func (g gauge) slope(readings []soak.Reading) float64 {
	var slopes []float64
	for i, from := range readings {
		for _, to := range readings[i+1:] {
			slopes = append(slopes, (g.read(to)-g.read(from))/max(to.Seconds-from.Seconds, 1e-9))
		}
	}
	slices.Sort(slopes)
	return slopes[(len(slopes)-1)/2]
}
