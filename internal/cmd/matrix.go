package cmd

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/bench"
	"github.com/marshalyard/yard/internal/cmd/matrix"
)

// addMatrix adds --matrix to the check command, whose own work it replaces.
func addMatrix(c *cobra.Command, options *bench.Options, output *output, sources fs.FS) {
	wanted := c.Flags().Bool("matrix", false, "read no input, and show how each codec treats awkward values")
	check := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if !*wanted {
			return check(c, args)
		}
		if err := matrixUsage(c, args); err != nil {
			return err
		}
		ctx, done, err := prepareHost(c, &options.Host, sources)
		if err != nil {
			return err
		}
		result, err := matrix.Run(ctx, matrix.Options{Host: options.Host, Mode: options.Mode, Codecs: options.Codecs})
		done()
		if err != nil {
			return err
		}
		if output.asJSON {
			return result.WriteJSON(c.OutOrStdout())
		}
		return result.WriteText(c.OutOrStdout())
	}
}

func matrixUsage(c *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("--matrix brings its own type and values: leave out the files, or leave out --matrix to check them")
	}
	for _, name := range []string{"type", "capture", "workload", "schema", "at", "split", "from", "framing", "max-size", "sample-size", "seed", "allow", "baseline"} {
		if c.Flags().Changed(name) {
			return fmt.Errorf("--matrix brings its own type and values: leave out --%s", name)
		}
	}
	return nil
}
