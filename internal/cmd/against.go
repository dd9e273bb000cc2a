package cmd

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/bench"
	"github.com/marshalyard/yard/internal/cmd/gate"
	"github.com/marshalyard/yard/internal/cmd/report"
)

// gateFlags are --against and --threshold.
type gateFlags struct {
	file      string
	threshold float64
	gate      *gate.Gate // gate is nil without --against.
}

func (f *gateFlags) add(c *cobra.Command) {
	c.Flags().StringVar(&f.file, "against", "", "exit with 1 if anything is worse than in this earlier `report.json`")
	c.Flags().Float64Var(&f.threshold, "threshold", gate.DefaultThreshold, "with --against, the `percentage` by which a time must surely rise to count")
}

// open reads the earlier report before the run, which may overwrite it, and sets the mode that the comparison needs.
func (f *gateFlags) open(c *cobra.Command, options *bench.Options) (err error) {
	switch {
	case !(f.threshold > 0) || math.IsInf(f.threshold, 0):
		return errors.New("--threshold is a percentage above zero, such as 10")
	case c.Flags().Changed("threshold") && !c.Flags().Changed("against"):
		return errors.New("--threshold is for comparing with an earlier report: add --against FILE")
	case !c.Flags().Changed("against"):
		return nil
	}
	if f.gate, err = gate.Open(f.file); err != nil {
		return err
	}
	switch needed := f.gate.Mode(); options.Mode {
	case "":
		options.Mode = needed
	case needed, report.BothModes:
	default:
		return fmt.Errorf("--against: %s is compared in the %s mode, which --mode leaves out", f.file, needed)
	}
	return nil
}

// judge adds the gate's verdict to a report, and returns whether it passed.
func (f *gateFlags) judge(result *report.Report) (passed bool, err error) {
	if f.gate == nil {
		return true, nil
	}
	if result.Gate, err = f.gate.Judge(result, f.threshold); err != nil {
		return false, err
	}
	return result.Gate.Passed(), nil
}
