package report

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	grid "github.com/charmbracelet/lipgloss/table"
	"github.com/charmbracelet/x/ansi"
)

// width is the most columns that a line takes.
const width = 100

// TextOptions say which of a benchmark's tables follow its answer, ranking and findings.
type TextOptions struct {
	Details bool // Details shows every table.
	Loads   bool // Loads shows the table of round trips on many goroutines.
}

// WriteText writes the report for a person. It uses bold type only on a terminal.
func (r *Report) WriteText(w io.Writer, options TextOptions) error {
	p := newPage(w)
	for _, a := range r.answers() {
		p.paragraph(p.bold, "", a.Headline)
		p.paragraph(p.plain, "  ", a.Detail)
		if a.Code != "" {
			p.WriteString("\n")
			p.paragraph(p.plain, "    ", a.Code)
		}
		p.WriteString("\n")
	}
	for _, warning := range r.Warnings {
		p.paragraph(p.bold, "", "Warning: "+warning)
	}
	p.paragraph(p.plain, "", strings.Join(r.context(), "\n"))
	p.tables(r.Gate.tables())
	p.tables(r.overview())

	limit := 3
	if r.Recommendation == nil && r.Mode != PipelineMode && r.Mode != SoakMode {
		limit = allExamples
	}
	for i, f := range r.findings(limit) {
		if i == 0 {
			p.heading("Findings")
		}
		p.paragraph(p.plain, "  ", f.Name+": "+f.Grade)
		for _, line := range f.Lines {
			p.item("    ", line)
		}
	}
	shown, hidden := r.textDetails(options)
	p.tables(shown)
	p.notes(r.Notes)
	if hidden {
		p.WriteString("\n")
		p.paragraph(p.plain, "", "Add --details for the times and allocations of each task.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// textDetails returns the tables to print after the findings, and reports whether it left any out.
func (r *Report) textDetails(options TextOptions) (shown []table, hidden bool) {
	all := r.details()
	// If only the document mode ran, its tables are the only ranking.
	if options.Details || r.Typed == nil || len(all) == 0 {
		return all, false
	}
	if options.Loads && len(r.Typed.Loads) > 0 {
		shown = []table{r.loads()}
	}
	return shown, len(shown) < len(all)
}

type page struct {
	strings.Builder
	plain, bold lipgloss.Style
}

func newPage(w io.Writer) *page {
	plain := lipgloss.NewRenderer(w).NewStyle()
	return &page{plain: plain, bold: plain.Bold(true)}
}

// The libraries break lines at hyphens, which would cut flags and names in two. So they are given a stand-in.
const hyphen, standIn = "-", "\ue000"

func wrap(text string, indent int) []string {
	text = ansi.Wrap(strings.ReplaceAll(strings.TrimSpace(text), hyphen, standIn), width-indent, "")
	return slices.Collect(strings.Lines(strings.ReplaceAll(text, standIn, hyphen)))
}

func (p *page) paragraph(style lipgloss.Style, indent, text string) {
	for _, line := range wrap(text, len(indent)) {
		p.WriteString(strings.TrimRight(indent+style.Render(strings.TrimRight(line, " \n")), " ") + "\n")
	}
}

func (p *page) item(indent, text string) {
	bullet := "- "
	for _, line := range wrap(text, len(indent+bullet)) {
		p.WriteString(indent + bullet + strings.TrimRight(line, " \n") + "\n")
		bullet = "  "
	}
}

func (p *page) heading(text string) {
	p.WriteString("\n")
	p.paragraph(p.bold, "", text)
}

func (p *page) notes(notes []string) {
	for i, note := range notes {
		if i == 0 {
			p.heading("Notes")
		}
		p.item("  ", note)
	}
}

func (p *page) tables(tables []table) {
	for _, t := range tables {
		p.heading(t.Title)
		p.table(t)
		p.paragraph(p.plain, "  ", t.Note)
	}
}

// table wraps its last column if that holds words, and otherwise narrows its gaps to fit.
func (p *page) table(t table) {
	rows, last := append([][]string{nil}, t.Rows...), len(t.Columns)-1
	widths, total := make([]int, len(t.Columns)), 0
	for i, c := range t.Columns {
		rows[0] = append(rows[0], c.Name)
		for _, row := range rows {
			widths[i] = max(widths[i], lipgloss.Width(row[i]))
		}
		total += widths[i]
	}
	for i, row := range rows {
		rows[i] = append(slices.Clone(row[:last]), strings.ReplaceAll(row[last], hyphen, standIn))
	}
	gap := 2
	if !t.Columns[last].Text && total+gap*len(widths) > width {
		gap = 1
	}
	drawn := grid.New().Rows(rows...).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false).
		StyleFunc(func(_, i int) lipgloss.Style {
			switch style := p.plain.PaddingLeft(gap); {
			case i == 0 && t.Columns[i].Text:
				return style.PaddingLeft(2)
			case i == last && t.Columns[i].Text:
				return style.Width(width - (total - widths[last] + gap*last))
			case t.Columns[i].Text:
				return style
			default:
				return style.Align(lipgloss.Right)
			}
		})
	for line := range strings.Lines(strings.ReplaceAll(drawn.String(), standIn, hyphen)) {
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}
