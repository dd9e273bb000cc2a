package cli

import (
	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/convert"
	"github.com/marshalyard/yard/internal/input"
)

func convertCommand() *cobra.Command {
	var (
		options  = convert.Options{Input: input.Options{Split: input.SplitAuto, MaxSize: input.DefaultMaxSize}}
		from, to = "json", "json"
	)
	c := &cobra.Command{
		Use:   "convert [FILE...]",
		Short: "Check, compact, indent or pick from JSON",
		Long: `Write each input value on a line of its own, or indented. Numbers, escapes and the order of keys
stay exactly as they are.

` + inputHelp + `
A top-level array stays one value.`,
		Example: `  yard convert --pretty response.json
  yard convert --get items.0.price orders.ndjson.gz
  yard convert --at data.items response.json > items.ndjson`,
		RunE: func(c *cobra.Command, args []string) error {
			names, err := inputNames(c, args, &options.Input)
			if err != nil {
				return err
			}
			return convert.Run(c.OutOrStdout(), names, options)
		},
	}
	addInputFlags(c, &options.Input)
	c.Flags().Var(choice(&from, "json"), "from", "the input's format")
	c.Flags().Var(choice(&to, "json"), "to", "the output's format")
	c.Flags().StringVar(&options.Get, "get", "", "write only the value at this `path`, dotted or a JSON Pointer")
	c.Flags().BoolVar(&options.Pretty, "pretty", false, "indent the output")
	return c
}
