package cmd

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/schema"
)

func schemaCommand(sources fs.FS) *cobra.Command {
	var (
		options          schema.Options
		language         = schema.Go
		against, message string
		writeTags        bool
	)
	c := &cobra.Command{
		Use:   "schema [FILE...]",
		Short: "Print Go types, a .proto or a JSON Schema, number fields, or find breaking changes",
		Long: `Print the shape of your samples or Go type. --write-tags instead adds Protobuf numbers to the type's
source, and changes nothing else there. --against instead compares it, or a newer .proto file or folder,
with an older one: the exit status is 1 for a change to a field, enum, oneof, default, extension or
service that breaks old data or old clients. It also says what it did not compare.

` + messagesHelp + workloadsHelp(),
		Example: `  yard schema orders.ndjson > order.go
  yard schema --as jsonschema orders.ndjson
  yard schema --type ./internal/order.Order --write-tags
  yard schema --type ./internal/order.Order --as proto --package shop.v1 > order.proto
  yard schema --type ./internal/order.Order --against order.proto
  yard schema proto --against released/proto`,
		RunE: func(c *cobra.Command, args []string) error {
			flags := c.Flags()
			prints := flags.Changed("as") || flags.Changed("package")
			compares := flags.Changed("against")
			switch {
			case writeTags && (prints || compares || flags.Changed("name")):
				return errors.New("--write-tags only edits the source: print or compare in a second run")
			case compares && (prints || against == ""):
				return errors.New("--against takes a .proto file or a folder, and prints no schema: leave out --as and --package")
			case message != "" && against == "":
				return errors.New("--message names a message in the file of --against; for an inferred type's name, use --name")
			case len(options.ImportPath) > 0 && against == "":
				return errors.New("-I finds the imports of the files that --against compares: add --against, or leave out -I")
			case writeTags && options.Type == "":
				args = []string{"-"} // This makes the complaint be about --type, and not about input.
			}
			ctx, done, err := prepare(c, args, &options.Source, &options.Host, sources)
			if err != nil {
				return err
			}
			var (
				out    bytes.Buffer // The output is buffered so that it does not mix with the progress line.
				notes  []string
				passed = true
			)
			options.Note = func(note string) { notes = append(notes, note) }
			switch {
			case writeTags:
				passed, err = schema.WriteTags(ctx, &out, options)
			case against != "":
				passed, err = schema.Against(ctx, &out, against, message, options)
			default:
				err = schema.Print(ctx, &out, language, options)
			}
			if err != nil {
				err = cmp.Or(ctx.Err(), err)
			}
			done()
			if err != nil {
				return err
			}
			_, err = out.WriteTo(c.OutOrStdout())
			for _, note := range notes {
				c.PrintErrln("yard: note:", note)
			}
			return verdict(passed, err)
		},
	}
	addSourceFlags(c, &options.Source, &options.Host)
	flags := c.Flags()
	flags.Var(choice(&language, schema.Go, schema.Proto, schema.JSONSchema), "as", "the language to print in")
	flags.StringVar(&options.Name, "name", "", "the `name` of the inferred type (default: after the file)")
	flags.StringVar(&options.Package, "package", "", "the `name` of the package, in Go or in the .proto (default messages)")
	flags.BoolVar(&writeTags, "write-tags", false, `add yard:"N" to the fields of --type that have no number`)
	flags.StringVar(&against, "against", "", "list what breaks this .proto `file`, or those in this folder")
	flags.StringVar(&message, "message", "", "the `name` of the message in the file of --against (default: the type's, or else the first)")
	addImportPathFlag(c, &options.ImportPath)
	return c
}
