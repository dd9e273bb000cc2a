// Package cmd is the yard command: its subcommands, flags, exit codes and progress display.
//
// Each subcommand has a file here that declares its flags, and a package of the same name
// below that does its work. (The work of check is in bench and matrix.) Those that measure
// share three more packages: staging prepares the messages and the codecs, harness compiles
// and runs the measuring program, and report writes the result.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFound       = 1 // A check found a loss or a break, or convert left out a bad message.
	exitUsage       = 2 // The usage or the input was bad.
	exitInterrupted = 130
)

// errFound ends a command that has said what it found.
var errFound = errors.New("a check failed")

// verdict returns the error with which a command that checks something ends.
func verdict(passed bool, err error) error {
	if err == nil && !passed {
		return errFound
	}
	return err
}

// Run runs the command with the given arguments and returns its exit status. sources
// is yard's own module, against which measuring programs are compiled.
func Run(ctx context.Context, sources fs.FS, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := Root(sources)
	root.SetArgs(append([]string{}, args...)) // Cobra reads os.Args if these are nil.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletion(root) // This comes late because it keeps the output that is set now.
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFound):
		return exitFound
	case errors.Is(err, context.Canceled):
		_, _ = fmt.Fprintln(stderr, "yard: interrupted")
		return exitInterrupted
	default:
		_, _ = fmt.Fprintln(stderr, "yard:", err)
		return exitUsage
	}
}

// Root returns the command with its subcommands and flags.
func Root(sources fs.FS) *cobra.Command {
	root := &cobra.Command{
		Use:           "yard",
		Short:         "Find the best codec for your own data, and convert between formats",
		Example:       "  yard bench events.ndjson\n  yard check --matrix\n  yard schema --as proto events.ndjson\n  yard convert --pretty response.json",
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(benchCommand(sources), checkCommand(sources), schemaCommand(sources), convertCommand(), pipelineCommand(sources), soakCommand(sources), versionCommand())
	for _, c := range root.Commands() {
		refuseRepeats(c)
	}
	root.SetVersionTemplate("{{.Version}}")
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, c.CommandPath())
	})
	return root
}
