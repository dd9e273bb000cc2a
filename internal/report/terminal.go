package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/lipgloss/table"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/lab"
)

// width is the most columns that a line takes.
const width = 100

// WriteText writes the report for a person. It uses bold type only on a terminal.
func (r *Report) WriteText(w io.Writer) error {
	p := page{plain: lipgloss.NewRenderer(w).NewStyle()}
	p.bold = p.plain.Bold(true)

	for _, line := range r.Input.describe() {
		p.paragraph(p.plain, line)
	}
	p.paragraph(p.plain, fmt.Sprintf("Measured on one core with %s on %s; yard's kernel is %s.", r.Machine.Go, r.Machine.Platform, r.Machine.Kernel))
	p.WriteString("\n")
	p.paragraph(p.bold, r.answer())
	for _, task := range r.Tasks {
		p.WriteString("\n")
		p.paragraph(p.bold, task.Title)
		p.table(r.ranked(task.Name), r.Baseline)
	}
	p.WriteString("\n")
	p.paragraph(p.plain, "Times and allocations are for one message. Each figure is a median over interleaved rounds, "+
		"and the spread is the ratio's 95% interval. A note with ! was seen on your data; the others, on probes.")
	for _, note := range r.Notes {
		p.paragraph(p.plain, note)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

type page struct {
	strings.Builder
	plain, bold lipgloss.Style
}

func (p *page) paragraph(style lipgloss.Style, text string) {
	for line := range strings.Lines(p.plain.Width(width).Render(text)) {
		p.WriteString(style.Render(strings.TrimRight(line, " \n")) + "\n")
	}
}

func (in Input) describe() []string {
	const mostFiles = 5
	var lines []string
	for _, f := range in.Files[:min(len(in.Files), mostFiles)] {
		line := fmt.Sprintf("Read %s as %s: %s", fault.Printable(f.Name), f.Layout, counted(f.Messages, "message"))
		if len(in.Files) == 1 {
			line += ", " + fault.Size(in.Bytes)
		}
		if len(f.Encoding) > 0 {
			line += " (" + strings.Join(f.Encoding, ", ") + ")"
		}
		lines = append(lines, line+".")
	}
	if len(in.Files) > 1 {
		lines = append(lines, fmt.Sprintf("In all: %s, %s, %s.", counted(len(in.Files), "file"), counted(in.Messages, "message"), fault.Size(in.Bytes)))
	}
	if len(in.Ignored) > 0 {
		lines = append(lines, fmt.Sprintf("Ignored %s not named as JSON, such as %s.", counted(len(in.Ignored), "file"), fault.Printable(in.Ignored[0])))
	}
	if in.Sampled {
		lines = append(lines, fmt.Sprintf("Sampled %s (%s) evenly from the whole input; --sample-size changes that.",
			counted(in.MeasuredMessages, "message"), fault.Size(int64(in.MeasuredBytes))))
	}
	return lines
}

func (r *Report) answer() string {
	best := r.Recommendation.SameFormat
	if best == "" {
		return "No codec is recommended: each failed a task, changed your data or accepts malformed JSON."
	}
	answer := best + " is the fastest that keeps your data and refuses malformed JSON"
	logs, tasks := 0.0, 0
	for _, result := range r.Results {
		if result.Codec == best && result.Timing != nil && result.Speedup != nil {
			logs += math.Log(result.Speedup.Median)
			tasks++
		}
	}
	if best == r.Baseline || tasks == 0 {
		return answer + "."
	}
	return fmt.Sprintf("%s: %sx %s overall.", answer, ratio(math.Exp(logs/float64(tasks))), r.Baseline)
}

// ranked returns a task's results, fastest first.
func (r *Report) ranked(task string) []lab.Result {
	results := slices.DeleteFunc(slices.Clone(r.Results), func(result lab.Result) bool { return result.Task != task })
	cost := func(result lab.Result) float64 {
		switch {
		case result.Timing == nil:
			return math.Inf(1)
		case result.Speedup != nil:
			return 1 / result.Speedup.Median
		}
		return result.NsPerOp
	}
	slices.SortStableFunc(results, func(x, y lab.Result) int { return cmp.Compare(cost(x), cost(y)) })
	return results
}

func (p *page) table(results []lab.Result, baseline string) {
	const notesColumn = 6
	rows := [][]string{{"codec", "MB/s", "ns", "allocs", "ratio", "spread", "notes"}}
	for _, r := range results {
		rows = append(rows, row(r, baseline))
	}
	taken := 0
	for column := range notesColumn {
		widest := slices.MaxFunc(rows, func(x, y []string) int { return lipgloss.Width(x[column]) - lipgloss.Width(y[column]) })
		taken += 2 + lipgloss.Width(widest[column])
	}
	t := table.New().Rows(rows...).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false).
		StyleFunc(func(_, column int) lipgloss.Style {
			style := p.plain.PaddingLeft(2)
			switch column {
			case 0:
				return style
			case notesColumn:
				return style.Width(width - taken)
			}
			return style.Align(lipgloss.Right)
		})
	for line := range strings.Lines(t.String()) {
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

func row(r lab.Result, baseline string) []string {
	if r.Timing == nil {
		return []string{r.Codec, "", "", "", "", "", string(r.Status) + ": " + fault.Printable(r.Error)}
	}
	speedup, spread := "", ""
	if s := r.Speedup; s != nil {
		if speedup = ratio(s.Median) + "x"; r.Codec != baseline {
			spread = ratio(s.Low) + "-" + ratio(s.High)
		}
	}
	var notes []string
	for _, d := range r.Differences {
		notes = append(notes, "! "+d.What)
	}
	return []string{
		r.Codec, figure(r.MBPerSecond), figure(r.NsPerOp), figure(r.AllocsPerOp), speedup, spread,
		strings.Join(append(notes, r.Caveats...), "; "),
	}
}
