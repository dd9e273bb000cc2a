package report

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

const intervalsCaption = "A line is the 95% interval."

func (r *Report) charts() ([]chart, error) {
	switch r.Mode {
	case PipelineMode:
		return render(r.pipelineCharts())
	case SoakMode:
		return render(r.soakCharts())
	default:
	}
	var drawings []drawing
	if r.Typed != nil && r.Typed.Comparison != nil {
		// A speed is against the baseline of its own race, so races share no chart.
		for _, race := range r.races() {
			drawings = append(drawings, r.rankedSpeed(race), r.speedAgainstSize(race), r.taskSpeeds(race), r.taskAllocations(race))
		}
		if len(r.Typed.Loads) > 0 {
			drawings = append(drawings, r.underLoad()...)
		}
	}
	return render(append(drawings, r.documentCharts()...))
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

// rowName returns a codec's name for a chart, with any reason why it has no rank.
func rowName(result lab.Result) string {
	if result.Fidelity == lab.Lossy {
		return result.Codec + " (lossy)"
	}
	return label(result)
}

// marksCaption explains the marks in a chart of a race's standings.
func (r *Report) marksCaption(race Race) string {
	if slices.ContainsFunc(r.standings(race), func(s lab.Standing) bool { return s.Rank == 0 }) {
		return intervalsCaption + " A red cross is a lossy codec."
	}
	return intervalsCaption
}

// rankedSpeed draws the ranking's own column of speeds.
func (r *Report) rankedSpeed(race Race) drawing {
	mix := r.mixOf(race)
	d := dots{
		chart: chart{
			Title: race.title("Speed against " + race.Baseline),
			Caption: english.Sprintf("The ranking's speeds and order, at %v encoded to %v decoded. Right is faster. %s",
				mix.Encode, mix.Decode, r.marksCaption(race)),
		},
		scale: speedScale,
	}
	for _, s := range r.standings(race) {
		d.add(dotRow{name: rowName(r.typed(s.Codec, lab.Encode)), values: []*lab.Estimate{s.Speedup}, crossed: s.Rank == 0})
	}
	return d
}

func (r *Report) speedAgainstSize(race Race) drawing {
	s := scatter{
		chart: chart{Title: race.title("Speed and size"), Caption: "Better is up and to the left. " + r.marksCaption(race)},
		x:     "bytes for one message", y: "speed against " + race.Baseline, scale: speedScale,
	}
	for _, standing := range r.standings(race) {
		if size := r.typed(standing.Codec, lab.Encode).Size; standing.Speedup != nil && size != nil {
			s.points = append(s.points, point{standing.Codec, float64(size.Wire), *standing.Speedup, standing.Rank == 0})
		}
	}
	// Where the sizes are all alike, this would only repeat the chart of speeds.
	if !slices.ContainsFunc(s.points, func(p point) bool { return math.Abs(p.x-s.points[0].x) > 0.01*p.x }) {
		s.points = nil
	}
	return s
}

// rankingOrder returns a result of each codec that a race timed, in the order of the ranking's table.
func (r *Report) rankingOrder(race Race) []lab.Result {
	var results []lab.Result
	for _, s := range r.standings(race) {
		results = append(results, r.typed(s.Codec, lab.Encode))
	}
	return append(results, slices.DeleteFunc(r.checksOf(race), func(check lab.Result) bool { return !check.ReadOnly })...)
}

func speedOf(t *lab.Timing) *lab.Estimate { return t.Speedup }

func allocationsOf(t *lab.Timing) *lab.Estimate { return exactly(t.AllocsPerOp) }

func (r *Report) taskSpeeds(race Race) drawing {
	return r.byTask(TypedMode, r.rankingOrder(race), speedOf, dots{
		chart: chart{
			Title:   race.title("Speed at each task"),
			Caption: "Against " + race.Baseline + " at the same task. A stream is a new Encoder or Decoder for each message. " + intervalsCaption,
		},
		series: []string{lab.Encode, lab.Decode, lab.EncodeStream, lab.DecodeStream}, scale: speedScale,
	})
}

func (r *Report) taskAllocations(race Race) drawing {
	return r.byTask(TypedMode, r.rankingOrder(race), allocationsOf, dots{
		chart:  chart{Title: race.title("Allocations for one message"), Caption: "Left is better. The order is the ranking's."},
		series: []string{lab.Encode, lab.Decode}, scale: countScale,
	})
}

// byTask gives each codec a row, with a figure for each of the tasks that are the chart's series. It drops a task that no codec has.
func (r *Report) byTask(mode Mode, codecs []lab.Result, figure func(*lab.Timing) *lab.Estimate, d dots) drawing {
	value := func(codec, task string) *lab.Estimate {
		for _, result := range r.results(mode, task) {
			if result.Codec == codec && result.Timing != nil {
				return figure(result.Timing)
			}
		}
		return nil
	}
	d.series = slices.DeleteFunc(slices.Clone(d.series), func(task string) bool {
		return !slices.ContainsFunc(codecs, func(c lab.Result) bool { return value(c.Codec, task) != nil })
	})
	for _, c := range codecs {
		row := dotRow{name: rowName(c)}
		for _, task := range d.series {
			row.values = append(row.values, value(c.Codec, task))
		}
		d.add(row)
	}
	return d
}

func (r *Report) documentCharts() []drawing {
	var tasks []string
	for _, task := range r.Tasks {
		if task.Mode == DocumentMode {
			tasks = append(tasks, task.Name)
		}
	}
	libraries := r.documentOrder()
	return []drawing{
		r.byTask(DocumentMode, libraries, speedOf, dots{
			chart: chart{
				Title:   "Documents: speed against encoding/json",
				Caption: "Right is faster. The order is by geometric mean over the tasks, with the libraries that do only some of them last. " + intervalsCaption,
			},
			series: tasks, scale: speedScale,
		}),
		r.byTask(DocumentMode, libraries, allocationsOf, dots{
			chart: chart{Title: "Documents: allocations", Caption: "For one message. Left is better."}, series: tasks, scale: countScale,
		}),
	}
}

// documentOrder returns a result for each library of the document mode, in the order by which its answer is chosen.
// The result is lossy if any of the library's is.
func (r *Report) documentOrder() []lab.Result {
	var libraries []lab.Result
	tasks, logs := map[string]int{}, map[string]float64{}
	for _, name := range r.DocumentRunners() {
		library := lab.Result{Codec: name}
		for _, result := range r.Results {
			if result.Mode != DocumentMode || result.Codec != name || result.Timing == nil {
				continue
			}
			tasks[name]++
			if result.Speedup != nil {
				logs[name] += math.Log(result.Speedup.Median)
			}
			if result.Fidelity == lab.Lossy {
				library.Fidelity = lab.Lossy
			}
		}
		libraries = append(libraries, library)
	}
	slices.SortStableFunc(libraries, func(x, y lab.Result) int {
		return cmp.Or(cmp.Compare(tasks[y.Codec], tasks[x.Codec]), cmp.Compare(logs[y.Codec], logs[x.Codec]))
	})
	return libraries
}

// underLoad draws the largest number of goroutines.
func (r *Report) underLoad() []drawing {
	most := slices.Max(r.Options.Goroutines)
	on := " on " + counted(most, "goroutine")
	latency := dots{
		chart:  chart{Title: "Latency" + on, Caption: "For one encode and one decode, with the wait for a core. The order is the ranking's."},
		series: []string{"P50", "P95", "P99"}, scale: durationScale,
	}
	pauses := dots{
		chart:  chart{Title: "Collector pauses" + on, Caption: "For one collection, and in all for " + figure(loadUnit) + " round trips."},
		series: []string{"P50", "P99", "total"}, scale: durationScale,
	}
	for _, s := range r.Typed.Standings {
		name := rowName(r.typed(s.Codec, lab.Encode))
		for _, l := range r.Typed.Loads {
			if l.Codec == s.Codec && l.Goroutines == most && l.Error == "" {
				latency.add(plainRow(name, float64(l.Latency.P50), float64(l.Latency.P95), float64(l.Latency.P99)))
				if l.Collections > 0 {
					pauses.add(plainRow(name, float64(l.Pause.P50), float64(l.Pause.P99), perUnit(l, float64(l.PauseTotal))))
				}
			}
		}
	}
	return []drawing{latency, pauses}
}
