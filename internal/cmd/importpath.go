package cmd

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/schema/protofile"
)

func addImportPathFlag(c *cobra.Command, path *protofile.ImportPath) {
	c.Flags().VarP((*importPathFlag)(path), "proto-path", "I", "look for imported .proto files in this `folder`, as protoc does; may be repeated")
}

// An importPathFlag gathers folders. As with protoc, one value may list several, in the way of PATH.
type importPathFlag protofile.ImportPath

func (f *importPathFlag) Set(list string) error {
	if list == "" {
		return errors.New("name a folder")
	}
	for _, folder := range filepath.SplitList(list) {
		if folder != "" {
			*f = append(*f, folder)
		}
	}
	return nil
}

func (f *importPathFlag) String() string { return strings.Join(*f, string(filepath.ListSeparator)) }

func (f *importPathFlag) Type() string { return "folder" }
