// Package cli holds the command's flags, exit codes and progress display.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitOK    = 0
	exitUsage = 2 // bad usage or input
)

// Run runs the command with the given arguments and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "yard",
		Short:         "Measure JSON libraries on your own data, and convert it to and from binary formats",
		Example:       "  yard bench events.ndjson\n  yard convert --pretty response.json",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(benchCommand(), convertCommand())
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, c.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args if these are nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, "yard:", err)
		return exitUsage
	}
	return exitOK
}
