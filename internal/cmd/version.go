package cmd

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/report"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print yard's version, its Go, and the instructions that its engines use here",
		Example:           "  yard version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(c.OutOrStdout(), versionLine())
			return err
		},
	}
}

// versionLine has what the go command recorded: the module's version, or one made from the clone's commit.
func versionLine() string {
	var version string
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	machine := report.ThisMachine()
	return fmt.Sprintf("yard %s, %s %s, %s kernels\n", cmp.Or(version, "(devel)"), machine.Go, machine.Platform, machine.Kernel)
}
