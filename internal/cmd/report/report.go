// Package report writes a command's result for a terminal, as a web page, as JSON,
// and in Go's benchmark format.
package report

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"runtime"
	"slices"

	"github.com/klauspost/cpuid/v2"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/schema/jsonschema"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// Version is that of the JSON format. It changes only if a field is removed or changes its meaning.
const Version = 1

// A Mode is a kind of contender.
type Mode string

// The modes.
const (
	TypedMode    Mode = "typed"    // This mode compares codecs for a Go type.
	DocumentMode Mode = "document" // This mode compares libraries that need no Go type.
	BothModes    Mode = "both"
	PipelineMode Mode = "pipeline"
	SoakMode     Mode = "soak"
)

// A Report is the result of a command. Only that of `yard bench` has a Recommendation.
type Report struct {
	Version int  `json:"version"`
	Mode    Mode `json:"mode"`
	Origin
	// Yardstick is the version of the fixed work in the results' yardsticks_ns.
	Yardstick      int               `json:"yardstick_version,omitempty"`
	Gate           *Gate             `json:"gate,omitempty"` // Gate is nil without --against.
	Recommendation *Recommendation   `json:"recommendation,omitempty"`
	Warnings       []string          `json:"warnings,omitempty"`
	Notes          []string          `json:"notes,omitempty"`
	Input          Input             `json:"input"`
	Options        Options           `json:"options"`
	Machine        Machine           `json:"machine"`
	Versions       map[string]string `json:"versions,omitempty"` // Versions holds the libraries' versions, by module.
	Tasks          []Task            `json:"tasks,omitempty"`
	Baseline       string            `json:"baseline"`
	Configuration  *Configuration    `json:"baseline_configuration,omitempty"` // Configuration is nil unless the user named the baseline.
	Typed          *Typed            `json:"typed,omitempty"`
	Service        *Service          `json:"service,omitempty"`
	CPUProfile     *CPUProfile       `json:"cpu_profile,omitempty"`
	Results        []Result          `json:"results"`
}

// A Result is one codec at one task.
type Result struct {
	Mode Mode `json:"mode"`
	lab.Result
	// Schema is how a JSON codec's output fared against Options.Schema.
	Schema *jsonschema.Validation `json:"schema,omitempty"`
	*Delivery
	*Endurance
}

// A Machine is what the figures were measured on.
type Machine struct {
	Go       string `json:"go"`
	Platform string `json:"platform"`
	CPU      string `json:"cpu,omitempty"`
	Cores    int    `json:"cores"`
	Kernel   string `json:"kernel"` // Kernel names the instructions that yard's engines used.
}

// ThisMachine describes the running program.
func ThisMachine() Machine {
	return Machine{
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		CPU: cpuid.CPU.BrandName, Cores: runtime.GOMAXPROCS(0), Kernel: simd.Active().String(),
	}
}

// An Input says what was read or made, and how much of it the document mode measured.
type Input struct {
	input.Summary
	Workload         string `json:"workload,omitempty"`
	Seeded           bool   `json:"seeded,omitempty"` // Seeded reports whether the values were made up, for want of samples.
	Binary           bool   `json:"binary,omitempty"` // Binary reports whether the samples were in Protobuf's wire format.
	Sampled          bool   `json:"sampled"`
	MeasuredMessages int    `json:"measured_messages"`
	MeasuredBytes    int    `json:"measured_bytes"`
}

