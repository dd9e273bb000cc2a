package report

import (
	"errors"
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

func (r *Report) charts() ([]chart, error) {
	switch r.Mode {
	case PipelineMode:
		return render(r.pipelineCharts())
	case SoakMode:
		return render(r.soakCharts())
	default:
	}
	var drawings []drawing
	if r.Typed != nil && len(r.Typed.Standings) > 0 {
		drawings = append(drawings, r.speedAgainstSize(),
			r.byTask("Time for one message", TypedMode, duration, func(t *lab.Timing) float64 { return t.NsPerOp }, lab.Encode, lab.EncodeReuse, lab.Decode),
			r.byTask("Allocations for one message", TypedMode, short, func(t *lab.Timing) float64 { return t.AllocsPerOp }, lab.Encode, lab.Decode))
		if len(r.Typed.Loads) > 0 {
			drawings = append(drawings, r.underLoad()...)
		}
	}
	var tasks []string
	for _, task := range r.Tasks {
		if task.Mode == DocumentMode {
			tasks = append(tasks, task.Name)
		}
	}
	if len(tasks) > 0 {
		drawings = append(drawings,
			r.byTask("Documents: time for one message", DocumentMode, duration, func(t *lab.Timing) float64 { return t.NsPerOp }, tasks...),
			r.byTask("Documents: allocations", DocumentMode, short, func(t *lab.Timing) float64 { return t.AllocsPerOp }, tasks...))
	}
	return render(drawings)
}

func render(drawings []drawing) (charts []chart, err error) {
	for _, d := range drawings {
		c, problem := d.draw()
		err = errors.Join(err, problem)
		if c.SVG != "" {
			charts = append(charts, c)
		}
	}
	return charts, err
}

func (r *Report) speedAgainstSize() drawing {
	s := scatter{
		chart: chart{Title: "Speed against size", Caption: "Better is up and to the left. A red cross is a lossy codec."},
		x:     "bytes for one message", y: "messages a second",
	}
	for _, standing := range r.Typed.Standings {
		s.points = append(s.points, point{standing.Codec, float64(r.typed(standing.Codec, lab.Encode).Wire), 1e9 / standing.NsPerOp, standing.Rank == 0})
	}
	return s
}

func (r *Report) byTask(title string, mode Mode, unit func(float64) string, figure func(*lab.Timing) float64, tasks ...string) drawing {
	d := dots{chart: chart{Title: title, Caption: "Less is better. The scale is logarithmic."}, series: tasks, unit: unit}
	for _, first := range r.ranked(mode, tasks[len(tasks)-1]) {
		row := dotRow{name: label(first)}
		for _, task := range tasks {
			results := r.results(mode, task)
			value := missing
			if i := slices.IndexFunc(results, func(other lab.Result) bool { return other.Codec == first.Codec && other.Timing != nil }); i >= 0 {
				value = figure(results[i].Timing)
			}
			row.values = append(row.values, value)
		}
		d.add(row)
	}
	return d
}

// underLoad draws the largest number of goroutines.
func (r *Report) underLoad() []drawing {
	most := slices.Max(r.Options.Goroutines)
	on := " on " + counted(most, "goroutine")
	latency := dots{
		chart:  chart{Title: "Latency" + on, Caption: "For one encode and one decode, with the wait for a core."},
		series: []string{"P50", "P95", "P99"}, unit: duration,
	}
	pauses := dots{
		chart:  chart{Title: "Collector pauses" + on, Caption: "For one collection, and in all for " + figure(loadUnit) + " round trips."},
		series: []string{"P50", "P99", "total"}, unit: duration,
	}
	for _, s := range r.Typed.Standings {
		for _, l := range r.Typed.Loads {
			if l.Codec == s.Codec && l.Goroutines == most && l.Error == "" {
				latency.add(dotRow{l.Codec, []float64{float64(l.Latency.P50), float64(l.Latency.P95), float64(l.Latency.P99)}})
				if l.Collections > 0 {
					pauses.add(dotRow{l.Codec, []float64{float64(l.Pause.P50), float64(l.Pause.P99), perUnit(l, float64(l.PauseTotal))}})
				}
			}
		}
	}
	return []drawing{latency, pauses}
}
