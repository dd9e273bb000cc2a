// Package report writes a command's result for a terminal or as JSON.
package report

import (
	"encoding/json"
	"io"
	"runtime"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/lab"
)

// Version is that of the JSON format. It changes only if a field is removed or changes its meaning.
const Version = 1

// A Report is the result of `yard bench`.
type Report struct {
	Version        int            `json:"version"`
	Mode           string         `json:"mode"`
	Machine        Machine        `json:"machine"`
	Input          Input          `json:"input"`
	Tasks          []Task         `json:"tasks"`
	Baseline       string         `json:"baseline"`
	Results        []lab.Result   `json:"results"`
	Recommendation Recommendation `json:"recommendation"`
	Notes          []string       `json:"notes,omitempty"`
}

// A Machine is what the figures were measured on.
type Machine struct {
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Kernel   string `json:"kernel"` // the instructions that yard's engines used
}

// ThisMachine describes the running program.
func ThisMachine() Machine {
	return Machine{Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Kernel: simd.Active().String()}
}

// An Input says what was read, and how much of it was measured.
type Input struct {
	input.Summary
	Sampled          bool `json:"sampled"`
	MeasuredMessages int  `json:"measured_messages"`
	MeasuredBytes    int  `json:"measured_bytes"`
}

// A Task is a value of the results' task field, with its description.
type Task struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// A Recommendation names codecs. A name is empty if no codec qualifies.
type Recommendation struct {
	SameFormat string `json:"same_format"`
	AnyFormat  string `json:"any_format"`
}

// WriteJSON writes the report as one object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
