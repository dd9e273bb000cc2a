// Package worker is the inside of a measuring program: one process, which checks or
// times one codec on one type, or on each type of a service, for the command that started it.
//
// It reads one Request a line from standard input. Each gets a Reply on standard
// output, on a line that starts with Mark. It exits when its input ends, and so does
// not outlive the command.
package worker

import (
	"encoding/json"
	"time"

	"github.com/marshalyard/yard/internal/lab"
)

// Mark sets a reply apart from what the user's init functions print.
const Mark = "\x1eyard "

// An Op is a kind of request.
type Op string

// The requests. Inspect, Check, Write, Prepare, Load and Profile take a Job; Time, Waits and Stress follow a Prepare or a Load.
const (
	Inspect Op = "inspect" // Inspect checks that the samples fit the type.
	Check   Op = "check"
	Write   Op = "write" // Write spools what the codec makes of each message.
	Prepare Op = "prepare"
	Load    Op = "load" // Load is Prepare without the sizes.
	Time    Op = "time"
	Waits   Op = "waits"
	Stress  Op = "stress"
	Profile Op = "profile"
)

// A Job is a codec and its messages.
type Job struct {
	Codec    string
	Baseline Baseline
	// Samples is a file that a Spool wrote. Without it the values come from Workload, or else from Seed alone.
	Samples string
	Binary  bool // Binary says that the samples are in Protobuf's wire format, and not JSON.
	// Reader names the codec that wrote the samples, if neither encoding/json nor protobuf-go reads them.
	Reader       string
	Workload     string
	Seed         uint64
	Untyped      bool // Untyped says whether to work on the messages as maps and slices.
	AllowOffsets bool
	WeighStrings bool // WeighStrings makes Check measure the memory that a kept string holds.
}

// A Request has the fields that its Op needs.
type Request struct {
	Op         Op
	Type       string // Type is the id with which the type was registered.
	Job        Job
	Task       string
	Runs       int
	Goroutines int
	Length     time.Duration
	CPU, Heap  string          // These are the files for Profile.
	Output     string          // Output is the file for Write.
	Extra      json.RawMessage `json:",omitempty"` // Extra is passed to an Extension.
}

// A Reply has the field for its request, or Error. One with Alive is not the answer,
// but says that the work goes on.
type Reply struct {
	Alive      bool            `json:",omitempty"`
	Error      string          `json:",omitempty"`
	Inspection *Inspection     `json:",omitempty"`
	Check      *lab.Result     `json:",omitempty"`
	Work       *lab.Work       `json:",omitempty"`
	Cost       *lab.Cost       `json:",omitempty"`
	Waits      bool            `json:",omitempty"`
	Burst      *lab.Burst      `json:",omitempty"`
	Extra      json.RawMessage `json:",omitempty"`
}

// An Inspection says what the messages are, and what the program is made of.
type Inspection struct {
	Messages int
	Bytes    int64 // Bytes is the size of the samples, or that of made-up values as JSON.
	// WithUnknown counts the generated messages that have fields which their type does not declare.
	WithUnknown int
	// Losses is what the samples lose by becoming values of the type, before any codec.
	Losses []lab.Difference
	// Misfit is the number, from 1, of a message that the type cannot take, or 0. Why is the reason.
	Misfit int
	Why    string
	// OtherTags has the keys of other libraries' struct tags that the type has.
	OtherTags []string

	Go      string
	Modules map[string]string // Modules maps each module to its version.
}

// DropsFields is the What of a loss where the type has no place for a member.
const DropsFields = "drops fields"
