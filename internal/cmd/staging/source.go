package staging

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab/workload"
)

// DefaultSampleSize is as much as the slowest library gets through in a tenth of a second.
const DefaultSampleSize = 4 << 20

// DefaultMaxSize is lower than convert's limit, because one message cannot be sampled, and the
// libraries' trees and the checks of them take up to memoryFactor times its size.
const (
	DefaultMaxSize = 64 << 20
	memoryFactor   = 90
)

// A Source says where the messages and their type come from.
type Source struct {
	Files   []string
	Input   input.Options
	From    Format
	Framing input.Framing // Framing is for binary samples.
	Type    string        // Type is a name such as ./internal/order.Order.
	// Types has the value of each --type, for a command that takes several. Type is then the first.
	Types      []string
	Capture    string // Capture is the folder or file of a capture, or "".
	Workload   string
	Seed       uint64
	SampleSize int
}

// bytesPerMessage bounds the number of sampled messages, each of which also holds its paths.
const bytesPerMessage = 128

func newSample(size int) *input.Sample { return input.NewSample(size, size/bytesPerMessage) }

// Workloads lists the names of the built-in messages.
func Workloads() []string {
	var names []string
	for _, w := range workload.All() {
		names = append(names, w.Name)
	}
	return names
}

// Validate refuses a source that contradicts itself.
func (s Source) Validate() error {
	if err := s.validateService(); err != nil {
		return err
	}
	_, known := workload.Find(s.Workload)
	switch {
	case s.From == JSON && s.Framing != "":
		return errors.New("--framing is for binary Protobuf, and --from says JSON")
	case s.saysBinary() && s.Type == "":
		return errBinaryNeedsMessage
	case s.saysBinary() && len(s.Files) == 0:
		return errors.New("--from and --framing describe samples: name a file of them, or - for standard input")
	case s.Workload == "":
		return nil
	case !known:
		return fmt.Errorf("unknown workload %q: choose from %s", s.Workload, strings.Join(Workloads(), ", "))
	case s.Type != "" || len(s.Files) > 0:
		return errors.New("--workload brings its own type and messages: leave out the files and --type")
	}
	return nil
}

// Seeded reports whether there is a type but no samples, so that values are made from the seed.
func (s Source) Seeded() bool { return s.Type != "" && len(s.Files) == 0 && s.Capture == "" }

// IsService reports whether the source has several types to weigh, or may have.
func (s Source) IsService() bool { return s.Capture != "" || len(s.Types) > 1 }

func (s Source) validateService() error {
	describesFiles := s.From != "" || s.Framing != "" || s.Input.At != "" || s.Input.Split == input.SplitAlways || s.Input.Split == input.SplitNever
	switch {
	case s.Capture != "" && (len(s.Files) > 0 || s.Workload != ""):
		return errors.New("--capture brings its own types and messages: leave out the files and --workload")
	case s.Capture != "" && describesFiles:
		return errors.New("--at, --split, --from and --framing describe files of samples, and a capture describes its own: leave them out")
	case len(s.Types) > 1 && len(s.Files) > 0 && len(s.Files) != len(s.Types):
		return fmt.Errorf("with %d types, name %[1]d files or folders of samples and not %d: one for each type and in the same order, "+
			"as in --type ./order.Order orders.ndjson --type ./user.User users/", len(s.Types), len(s.Files))
	}
	return nil
}

// Gather passes every message of the files to each, and returns a sample of them.
// For a workload it returns all the messages, and for a seeded source none.
func (r *Run) Gather(ctx context.Context, each func(message []byte) error) ([][]byte, error) {
	in := &r.Report.Input
	in.Files, in.Workload, in.Seeded = []input.File{}, r.Workload, r.Seeded()
	if w, ok := workload.Find(r.Workload); ok {
		var messages [][]byte
		for _, v := range w.Values(r.Seed) {
			data, err := json.Marshal(v)
			if err != nil {
				return nil, err
			}
			messages = append(messages, data)
			in.Messages++
			in.Bytes += int64(len(data))
		}
		return messages, nil
	}
	if r.Seeded() {
		return nil, nil
	}

	sample := newSample(r.SampleSize)
	r.Progress("Reading", -1)
	summary, err := input.ReadContext(ctx, r.Files, r.Input, func(m input.Message) error {
		sample.Add(m.Data)
		return each(m.Data)
	})
	if err != nil {
		return nil, err
	}
	messages := sample.Messages()
	if len(messages) == 0 {
		return nil, errors.New("no messages to measure: the array is empty")
	}
	in.Summary, r.Report.Notes = summary, inputNotes(summary, messages[0], r.Input)
	if size := int64(sample.Bytes()); size > max(int64(r.SampleSize), DefaultSampleSize) {
		warning := fmt.Sprintf("One message of %s cannot be sampled. Each mode takes up to %s of memory for it, and %d seconds or more.",
			display.Size(size), display.Size(memoryFactor*size), 2*size>>20)
		r.Warn(strings.Join(append([]string{warning}, r.Report.Notes...), " "))
	}
	return messages, nil
}

// Locate turns the number of a message in all the input into a place in one file.
func Locate(summary input.Summary, number int) string {
	for _, f := range summary.Files {
		if number <= f.Messages {
			return fmt.Sprintf("%s: message %d", display.Printable(f.Name), number)
		}
		number -= f.Messages
	}
	return "a message"
}
