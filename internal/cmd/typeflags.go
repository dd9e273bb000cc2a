package cmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/staging"
)

// addServiceFlags lets a command take several types, from --type or from a capture.
func addServiceFlags(c *cobra.Command, source *staging.Source) {
	types := c.Flags().Lookup("type")
	types.Value = typeList{source}
	types.Usage += "; repeat it for several, each with its own file"
	c.Flags().Var((*capturePath)(&source.Capture), "capture", "take the types, their traffic and samples from the capture in this `folder`")
}

// A typeList is the flag --type, where it may be repeated.
type typeList struct{ source *staging.Source }

func (l typeList) String() string { return l.source.Type }
func (typeList) Type() string     { return "string" }

// Set adds a type. An empty name, as from a script's unset variable, adds none, and nor does a name that was given already.
func (l typeList) Set(text string) error {
	if text != "" && !slices.Contains(l.source.Types, text) {
		l.source.Types = append(l.source.Types, text)
		l.source.Type = l.source.Types[0]
	}
	return nil
}

// A capturePath is the flag --capture.
type capturePath string

func (p *capturePath) String() string { return string(*p) }
func (p *capturePath) Type() string   { return "string" }

func (p *capturePath) Set(text string) error {
	if text == "" {
		return errors.New("name the folder that was given to capture.New")
	}
	*p = capturePath(text)
	return nil
}
