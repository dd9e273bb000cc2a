// Command commandlist prints yard's subcommands and flags, one a line, for tools/api.
package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/marshalyard/yard/internal/cmd"
)

func main() {
	fmt.Println(strings.Join(list(cmd.Root(nil)), "\n"))
}

func list(c *cobra.Command) []string {
	path := c.CommandPath()
	lines := []string{path}
	for _, alias := range c.Aliases {
		lines = append(lines, path+" is also "+alias)
	}
	add := func(f *pflag.Flag) {
		// A line for each choice makes a new one an addition.
		for choice := range strings.SplitSeq(f.Value.Type(), "|") {
			lines = append(lines, fmt.Sprintf("%s --%s %s", path, f.Name, choice))
		}
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s --%s is also -%s", path, f.Name, f.Shorthand))
		}
	}
	c.LocalFlags().VisitAll(add)
	c.InheritedFlags().VisitAll(add)
	for _, sub := range c.Commands() {
		lines = append(lines, list(sub)...)
	}
	return lines
}
