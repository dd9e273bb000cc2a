package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"gonum.org/v1/plot/plotter"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker/soak"
)

// An Endurance is how one codec's process fared in a soak.
type Endurance struct {
	// Judged is false while there are too few readings to say.
	Judged      bool           `json:"judged"`
	Growing     bool           `json:"growing"`
	Grows       []string       `json:"grows,omitempty"` // Grows lists what grew, among heap, resident memory and goroutines.
	HeapPerHour float64        `json:"heap_bytes_per_hour"`
	Rate        float64        `json:"ops_per_s"`
	Readings    []soak.Reading `json:"readings"`
}

func (r *Report) soakAnswer() answer {
	var growing, failed []string
	held, rate, judged, a := 0.0, 0.0, false, answer{}
	for _, result := range r.Results {
		if result.Status == lab.Failed {
			failed = append(failed, result.Codec)
			a.Detail += fmt.Sprintf("%s failed: %s.\n", result.Codec, display.Printable(result.Error))
		}
		if e := result.Endurance; e != nil {
			rate, judged = max(rate, e.Rate), judged || e.Judged && result.Status == lab.OK
			held = max(held, e.Readings[len(e.Readings)-1].Seconds)
			if e.Growing {
				growing = append(growing, result.Codec)
				a.Detail += fmt.Sprintf("%s: its %s kept rising; the heap, by %s an hour.\n", result.Codec, list(e.Grows), memory(max(e.HeapPerHour, 0)))
			}
		}
	}
	if rate > 0.9*r.Options.Rate {
		rate = r.Options.Rate // It is near enough to name the rate that was asked for.
	}
	load := fmt.Sprintf("%v at %s round trips a second", time.Duration(held*float64(time.Second)).Round(time.Second), figure(rate))
	switch {
	case len(growing) > 0:
		a.Headline = fmt.Sprintf("Memory is growing with %s, in %s.", list(growing), load)
	case !judged:
		a.Headline = "It is too early to say whether memory is growing, after " + load + "."
	case len(failed) > 0:
		a.Headline = fmt.Sprintf("Memory is not growing with those that lasted, in %s.", load)
	default:
		a.Headline, a.Detail = "Memory is not growing, in "+load+".", "A leak of less than 256 KiB in that time would not show."
	}
	return a
}

func (r *Report) soakTable() table {
	t := table{
		Title: "At the end", Columns: columns("<codec", "round trips", "heap", "resident", "goroutines", "GCs", "paused", "<memory"),
		Note: "The heap is what is left after a collection. GCs and their total pause leave out those that were forced to read it.",
	}
	for _, result := range r.Results {
		e := result.Endurance
		if e == nil {
			t.add(result.Codec, "", "", "", "", "", "", string(result.Status))
			continue
		}
		last, verdict := e.Readings[len(e.Readings)-1], map[bool]string{true: "growing", false: "steady"}[e.Growing]
		if result.Status != lab.OK {
			verdict = string(result.Status)
		} else if !e.Judged {
			verdict = "too early"
		}
		for _, reading := range e.Readings {
			if reading.Settled {
				last.Heap = reading.Heap
			}
		}
		t.add(result.Codec, figure(float64(last.Operations)), memory(float64(last.Heap)), memory(float64(last.Resident)),
			strconv.Itoa(last.Goroutines), figure(float64(last.Collections)), duration(float64(last.PauseTotal)), verdict)
	}
	return t
}

func (r *Report) soakCharts() (drawings []drawing) {
	for _, result := range r.Results {
		if result.Endurance == nil {
			continue
		}
		c := lines{
			chart:  chart{Title: result.Codec, Caption: "Memory in MiB."},
			series: []string{"heap kept", "heap", "resident"}, points: make([]plotter.XYs, 3), x: "seconds",
		}
		for _, reading := range result.Readings {
			const mebibyte = 1 << 20
			heap := plotter.XY{X: reading.Seconds, Y: float64(reading.Heap) / mebibyte}
			if reading.Settled {
				c.points[0] = append(c.points[0], heap)
			}
			c.points[1], c.points[2] = append(c.points[1], heap), append(c.points[2], plotter.XY{X: reading.Seconds, Y: float64(reading.Resident) / mebibyte})
		}
		drawings = append(drawings, c)
	}
	return drawings
}

// WriteCSV writes a soak's readings.
func (r *Report) WriteCSV(w io.Writer) error {
	rows := [][]string{{"codec", "seconds", "operations", "heap_bytes", "settled", "resident_bytes", "goroutines", "collections", "pause_total_ns"}}
	for _, result := range r.Results {
		for i := 0; result.Endurance != nil && i < len(result.Readings); i++ {
			x := result.Readings[i]
			rows = append(rows, []string{
				result.Codec, strconv.FormatFloat(x.Seconds, 'f', 3, 64), fmt.Sprint(x.Operations), fmt.Sprint(x.Heap), fmt.Sprint(x.Settled),
				fmt.Sprint(x.Resident), fmt.Sprint(x.Goroutines), fmt.Sprint(x.Collections), fmt.Sprint(int64(x.PauseTotal)),
			})
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
