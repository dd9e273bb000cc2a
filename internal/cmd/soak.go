package cmd

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/soak"
	"github.com/marshalyard/yard/internal/cmd/staging"
)

func soakCommand(sources fs.FS) *cobra.Command {
	var (
		options soak.Options
		output  output
	)
	c := &cobra.Command{
		Use:   "soak [FILE...]",
		Short: "Hold a steady load on codecs, and see whether memory grows",
		Long: `Encode and decode your messages at a steady rate, with every codec at once and each in its own
process. Record the heap, resident memory, goroutines and the collector's pauses. The exit status
is 1 if memory is growing, or if a codec in --codecs fails.

` + sourceHelp(),
		Example: `  yard soak --codecs yard/json,sonic events.ndjson
  yard soak --workload profile --time 48h --out soak`,
		RunE: func(c *cobra.Command, args []string) error {
			if options.Time <= 0 {
				return errors.New("--time must be above zero, such as 30m")
			}
			if err := checkRate(c, options.Rate); err != nil {
				return err
			}
			options.Save = output.save
			return output.run(c, args, &options.Options, sources, func(ctx context.Context) (*report.Report, bool, error) {
				result, err := soak.Run(ctx, options)
				if err != nil {
					return nil, false, err
				}
				if output.folder != "" {
					result.Notes = append(result.Notes, "The readings are in soak.csv, and their charts in report.html, in "+output.folder+".")
				}
				grows := slices.ContainsFunc(result.Results, func(r report.Result) bool { return r.Endurance != nil && r.Growing })
				return result, !grows && staging.Passes(result, options.Codecs, func(r report.Result) bool { return r.Error == "" }), nil
			})
		},
	}
	addCodecFlags(c, &options.Options, &output)
	c.Flags().DurationVar(&options.Time, "time", 5*time.Minute, "how long to hold the load")
	c.Flags().Float64Var(&options.Rate, "rate", 0, "the `number` of round trips a second for each codec (default 2,000, or as many as make 1MiB)")
	c.Flags().StringVar(&output.folder, "out", "yard-soak", "write soak.csv, report.html and report.json to this `folder`, also as the soak goes on")
	return c
}
