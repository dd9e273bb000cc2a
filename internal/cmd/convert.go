package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/convert"
	"github.com/marshalyard/yard/internal/input"
)

func convertCommand() *cobra.Command {
	options := convert.Options{
		Input: input.Options{Split: input.SplitAuto, MaxSize: input.DefaultMaxSize}, To: convert.JSON, Framing: convert.Delimited,
	}
	c := &cobra.Command{
		Use:   "convert [FILE...]",
		Short: "Filter, edit and convert JSON, CBOR, MessagePack and Protobuf",
		Long: `Write one output value for each input value, as a stream. From JSON to JSON, numbers, escapes and
the order of keys stay exactly as they are. A value that the output cannot hold is an error.

JSON ` + strings.ToLower(inputHelp[:1]) + inputHelp[1:] + `
A top-level array stays one value. The binary formats are read as sequences of values.

Each message goes through these flags in this order, wherever they stand on the command line:
--where, --redact, --patch, --merge, --get, --query, --pick. All but --get may be repeated.`,
		Example: `  yard convert --pretty response.json
  yard convert --get items.0.price orders.ndjson.gz
  yard convert --where '@.total_price > 1000' --pick id,address.city orders.ndjson
  yard convert --redact '$..password' --merge labels.json --keep-going events.ndjson
  yard convert --to cbor orders.ndjson > orders.cbor
  yard convert --from protobuf --proto shop.proto --message Order orders.bin
  yard convert --protojson -I api -I third_party --proto shop/v1/order.proto --message Order orders.pb`,
		RunE: func(c *cobra.Command, args []string) error {
			names, err := inputNames(c, args, &options.Input)
			if err != nil {
				return err
			}
			if _, ok := terminal(c.OutOrStdout()); ok && options.To != convert.JSON {
				return errors.New("binary output would garble the terminal: redirect it to a file or a pipe")
			}
			options.Reports = c.ErrOrStderr()
			err = convert.Run(c.OutOrStdout(), names, options)
			if errors.Is(err, convert.ErrSkipped) {
				return errFound
			}
			return err
		},
	}
	addInputFlags(c, &options.Input)
	c.Flags().Var(choice(&options.From, convert.Formats...), "from", "the input's format (default: by the file's name, or json)")
	c.Flags().Var(choice(&options.To, convert.Formats...), "to", "the output's format")
	c.Flags().Var((*protoFiles)(&options.Protos), "proto",
		"the .proto `file` that describes Protobuf input or output; repeat it to add extensions and the types in an Any")
	c.Flags().StringVar(&options.Message, "message", "", "the `name` of the message in the file of --proto")
	addImportPathFlag(c, &options.ImportPath)
	c.Flags().Var(choice(&options.Framing, convert.Delimited, convert.Bare), "framing",
		"whether each Protobuf message follows its length, or a file is one bare message")
	c.Flags().BoolVar(&options.ProtoJSON, "protojson", false, "follow Protobuf's own JSON mapping, as protojson does")
	c.Flags().StringVar(&options.Get, "get", "", "write only the value at this `path`, dotted or a JSON Pointer")
	c.Flags().BoolVar(&options.Pretty, "pretty", false, "indent the output")
	addEditFlags(c, &options)
	return c
}

// addEditFlags adds the flags that filter and change messages.
func addEditFlags(c *cobra.Command, options *convert.Options) {
	flags := c.Flags()
	flags.StringArrayVar(&options.Where, "where", nil,
		"keep a message only if this `JSONPath` selects something, or if a test such as '@.status >= 500' holds")
	flags.StringArrayVar(&options.Redact, "redact", nil, "replace every value that this `JSONPath` selects")
	flags.StringArrayVar(&options.RedactWith, "redact-with", nil, "the `JSON` that --redact puts in (default "+convert.DefaultRedaction+")")
	flags.StringArrayVar(&options.Patch, "patch", nil, "apply the JSON Patch (RFC 6902) in this `file`")
	flags.StringArrayVar(&options.Merge, "merge", nil, "apply the merge patch (RFC 7396) in this `file`")
	flags.StringArrayVar(&options.Query, "query", nil, "write an array of what this `JSONPath` selects")
	flags.StringArrayVar(&options.Pick, "pick", nil, "write an object with only these `paths`, such as id,user.name")
	flags.BoolVar(&options.KeepGoing, "keep-going", false, "report each bad message, go on without it, and exit with 1")
	flags.BoolVar(&options.ReplaceInvalidUTF8, "replace-invalid-utf8", false, "put U+FFFD for each byte of a JSON string that is not UTF-8")
}

// protoFiles gathers the values of --proto.
type protoFiles []string

func (f *protoFiles) Set(name string) error {
	if name != "" {
		*f = append(*f, name)
	}
	return nil
}

func (f *protoFiles) String() string { return strings.Join(*f, " ") }

func (f *protoFiles) Type() string { return "string" }