// Options are the settings that shaped the result.
type Options struct {
	Codecs  []string `json:"codecs,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
	lab.Ranking
	CPUShare     float64 `json:"cpu_share,omitempty"` // CPUShare is a percentage.
	Goroutines   []int   `json:"goroutines,omitempty"`
	AllowOffsets bool    `json:"allow_offsets"`
	Seed         uint64  `json:"seed"`
	Schema       string  `json:"schema,omitempty"` // Schema names the file of a JSON Schema.

	Transport string   `json:"transport,omitempty"`
	Pattern   string   `json:"pattern,omitempty"`
	Brokers   []string `json:"brokers,omitempty"` // An empty list means the embedded broker.
	TLS       bool     `json:"tls,omitempty"`
	SASL      string   `json:"sasl,omitempty"` // It names the mechanism.
	Rate      float64  `json:"rate,omitempty"` // Rate is a soak's rate, in messages a second.
}

// A Task is a value of the results' task field, with its description.
type Task struct {
	Mode  Mode   `json:"mode"`
	Name  string `json:"name"`
	Title string `json:"title"`
}

// Typed is what the typed mode found, apart from its results.
type Typed struct {
	Type     string `json:"type"`
	Inferred bool   `json:"inferred"`
	// Losses is what the samples lose by becoming values of the type. No codec is charged with it.
	Losses           []lab.Difference `json:"losses"`
	MeasuredMessages int              `json:"measured_messages,omitempty"`
	*lab.Comparison
	// Races is empty unless the type is a generated message. The Comparison then has the standings and loads of
	// one race after those of the other, each against its own baseline, and the control of the first.
	Races []Race `json:"races,omitempty"`
	// Checks are for a command whose results are not about fidelity.
	Checks []lab.Result `json:"checks,omitempty"`

	// GoSource is empty unless the type was inferred, and Proto if it has no .proto file.
	GoSource, Proto string `json:"-"`
}

// A Recommendation names codecs. A name is empty if no codec qualifies, or if fewer than FewestRunners
// ran for it. The first two are from the typed mode's first race, if that ran.
type Recommendation struct {
	SameFormat string `json:"same_format"`
	AnyFormat  string `json:"any_format"`
	// Wire and JSON are the SameFormat of a generated message's two races.
	Wire     string   `json:"wire,omitempty"`
	JSON     string   `json:"json,omitempty"`
	Document string   `json:"document,omitempty"`
	Advice   []Advice `json:"advice,omitempty"` // Advice covers the typed mode's winners.
}

// An Advice says what a codec gains over the baseline, and how to adopt it.
type Advice struct {
	Codec string `json:"codec"`
	// These are 0 if the baseline could not be measured.
	Speedup       float64 `json:"speedup,omitempty"`
	EncodeSpeedup float64 `json:"encode_speedup,omitempty"`
	DecodeSpeedup float64 `json:"decode_speedup,omitempty"`
	SizeRatio     float64 `json:"size_ratio,omitempty"`
	// CPUShare is the percentage of the whole service's CPU that the codec's baseline takes, and ServiceSaving the percentage that it saves.
	CPUShare      float64  `json:"cpu_share,omitempty"`
	ServiceSaving float64  `json:"service_saving,omitempty"`
	Ties          []string `json:"ties,omitempty"`
	Caveats       []string `json:"caveats,omitempty"`
	Code          string   `json:"code,omitempty"`
}

// Add appends a mode's results.
func (r *Report) Add(mode Mode, results []lab.Result) {
	for _, result := range results {
		r.Results = append(r.Results, Result{Mode: mode, Result: result})
	}
}

// results returns those of one mode and task.
func (r *Report) results(mode Mode, task string) []lab.Result {
	var found []lab.Result
	for _, result := range r.Results {
		if result.Mode == mode && result.Task == task {
			found = append(found, result.Result)
		}
	}
	return found
}

// typed returns a codec's result in the typed mode, or the zero value.
func (r *Report) typed(codec, task string) lab.Result {
	all := r.results(TypedMode, task)
	if i := slices.IndexFunc(all, func(result lab.Result) bool { return result.Codec == codec }); i >= 0 {
		return all[i]
	}
	return lab.Result{}
}

// roundsList matches the times of a result's rounds, in indented JSON. A string cannot match, since it has no line breaks.
var roundsList = regexp.MustCompile(`(?m)^ *"(rounds|yardsticks)_ns": \[[^\]]*\]`)

// WriteJSON writes the report as one object. The times of the rounds are most of it, so each list of them is put on one line.
func (r *Report) WriteJSON(w io.Writer) error {
	var indented bytes.Buffer
	if err := writeJSON(&indented, r); err != nil {
		return err
	}
	_, err := w.Write(roundsList.ReplaceAllFunc(indented.Bytes(), func(member []byte) []byte {
		name, list, _ := bytes.Cut(member, []byte("["))
		return slices.Concat(name, []byte("["), bytes.Join(bytes.Fields(list), nil))
	}))
	return err
}

func writeJSON[Whole any](w io.Writer, r *Whole) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
