package cmd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/marshalyard/yard/internal/cmd/bench"
	"github.com/marshalyard/yard/internal/cmd/cpuprofile"
	"github.com/marshalyard/yard/internal/cmd/report"
)

const cpuProfileFlag = "cpu-profile"

// readCPUProfile reads the file of --cpu-profile. It returns nil if the flag was not given.
func readCPUProfile(c *cobra.Command) (*bench.CPUProfile, error) {
	flags := c.Flags()
	if !flags.Changed(cpuProfileFlag) {
		return nil, nil
	}
	summary, err := cpuprofile.Read(flags.Lookup(cpuProfileFlag).Value.String())
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", cpuProfileFlag, err)
	}
	return &bench.CPUProfile{Summary: summary, KeepShare: flags.Changed("cpu-share"), KeepMix: flags.Changed("mix")}, nil
}

// namesMessages reports whether the command was told what to measure. Beside a profile, standard input is read only if it is named.
func namesMessages(c *cobra.Command, args []string) bool {
	return len(args) > 0 || slices.ContainsFunc([]string{"type", "capture", "workload"}, c.Flags().Changed)
}

// printCPUProfile prints a profile that came with no messages.
func printCPUProfile(c *cobra.Command, summary *cpuprofile.Summary, asJSON bool) error {
	var unused string
	c.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != cpuProfileFlag && f.Name != "json" {
			unused = cmp.Or(unused, f.Name)
		}
	})
	if unused != "" {
		return fmt.Errorf("--%s is for measuring, and a profile has no messages: add --capture DIR, --type, files, or - for standard input", unused)
	}
	result := report.NewProfileReport(summary)
	if asJSON {
		return result.WriteJSON(c.OutOrStdout())
	}
	return result.WriteText(c.OutOrStdout())
}
