package report

import (
	"github.com/marshalyard/yard/internal/lab"
)

// A Service is the types of a run with --capture, or with --type more than once. The report's own results and
// standings are then for an average call of the service, and these are what they were weighed from.
type Service struct {
	// Capture is nil if the types were only named.
	Capture *Capture `json:"capture,omitempty"`
	// Calls counts those on every type, also on those that are not listed.
	Calls float64 `json:"calls"`
	// Types has those that were measured and then the others, each group with the most calls first.
	Types []ServiceType `json:"types"`
	// Coverage is the share of all calls, from 0 to 1, that are on the types that were measured.
	Coverage float64 `json:"coverage"`
}

// A Capture says what was read from a running service.
type Capture struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	// Codec is the name of the codec whose traffic was measured.
	Codec string `json:"codec"`
	// Scrubbed is whether the strings of any file's samples were replaced.
	Scrubbed bool `json:"scrubbed"`
	// LeftOutTypes counts the captured types that --type did not name.
	LeftOutTypes int `json:"left_out_types,omitempty"`
	// Untracked counts the calls on types past the recorder's limit.
	Untracked uint64 `json:"untracked_calls,omitempty"`
}

// A ServiceType is one Go type of a service.
type ServiceType struct {
	// Type has whole import paths, and so is the same in every report. Name is the short form for people.
	Type string `json:"type"`
	Name string `json:"name"`
	// Encodes and Decodes are the calls by which the type was weighed.
	Encodes float64 `json:"encodes"`
	Decodes float64 `json:"decodes"`
	// Unmeasured says why the type has no results, if it has none.
	Unmeasured string `json:"unmeasured,omitempty"`
	// OtherFormat is whether that is because it never travels in the format that was measured.
	OtherFormat bool `json:"other_format,omitempty"`

	// File is the file or folder of its samples, if it has one of its own.
	File string `json:"file,omitempty"`
	// Messages were checked, and Bytes is their size as they were read. MeasuredMessages of them were timed.
	Messages         int   `json:"messages,omitempty"`
	Bytes            int64 `json:"bytes,omitempty"`
	MeasuredMessages int   `json:"measured_messages,omitempty"`
	// Losses is what the samples lose by becoming values of the type.
	Losses []lab.Difference `json:"losses,omitempty"`
	// CPUShare is the type's share, from 0 to 1, of the baseline's CPU on all the types that were measured.
	CPUShare float64 `json:"cpu_share,omitempty"`
	// Results has one result for each codec and task, for one message of this type. A codec that was not
	// timed, as in a check or because it fails on some type, has one result with no task.
	Results []lab.Result `json:"results,omitempty"`
	// Speedups has each timed codec's speed against the baseline's, at this type's own mix of encodes and decodes.
	Speedups map[string]lab.Estimate `json:"speedups,omitempty"`
}

// Calls returns the number of the type's encodes and decodes.
func (t ServiceType) Calls() float64 { return t.Encodes + t.Decodes }
