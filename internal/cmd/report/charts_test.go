package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func TestChartsHaveTheRankingsOrderFiguresAndMarks(t *testing.T) {
	r := sampleReport()
	race, standings := r.races()[0], r.Typed.Standings
	// The ranking need not follow any one task's speeds.
	standings[1], standings[2] = standings[2], standings[1]
	want := []string{"lossy (lossy)", "encoding/json", "vtprotobuf+convert", "slow"}
	for _, d := range []drawing{r.rankedSpeed(race), r.taskSpeeds(race), r.taskAllocations(race), r.underLoad()[0]} {
		var names []string
		for _, row := range d.(dots).rows {
			names = append(names, row.name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("%s has %q", d.(dots).Title, names)
		}
	}
	rows, points := r.rankedSpeed(race).(dots).rows, r.speedAgainstSize(race).(scatter).points
	for i, s := range standings {
		if *rows[i].values[0] != *s.Speedup || points[i].y != *s.Speedup || rows[i].crossed != (i == 0) || points[i].lossy != (i == 0) {
			t.Errorf("%s is drawn as %+v and %+v", s.Codec, rows[i], points[i])
		}
	}
}

func TestAnIntervalIsDrawn(t *testing.T) {
	paths := func(low float64) int {
		row := plainRow("a", 2)
		row.values[0].Low = low
		c, err := dots{rows: []dotRow{row}, scale: speedScale}.draw()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(string(c.SVG), "stroke:#0B62A4")
	}
	if with, without := paths(1.5), paths(2); with != without+1 {
		t.Errorf("%d lines with an interval, and %d without", with, without)
	}
}

func TestEveryAxisHasFromTwoToFiveLabels(t *testing.T) {
	for _, s := range []scale{countScale, durationScale, speedScale} {
		for low := 0.001; low < 1e10; low *= 1.17 {
			for _, factor := range []float64{1, 1.3, 4, 9, 30, 1e3, 1e9} {
				axis := plot.Axis{Min: s.place(low), Max: s.place(low * factor)}
				s.fit(&axis)
				labels := slices.DeleteFunc(axis.Tick.Marker.Ticks(axis.Min, axis.Max), plot.Tick.IsMinor)
				holdsAll := axis.Min < s.place(low) && axis.Max > s.place(low*factor) && !math.IsInf(axis.Min, 0)
				if len(labels) < 2 || len(labels) > 5 || !holdsAll {
					t.Fatalf("from %v to %v, the axis spans %v to %v with %v", low, low*factor, axis.Min, axis.Max, labels)
				}
			}
		}
	}
}
