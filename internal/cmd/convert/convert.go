// Package convert is the work behind `yard convert`: it parses each message into a dom document,
// filters and edits that as the flags ask, and writes it in another format.
// Protobuf goes through the messages of a .proto file.
package convert

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/schema/protofile"
)

// A Format is the value of --from or --to.
type Format string

// The formats.
const (
	JSON     Format = "json"
	CBOR     Format = "cbor"
	MsgPack  Format = "msgpack"
	Protobuf Format = "protobuf"
)

// Formats lists them.
var Formats = []Format{JSON, CBOR, MsgPack, Protobuf}

// A Framing says where a Protobuf message ends.
type Framing string

// The framings.
const (
	Delimited Framing = "delimited"
	Bare      Framing = "none"
)

// Options say what to read and write.
type Options struct {
	Input    input.Options
	From, To Format // An empty From is taken from the first file's name.
	Get      string // Get is a path in each message; "" selects all of it.
	Pretty   bool

	// These hold the arguments of the flags with the same names, in the order in which they apply.
	// Get comes between Merge and Query.
	Where, Redact, RedactWith, Patch, Merge, Query, Pick []string

	ReplaceInvalidUTF8 bool
	// KeepGoing is whether to report a bad message and go on. Run then returns ErrSkipped at the end.
	KeepGoing bool
	// Reports takes the warnings, and the errors of KeepGoing.
	Reports io.Writer

	// Protos are the .proto files. One declares Message, and the others may add extensions and the types that an Any holds.
	Protos     []string
	ImportPath protofile.ImportPath
	Message    string
	Framing    Framing
	// ProtoJSON is whether the JSON follows Protobuf's mapping where yard's own differs.
	ProtoJSON bool
}

// ErrSkipped says that KeepGoing has reported at least one message, and left it out.
var ErrSkipped = errors.New("some messages were left out")

func (o Options) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(o.Reports, "yard: warning: "+format+"\n", args...)
}

func formatOf(name string) Format {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	byEnding := map[string]Format{".cbor": CBOR, ".msgpack": MsgPack, ".mpk": MsgPack, ".pb": Protobuf, ".binpb": Protobuf}
	return cmp.Or(byEnding[filepath.Ext(name)], JSON)
}

func (o *Options) check() error {
	usesProtobuf := o.From == Protobuf || o.To == Protobuf
	if _, err := dom.Steps(o.Get); err != nil {
		return fmt.Errorf("--get: %w", err)
	}
	switch {
	case o.Pretty && o.To != JSON:
		return errors.New("--pretty is for JSON output")
	case len(o.RedactWith) > 0 && len(o.Redact) == 0:
		return errors.New("--redact-with needs --redact")
	case len(o.RedactWith) > 1:
		return errors.New("--redact-with is given twice: it applies to every --redact")
	case o.ReplaceInvalidUTF8 && o.From != JSON:
		return errors.New("--replace-invalid-utf8 is for JSON input")
	case o.From != JSON && (o.Input.At != "" || o.Input.Split == input.SplitAlways):
		return errors.New("--at and --split are for JSON input: use --get, or convert to JSON first")
	case o.ProtoJSON && (!usesProtobuf || o.From != JSON && o.To != JSON):
		return errors.New("--protojson converts between Protobuf and JSON: one of --from and --to must be protobuf, and the other json")
	case usesProtobuf && len(o.Protos) == 0:
		return errors.New("a Protobuf message does not describe itself: add --proto FILE --message NAME")
	case !usesProtobuf && (len(o.Protos) > 0 || o.Message != ""):
		return errors.New("--proto and --message need --from protobuf or --to protobuf")
	case !usesProtobuf && len(o.ImportPath) > 0:
		return errors.New("-I finds the imports of --proto, which needs --from protobuf or --to protobuf")
	}
	return nil
}

// Run writes one value for each message in the named inputs. What came before an error is written too.
func Run(to io.Writer, names []string, options Options) (err error) {
	options.From = cmp.Or(options.From, formatOf(names[0]))
	if err := options.check(); err != nil {
		return err
	}
	// Without --split, an array is split only if --at points to it.
	if options.Input.Split == input.SplitAuto && options.Input.At == "" {
		options.Input.Split = input.SplitNever
	}
	c := converter{Options: options, out: bufio.NewWriterSize(to, 64<<10), arena: arena.New()}
	c.recipe, err = newRecipe(options)
	if err != nil {
		return err
	}
	if len(options.Protos) > 0 {
		if c.schema, err = loadSchema(options); err != nil {
			return err
		}
	}
	// Whoever reads the other end of a pipe gets each value without waiting for the next.
	c.Input.BeforeRead = c.out.Flush
	if options.From == JSON {
		err = c.readJSON(names)
	} else {
		err = input.ReadBinary(names, c.Input, c.fromBinary)
	}
	if failure := c.out.Flush(); failure != nil {
		return fmt.Errorf("cannot write the output: %w", failure)
	}
	if err != nil {
		return err
	}
	c.warnOfIdleFlags()
	if c.skipped {
		return ErrSkipped
	}
	return nil
}
