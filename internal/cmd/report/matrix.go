package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/edgecases"
)

// A Matrix is the result of `yard check --matrix`.
type Matrix struct {
	Version  int               `json:"version"`
	Input    MatrixInput       `json:"input"`
	Caps     MatrixCaps        `json:"caps"`
	Machine  Machine           `json:"machine"`
	Versions map[string]string `json:"versions,omitempty"` // Versions holds the libraries' versions, by module.
	Cases    []edgecases.Case  `json:"cases"`
	// Results has one for each codec and case, with a codec's together and in the order of Cases.
	Results []MatrixResult `json:"results"`
}

// A MatrixInput counts the cases that send something.
type MatrixInput struct {
	Messages int `json:"messages"`
}

// MatrixCaps are the limits that the cases ran under.
type MatrixCaps struct {
	MemoryBytes int64   `json:"memory_bytes"`
	CPUSeconds  float64 `json:"cpu_seconds"`
}

// A MatrixResult is one codec in one case. It has no outcome if the codec could not run.
type MatrixResult struct {
	Mode   Mode       `json:"mode"`
	Codec  string     `json:"codec"`
	Case   string     `json:"case"`
	Status lab.Status `json:"status"`
	Error  string     `json:"error,omitempty"`
	edgecases.Cell
	Changed  bool     `json:"changes_data,omitempty"`
	Packages []string `json:"packages,omitempty"`
}

// WriteJSON writes the matrix as one object.
func (m *Matrix) WriteJSON(w io.Writer) error { return writeJSON(w, m) }

// WriteText writes a table for each topic.
func (m *Matrix) WriteText(w io.Writer) error {
	p := newPage(w)
	p.paragraph(p.bold, "", fmt.Sprintf("What each codec did in %d awkward cases, with %s on %s.", m.Input.Messages, m.Machine.Go, m.Machine.Platform))
	p.paragraph(p.plain, "  ", "! marks data that changed without an error, and CAPITALS a call that never returned. "+
		"With --json, each cell says what was sent and what came back.")
	for from, to := 0, 1; from < len(m.Cases); to++ {
		if to == len(m.Cases) || m.Cases[to].Topic != m.Cases[from].Topic {
			p.heading(m.Cases[from].Topic)
			p.table(m.table(from, to))
			from = to
		}
	}
	p.heading("Legend")
	for _, line := range m.legend() {
		p.item("  ", line)
	}
	p.notes(m.absences())
	_, err := io.WriteString(w, p.String())
	return err
}

// table has the cases in a range. It leaves out a document library to which none of them applies.
func (m *Matrix) table(from, to int) table {
	t := table{Columns: columns("<codec")}
	for _, c := range m.Cases[from:to] {
		t.Columns = append(t.Columns, column{Name: c.Name})
	}
	mode := TypedMode
	for row := range slices.Chunk(m.Results, len(m.Cases)) {
		row = row[from:to]
		cells := []string{row[0].Codec}
		if row[0].Mode == DocumentMode {
			if !slices.ContainsFunc(row, func(r MatrixResult) bool { return r.Outcome != edgecases.NotApplicable }) {
				continue
			}
			cells[0] = "  " + cells[0]
			if mode != DocumentMode {
				t.add("documents:")
			}
			mode = DocumentMode
		}
		for _, r := range row {
			cells = append(cells, r.word())
		}
		t.add(cells...)
	}
	return t
}

func (r MatrixResult) word() string {
	switch word := cmp.Or(string(r.Outcome), string(r.Status)); {
	case r.Outcome == edgecases.NotApplicable:
		return "-"
	case r.Outcome.Fatal():
		return strings.ToUpper(word)
	case r.Changed:
		return "!" + word
	default:
		return word
	}
}

func (m *Matrix) legend() []string {
	return []string{
		"kept: came back the same. error: the library refused. accepted: it gave no error. -: does not apply.",
		"!nil, !empty, !zero, !utc, !rounded, !wrapped, !replaced (by U+FFFD), !changed: what came back instead. " +
			"!unreadable: it refused its own output. !leaked: it wrote a hidden field.",
		"cleared, left: what became of the target's old value. first, last: which repeat won. " +
			"last-key: only the end of the path. shimmed: kept by code that yard generated, not by the library.",
		fmt.Sprintf("STACK, MEMORY: killed by a stack overflow, or for want of more than %s. CRASHED: killed otherwise. "+
			"PANIC: recover can catch it. HUNG: no answer in %v seconds of CPU time, or in --timeout.", display.Size(m.Caps.MemoryBytes), m.Caps.CPUSeconds),
		"+defaults: the library's own options, in place of those of yard's adapter. +convert: with the copying from and to a plain struct.",
	}
}

// absences says why codecs could not run.
func (m *Matrix) absences() (notes []string) {
	for _, r := range m.Results {
		if r.Outcome == "" {
			notes = append(notes, fmt.Sprintf("%s did not run: %s.", r.Codec, r.Error))
		}
	}
	return slices.Compact(notes)
}
