package cli

import (
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/bench"
	"github.com/marshalyard/yard/internal/report"
)

func checkCommand(sources fs.FS) *cobra.Command {
	var (
		options bench.Options
		asJSON  bool
	)
	c := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Find out what each codec does to your data",
		Long: `Send every message through every codec, and compare what comes back. Then probe the type with
values that the messages may lack. The exit status is 1 if a codec in --codecs is lossy or fails.

` + sourceHelp(),
		Example: `  yard check events.ndjson
  yard check --type ./internal/order.Order --codecs yard/msgpack --allow offsets orders.ndjson`,
		RunE: func(c *cobra.Command, args []string) error {
			ctx, done, err := prepare(c, args, &options.Source, &options.Host, sources)
			if err != nil {
				return err
			}
			result, passed, err := bench.Check(ctx, options)
			if done(); err == nil {
				err = show(c, result, asJSON)
			}
			if err == nil && !passed {
				return errFound
			}
			return err
		},
	}
	addCheckFlags(c, &options, &asJSON)
	return c
}

// addCheckFlags adds the flags that bench and check share.
func addCheckFlags(c *cobra.Command, options *bench.Options, asJSON *bool) {
	addSourceFlags(c, &options.Source, &options.Host)
	c.Flags().Var(choice(&options.Mode, report.TypedMode, report.DocumentMode, report.BothModes), "mode", "which contenders to run")
	c.Flags().StringSliceVar(&options.Codecs, "codecs", nil, "run only these `names`, or parts of names, beside the baseline")
	c.Flags().Var((*allowance)(&options.AllowOffsets), "allow", "do not count a lost time offset as a loss")
	c.Flags().BoolVar(asJSON, "json", false, "print the report as JSON")
}
