package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// A scale is a logarithmic axis, with the way to write its values.
type scale struct {
	write func(float64) string
	// fromZero makes a place for 0, at the cost of crowding the values below 1.
	fromZero bool
}

var (
	countScale    = scale{write: short, fromZero: true}
	durationScale = scale{write: roundDuration, fromZero: true}
	speedScale    = scale{write: func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) + "x" }}
)

// roundDuration writes a tick's nanoseconds without the zeros after the point.
func roundDuration(ns float64) string {
	number, unit, _ := strings.Cut(duration(ns), " ")
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number + " " + unit
}

// place returns where a value lies on the axis.
func (s scale) place(x float64) float64 {
	if s.fromZero {
		return math.Log10(1 + x)
	}
	const least = 1e-9
	return math.Log10(max(x, least))
}

// fit widens an axis that spans some places, and gives it from two to five labelled ticks.
func (s scale) fit(axis *plot.Axis) {
	const (
		narrowest = 0.6 // This is a factor of four, which always holds two ticks.
		mostTicks = 5
	)
	span := axis.Max - axis.Min
	margin := max(0.05*span, (narrowest-span)/2)
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	if s.fromZero && axis.Min < 0 {
		axis.Min, axis.Max = -0.05*max(span, narrowest), max(axis.Max, narrowest)
	}
	var ticks plot.ConstantTicks
	for _, steps := range [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 3, 5}, {1, 2, 5}, {1, 3}, {1}} {
		if ticks = s.ticks(axis, steps); len(ticks) <= mostTicks {
			break
		}
	}
	stride := (len(ticks) + mostTicks - 1) / mostTicks
	for i := range ticks {
		if i%stride != 0 {
			ticks[i].Label = ""
		}
	}
	axis.Tick.Marker = ticks
}

// ticks returns the multiples of each power of ten that lie on the axis.
func (s scale) ticks(axis *plot.Axis, steps []float64) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	exponent := int(math.Floor(axis.Min))
	if s.fromZero {
		ticks, exponent = append(ticks, plot.Tick{Label: s.write(0)}), 0
	}
	for ; float64(exponent) <= axis.Max; exponent++ {
		for _, step := range steps {
			value := step * math.Pow10(exponent)
			if !s.fromZero || value == math.Round(value) {
				ticks = append(ticks, plot.Tick{Value: s.place(value), Label: s.write(value)})
			}
		}
	}
	return slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < axis.Min || t.Value > axis.Max })
}
