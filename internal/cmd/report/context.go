package report

import (
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// context says what was measured, and on what.
func (r *Report) context() []string {
	lines := r.Input.describe()
	switch in, t := r.Input, r.Typed; {
	case r.Service != nil:
		lines = r.serviceContext()
	case in.Workload != "":
		lines = append(lines, fmt.Sprintf("The workload %s has %s, %s as JSON.", in.Workload, counted(in.Messages, "message"), display.Size(in.Bytes)))
	case in.Seeded:
		lines = append(lines, fmt.Sprintf("With no samples, %s of %s were filled from the seed %d. Real ones may rank the codecs "+
			"differently: name a file of them, or - for standard input.", counted(in.Messages, "value"), display.Printable(t.Type), r.Options.Seed))
	case t != nil && t.Inferred:
		lines = append(lines, fmt.Sprintf("The type %s was inferred from all the messages.", t.Type))
	case t != nil:
		lines = append(lines, fmt.Sprintf("The messages were decoded into %s.", display.Printable(t.Type)))
	}
	if t := r.Typed; t != nil && t.MeasuredMessages > 0 && t.MeasuredMessages < r.Input.Messages {
		lines = append(lines, fmt.Sprintf("The typed mode checked them all, and timed an even sample of %s.", figure(float64(t.MeasuredMessages))))
	}
	lines = append(lines, r.CPUProfile.context()...)
	if r.migrates() {
		lines = append(lines, fmt.Sprintf("The baseline is %s, %s.", r.Baseline, r.Configuration.Description))
	}
	if m := r.Machine; r.Recommendation != nil {
		lines = append(lines, fmt.Sprintf("Measured on one core with %s on %s; yard's kernel is %s.", m.Go, m.Platform, m.Kernel))
	}
	if origin := r.when(); origin != "" {
		lines = append(lines, "This report was made "+origin+".")
	}
	return lines
}

// Format names the format in which the messages were read, and in which Bytes counts them.
func (in Input) Format() string {
	if in.Binary {
		return "Protobuf"
	}
	return "JSON"
}

func (in Input) describe() []string {
	const mostFiles = 5
	var lines []string
	for _, f := range in.Files[:min(len(in.Files), mostFiles)] {
		line := fmt.Sprintf("Read %s as %s: %s", display.Printable(f.Name), f.Layout, counted(f.Messages, "message"))
		if len(in.Files) == 1 {
			line += ", " + display.Size(in.Bytes)
		}
		if len(f.Encoding) > 0 {
			line += " (" + strings.Join(f.Encoding, ", ") + ")"
		}
		lines = append(lines, line+".")
	}
	if len(in.Files) > 1 {
		lines = append(lines, fmt.Sprintf("In all: %s, %s, %s.", counted(len(in.Files), "file"), counted(in.Messages, "message"), display.Size(in.Bytes)))
	}
	if len(in.Ignored) > 0 {
		lines = append(lines, fmt.Sprintf("Ignored %s not named as %s, such as %s.", counted(len(in.Ignored), "file"), in.Format(), display.Printable(in.Ignored[0])))
	}
	if in.Sampled && in.MeasuredMessages > 0 {
		lines = append(lines, fmt.Sprintf("Sampled %s (%s) evenly for the document mode; --sample-size changes that.",
			counted(in.MeasuredMessages, "message"), display.Size(int64(in.MeasuredBytes))))
	}
	return lines
}
