package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab/workload"
)

var completionExamples = map[string]string{
	"bash":       "  source <(yard completion bash)",
	"zsh":        "  source <(yard completion zsh)",
	"fish":       "  yard completion fish | source",
	"powershell": "  yard completion powershell | Out-String | Invoke-Expression",
}

// addCompletion adds the commands that cobra makes, with examples, and teaches them the flags' values.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, c := range root.Commands() {
		switch c.Name() {
		case "help":
			c.Example, c.Args = "  yard help bench", namesACommand
		case "completion":
			c.Example = completionExamples["bash"]
			// Without these, cobra answers an unknown shell with help and a status of 0.
			c.Args, c.RunE = cobra.NoArgs, func(c *cobra.Command, _ []string) error { return c.Help() }
			for _, shell := range c.Commands() {
				shell.Example = completionExamples[shell.Name()]
			}
		}
		c.Flags().VisitAll(func(f *pflag.Flag) {
			_ = c.RegisterFlagCompletionFunc(f.Name, completer(c, f)) // It fails only for a flag that is absent or has one.
		})
	}
}

// A choosy flag has a few allowed values.
type choosy interface{ choices() []string }

func completer(c *cobra.Command, f *pflag.Flag) cobra.CompletionFunc {
	if flag, ok := f.Value.(choosy); ok {
		return cobra.FixedCompletions(flag.choices(), cobra.ShellCompDirectiveNoFileComp)
	}
	switch argument, _ := pflag.UnquoteUsage(f); {
	case f.Name == "workload":
		var names []string
		for _, w := range workload.All() {
			names = append(names, cobra.CompletionWithDesc(w.Name, w.About))
		}
		return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
	case f.Name == "codecs" && c.Flags().Lookup("mode") == nil:
		return listOf(staging.RoundTripNames())
	case f.Name == "codecs":
		return listOf(slices.Concat(harness.AllNames(), staging.Names(report.DocumentMode)))
	case argument == "file":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case argument == "folder" || f.Name == "type":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return cobra.NoFileCompletions
}

// listOf completes the last of some names with commas between them.
func listOf(names []string) cobra.CompletionFunc {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return func(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		head := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, name := range names {
			if strings.HasPrefix(head+name, typed) && !strings.Contains(","+head, ","+name+",") {
				lists = append(lists, head+name)
			}
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	}
}

// namesACommand refuses an unknown topic, for which cobra would give a status of 0.
func namesACommand(help *cobra.Command, args []string) error {
	c, rest, err := help.Root().Find(args)
	if err != nil {
		return err
	}
	return cobra.NoArgs(c, rest)
}
