package report

import (
	"io"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// WriteBenchmarks writes each round as a line of Go's benchmark format, so that
// `benchstat -col /codec` sets the codecs side by side.
func (r *Report) WriteBenchmarks(w io.Writer) error {
	var line benchfmt.Result
	goos, goarch, _ := strings.Cut(r.Machine.Platform, "/")
	for _, setting := range [][2]string{{"goos", goos}, {"goarch", goarch}, {"pkg", "yard"}, {"cpu", r.Machine.CPU}} {
		if setting[1] != "" {
			line.Config = append(line.Config, benchfmt.Config{Key: setting[0], Value: []byte(setting[1]), File: true})
		}
	}
	out := benchfmt.NewWriter(w)
	for _, result := range r.Results {
		if result.Timing == nil {
			continue
		}
		// A slash in a name would start another key.
		line.Name = benchfmt.Name("Yard/mode=" + string(result.Mode) + "/task=" + result.Task + "/codec=" + FileName(result.Codec))
		line.Iters = r.Input.MeasuredMessages
		if result.Mode == TypedMode {
			line.Iters = r.Typed.MeasuredMessages
		} else if result.Delivery != nil {
			line.Iters = result.Sent / len(result.Rounds)
		}
		for _, ns := range result.Rounds {
			line.Values = []benchfmt.Value{
				{Value: ns, Unit: "ns/op"},
				{Value: result.MBPerSecond * result.NsPerOp / ns, Unit: "MB/s"},
				{Value: result.BytesPerOp, Unit: "B/op"},
				{Value: result.AllocsPerOp, Unit: "allocs/op"},
			}
			if result.Size != nil {
				line.Values = append(line.Values, benchfmt.Value{Value: float64(result.Wire), Unit: "wire-B/op"})
			}
			if err := out.Write(&line); err != nil {
				return err
			}
		}
	}
	return nil
}

// FileName returns a codec's name with no slash.
func FileName(codec string) string { return strings.ReplaceAll(codec, "/", "-") }
