package cmd

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/bench"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/input"
)

func checkCommand(sources fs.FS) *cobra.Command {
	var (
		options bench.Options
		output  output
	)
	c := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Find out what each codec does to your data",
		Long: `Send every message through every codec, and compare what comes back. Then probe the type with
values that the messages may lack. The exit status is 1 if a codec in --codecs is lossy or fails,
if it has the format of --baseline and either cannot read the other's bytes, or if its output
breaks --schema; without --codecs, if any codec's output breaks --schema.

With --capture, or --type more than once, every type is checked. A codec in --codecs must then
keep the data of each, and a type that cannot be checked counts against it.

` + modesHelp(),
		Example: `  yard check events.ndjson
  yard check --schema event.schema.json events.ndjson
  yard check --type ./internal/order.Order --codecs yard/msgpack --allow offsets orders.ndjson
  yard check --type ./internal/order.Order --baseline fxamacker/cbor --codecs yard/compat-cbor
  yard check --capture captured --codecs yard/json
  yard check --matrix --codecs yard,sonic`,
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("schema") && options.Schema == "" {
				return errors.New("--schema is empty: name a JSON Schema file")
			}
			return output.run(c, args, &options.Options, sources, func(ctx context.Context) (*report.Report, bool, error) { return bench.Check(ctx, options) })
		},
	}
	addCodecFlags(c, &options.Options, &output)
	addServiceFlags(c, &options.Source)
	addModeFlag(c, &options, report.TypedMode)
	addBaselineFlag(c, &options)
	c.Flags().StringVar(&options.Schema, "schema", "", "validate each JSON codec's output against the JSON Schema in this `file`")
	addMatrix(c, &options, &output, sources)
	explainMisplacedFiles(c)
	return c
}

func addModeFlag(c *cobra.Command, options *bench.Options, usual report.Mode) {
	c.Flags().Var(choice(&options.Mode, report.TypedMode, report.DocumentMode, report.BothModes), "mode",
		"which contenders to run (default "+string(usual)+", or those of --codecs)")
}

func addBaselineFlag(c *cobra.Command, options *bench.Options) {
	c.Flags().Var((*baseline)(&options.Baseline), "baseline",
		"compare with the `codec` that you run today; a library's name means its defaults, and NAME+tuned the options of yard's adapter")
}

// addCodecFlags adds the flags of every command that runs codecs.
func addCodecFlags(c *cobra.Command, options *staging.Options, output *output) {
	addSourceFlags(c, &options.Source, &options.Host)
	c.Flags().Var(choice(&options.From, staging.JSON, staging.Protobuf), "from",
		"the format of a generated message's samples (default: by the first file's name, or json)")
	c.Flags().Var(choice(&options.Framing, input.Delimited, input.Bare), "framing",
		"whether each binary sample follows its length, or a file is one bare message (default: whichever fits)")
	options.SampleSize = staging.DefaultSampleSize
	c.Flags().Uint64Var(&options.Seed, "seed", 1, "the `number` from which to make values that are not read")
	c.Flags().Var((*size)(&options.SampleSize), "sample-size", "cut a larger input to an even sample; typed codecs get a quarter of this, but are checked on all")
	c.Flags().StringSliceVar(&options.Codecs, "codecs", nil, "run only these `names`, or parts of names, beside the baseline")
	c.Flags().Var((*allowance)(&options.AllowOffsets), "allow", "do not count a lost time offset as a loss")
	c.Flags().BoolVar(&output.asJSON, "json", false, "print the report as JSON")
}
