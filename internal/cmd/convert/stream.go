package convert

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A converter passes each value through a document.
type converter struct {
	Options
	recipe
	schema  *schema
	out     *bufio.Writer
	arena   *arena.Arena
	buffer  []byte
	matches []dom.Value

	// These count the messages that were parsed, that passed --where, and that were written.
	read, kept, written     int
	sawArray, warnedOfMerge bool
	skipped                 bool
}

func (c *converter) readJSON(names []string) error {
	var root dom.Value
	parser := dom.ParseOptions{ReplaceInvalidUTF8: c.ReplaceInvalidUTF8}
	options := c.Input
	options.AllowInvalidUTF8 = c.ReplaceInvalidUTF8
	options.InvalidUTF8Hint = invalidUTF8Hint
	if len(c.Redact) > 0 {
		options.Censor = withholdText
	}
	options.Accept = func(data []byte) bool {
		c.arena.Reset()
		var err error
		root, err = parser.ParseJSON(c.arena, data)
		return err == nil // The reader finds the error again, and words it for a file.
	}
	if c.KeepGoing {
		options.Skip = c.skip
	}
	_, err := input.Read(names, options, func(m input.Message) error {
		err := c.checkAfterCut(m)
		if err == nil {
			err = c.process(root)
		}
		failure, isAboutMessage := errors.AsType[*fault.Error](err)
		switch {
		case !isAboutMessage:
			return err
		case !c.KeepGoing:
			return m.Locate(failure)
		}
		c.skip(m.Locate(failure))
		return nil
	})
	return err
}

// skip reports a message that --keep-going leaves out.
func (c *converter) skip(err error) {
	c.skipped = true
	_, _ = fmt.Fprintln(c.Reports, "yard:", err)
}

func (c *converter) fromBinary(name string, r io.Reader) error {
	var (
		framing stream.Framing = stream.Delimited{}
		parse                  = c.parseProtobuf
	)
	switch {
	case c.From == CBOR:
		framing, parse = stream.NewItems(binwire.CBOR), dom.ParseCBOR
	case c.From == MsgPack:
		framing, parse = stream.NewItems(binwire.MsgPack), dom.ParseMsgPack
	case c.Framing == Bare:
		framing = new(singleRecord)
	}
	var isParsed bool // The errors of a parsed message are those of process, which withholds what it must.
	convert := func(data []byte, _ any) error {
		c.arena.Reset()
		root, err := parse(c.arena, data)
		if err != nil {
			return err
		}
		isParsed = true
		return c.process(root)
	}
	records := stream.NewDecoder(r, framing, stream.UnmarshalFunc(convert), codec.Limits{MaxSize: c.Input.MaxSize})

	for n := 0; ; n++ {
		isParsed = false
		err := records.Decode(nil)
		switch {
		case err == nil:
			continue
		case errors.Is(err, io.EOF) && n == 0 && c.From != Protobuf:
			err = fault.New(string(c.From), fault.ErrSyntax, "empty input", "expected a value")
		case errors.Is(err, io.EOF):
			return nil
		}
		if failure, ok := errors.AsType[*fault.Error](err); ok {
			failure.File = name
			if !isParsed && len(c.Redact) > 0 {
				withholdText(failure)
			}
			expectsLength := c.From == Protobuf && c.Framing == Delimited
			if expectsLength && n == 0 && errors.Is(err, fault.ErrSyntax) {
				failure.Hint += "; for one message with no length before it, add --framing none"
			}
			if c.KeepGoing && records.Err() != nil {
				c.skip(fmt.Errorf("%w (the next record cannot be found, so the rest of the file is left out)", failure))
				return nil
			}
			if c.KeepGoing {
				c.skip(failure)
				continue
			}
		}
		return err
	}
}

// A singleRecord frames all of a stream as one record.
type singleRecord struct{ done bool }

func (w *singleRecord) Next(b *stream.Buffer, limit int) (n int, lost bool, err error) {
	for !w.done && len(b.Unread()) <= limit && b.More() {
	}
	switch {
	case len(b.Unread()) > limit:
		return 0, true, fault.TooLarge(string(Protobuf), limit)
	case w.done || !b.Ended():
		return 0, true, b.Err
	}
	w.done = true
	return len(b.Unread()), false, nil
}

func (c *converter) write(v dom.Value) (err error) {
	c.buffer = c.buffer[:0]
	switch {
	case c.Pretty:
		err = v.WriteIndentedJSON(c.out, "  ")
		c.buffer = append(c.buffer, '\n')
	case c.To == JSON:
		c.buffer, err = v.AppendJSON(c.buffer)
		c.buffer = append(c.buffer, '\n')
	case c.To == CBOR:
		c.buffer, err = v.AppendCBOR(c.buffer)
	case c.To == MsgPack:
		c.buffer, err = v.AppendMsgPack(c.buffer)
	case c.Framing == Bare && c.written > 0:
		return errors.New("--framing none holds one message, and the input has more")
	default:
		c.buffer, err = c.encodeProtobuf(v)
		if c.Framing == Delimited {
			c.buffer = protowire.AppendBytes(nil, c.buffer)
		}
	}
	if err != nil {
		return err
	}
	return c.writeBuffer()
}

// writeBuffer ends the output of one message.
func (c *converter) writeBuffer() error {
	c.written++
	_, err := c.out.Write(c.buffer)
	return err
}
