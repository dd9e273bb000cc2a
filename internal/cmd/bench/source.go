package bench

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
	_, known := workload.Find(s.Workload)
	switch {
	case s.Workload == "":
		return nil
	case !known:
		return fmt.Errorf("unknown workload %q: choose from %s", s.Workload, strings.Join(Workloads(), ", "))
	case s.Type != "" || len(s.Files) > 0:
		return errors.New("--workload brings its own type and messages: leave out the files and --type")
	}
	return nil
}

func (s Source) seeded() bool { return s.Type != "" && len(s.Files) == 0 }

// gather passes every message of the files to each. It returns a sample of them, or a workload's messages.
func (r *run) gather(ctx context.Context, each func(message []byte) error) ([][]byte, error) {
	in := &r.report.Input
	in.Files, in.Workload, in.Seeded = []input.File{}, r.Workload, r.seeded()
	if w, ok := workload.Find(r.Workload); ok {
		var messages [][]byte
		for _, v := range w.Values(r.Seed) {
			data, err := json.Marshal(v)
			if err != nil {
				return nil, err
			}
			messages, in.Messages, in.Bytes = append(messages, data), in.Messages+1, in.Bytes+int64(len(data))
		}
		return messages, nil
	}
	if r.seeded() {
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
	in.Summary, r.report.Notes = summary, inputNotes(summary, messages[0], r.Input)
	if size := int64(sample.Bytes()); size > max(int64(r.SampleSize), DefaultSampleSize) {
		r.Warn(strings.Join(append([]string{fmt.Sprintf(
			"One message of %s cannot be sampled. Each mode takes up to %s of memory for it, and %d seconds or more.",
			display.Size(size), display.Size(memoryFactor*size), 2*size>>20)}, r.report.Notes...), " "))
	}
	return messages, nil
}

// locate turns the number of a message in all the input into a place in one file.
func locate(summary input.Summary, number int) string {
	for _, f := range summary.Files {
		if number <= f.Messages {
			return fmt.Sprintf("%s: message %d", display.Printable(f.Name), number)
		}
		number -= f.Messages
	}
	return "a message"
}
