// Package convert is the work behind `yard convert`.
package convert

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/input"
)

// Options say what to write.
type Options struct {
	Input  input.Options
	Get    string // a path in each message; "" is all of it
	Pretty bool
}

// Run writes one value and a newline for each message in the named inputs. What
// came before an error is written too.
func Run(to io.Writer, names []string, options Options) error {
	if _, err := dom.Steps(options.Get); err != nil {
		return fmt.Errorf("--get: %w", err)
	}
	// Unasked, only --at splits an array.
	if options.Input.Split == input.SplitAuto && options.Input.At == "" {
		options.Input.Split = input.SplitNever
	}
	c := converter{Options: options, out: bufio.NewWriterSize(to, 64<<10), arena: arena.New()}
	// Whoever reads the other end of a pipe gets each value without waiting for the next.
	options.Input.BeforeRead = c.out.Flush
	_, err := input.Read(names, options.Input, c.write)
	if failure := c.out.Flush(); failure != nil {
		return fmt.Errorf("cannot write the output: %w", failure)
	}
	return err
}

type converter struct {
	Options
	out   *bufio.Writer
	arena *arena.Arena
	text  []byte
}

func (c *converter) write(m input.Message) error {
	c.arena.Reset()
	root, err := dom.ParseJSON(c.arena, m.Data)
	if err != nil {
		return err
	}
	v := root.Get(c.Get)
	if missing, ok := errors.AsType[*dom.Error](v.Err()); ok {
		return m.Locate(missing)
	}
	if c.Pretty {
		err = v.WriteIndentedJSON(c.out, "  ")
	} else if c.text, err = v.AppendJSON(c.text[:0]); err == nil {
		_, err = c.out.Write(c.text)
	}
	if err != nil {
		return err
	}
	return c.out.WriteByte('\n')
}
