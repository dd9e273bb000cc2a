package convert

import (
	"bufio"
	"errors"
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
	schema  *schema
	out     *bufio.Writer
	arena   *arena.Arena
	buffer  []byte
	written int
}

func (c *converter) fromJSON(m input.Message) error {
	c.arena.Reset()
	root, err := dom.ParseJSON(c.arena, m.Data)
	if err == nil {
		err = c.write(root)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return m.Locate(failure)
	}
	return err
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
	convert := func(data []byte, _ any) error {
		c.arena.Reset()
		root, err := parse(c.arena, data)
		if err != nil {
			return err
		}
		return c.write(root)
	}
	records := stream.NewDecoder(r, framing, stream.UnmarshalFunc(convert), codec.Limits{MaxSize: c.Input.MaxSize})

	for n := 0; ; n++ {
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
			expectsLength := c.From == Protobuf && c.Framing == Delimited
			if expectsLength && n == 0 && errors.Is(err, fault.ErrSyntax) {
				failure.Hint += "; for one message with no length before it, add --framing none"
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

func (c *converter) write(root dom.Value) (err error) {
	v := root.Get(c.Get)
	if !v.Exists() {
		return v.Err()
	}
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
	c.written++
	_, err = c.out.Write(c.buffer)
	return err
}
