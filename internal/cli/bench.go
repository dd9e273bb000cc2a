package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/bench"
	"github.com/marshalyard/yard/internal/docbench"
	"github.com/marshalyard/yard/internal/input"
)

func benchCommand() *cobra.Command {
	var (
		options = bench.Options{Input: input.Options{Split: input.SplitAuto, MaxSize: bench.DefaultMaxSize}, SampleSize: bench.DefaultSampleSize}
		mode    = bench.DocumentMode
		asJSON  bool
	)
	c := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Race JSON libraries on your messages",
		Long: `Race JSON libraries on your messages, at four tasks: validate, read every value, read a few
paths, and edit. Every answer is checked before it is timed.

` + inputHelp + `
A top-level array of objects or arrays counts as many messages.

Codecs: ` + strings.Join(docbench.Names(), ", "),
		Example: `  yard bench events.ndjson
  yard bench --at data.items --codecs yard,fastjson response.json
  yard bench --json --time 30s samples/ > report.json`,
		RunE: func(c *cobra.Command, args []string) error {
			if options.Time <= 0 {
				return errors.New("--time must be above zero, such as 30s")
			}
			names, err := inputNames(c, args, &options.Input)
			if err != nil {
				return err
			}
			line := newProgress(c.ErrOrStderr())
			options.Progress = line.show
			options.Warn = func(warning string) {
				line.clear()
				c.PrintErrln("yard: warning:", warning)
			}
			result, err := bench.Run(c.Context(), names, options)
			line.clear()
			switch {
			case err != nil:
				return err
			case asJSON:
				return result.WriteJSON(c.OutOrStdout())
			}
			return result.WriteText(c.OutOrStdout())
		},
	}
	addInputFlags(c, &options.Input)
	c.Flags().Var(choice(&mode, bench.DocumentMode), "mode", "what to measure")
	c.Flags().StringSliceVar(&options.Codecs, "codecs", nil, "race only these `names`, or parts of names, against encoding/json")
	c.Flags().DurationVar(&options.Time, "time", 8*time.Second, "how long to measure in all")
	c.Flags().Var((*size)(&options.SampleSize), "sample-size", "measure an even sample of this size from a larger input")
	c.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return c
}
