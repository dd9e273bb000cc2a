package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A pick is one path of --pick. The path is also its key in the output.
type pick struct {
	path  string
	key   []byte // This is the path as a JSON string, with a colon.
	found bool   // It says whether any message has had a value there.
}

func parsePicks(lists []string) ([]pick, error) {
	var picks []pick
	for _, list := range lists {
		for _, path := range splitAtCommas(list) {
			if path == "" || !utf8.ValidString(path) {
				return nil, errors.New(spell("--pick", list) + " has a path that is empty or not UTF-8: write paths such as id,user.name")
			}
			if _, err := dom.Steps(path); err != nil {
				return nil, fmt.Errorf("--pick: %w", err)
			}
			if !slices.ContainsFunc(picks, func(p pick) bool { return p.path == path }) {
				picks = append(picks, pick{path: path, key: append(jsonwire.AppendQuoted(nil, []byte(path)), ':')})
			}
		}
	}
	return picks, nil
}

// splitAtCommas splits a list of paths. It turns \, into a comma, and leaves other escapes to the path.
func splitAtCommas(list string) []string {
	var (
		paths []string
		path  strings.Builder
	)
	for list != "" {
		length := 1
		switch {
		case list[0] == ',':
			paths = append(paths, path.String())
			path.Reset()
		case strings.HasPrefix(list, `\,`):
			path.WriteByte(',')
			length = 2
		case strings.HasPrefix(list, `\\`):
			path.WriteString(`\\`)
			length = 2
		default:
			path.WriteByte(list[0])
		}
		list = list[length:]
	}
	return append(paths, path.String())
}

// writeSelection writes what --query and --pick make of v.
func (c *converter) writeSelection(v dom.Value) (err error) {
	c.matches = append(c.matches[:0], v)
	if c.query != nil {
		c.matches, err = c.query.AppendValues(c.matches[:0], v)
		if err != nil {
			return blame("--query", err)
		}
	}
	if c.From != JSON || c.To != JSON || c.Pretty {
		selection, err := c.copySelection()
		if err != nil {
			return err
		}
		return c.write(selection)
	}
	// Compact JSON can be put together from the input's own text, which is far faster than a copy.
	c.buffer, err = c.appendSelection(c.buffer[:0])
	if err != nil {
		return err
	}
	c.buffer = append(c.buffer, '\n')
	return c.writeBuffer()
}

// checkSelection bounds what one message may become. Matches can lie inside each other, so a few of
// them can be many times the size of their message.
func (c *converter) checkSelection(size int) error {
	limit := max(c.Input.MaxSize, input.DefaultMaxSize)
	if size <= limit || len(c.matches) == 1 {
		return nil
	}
	return fault.New(string(c.From), fault.ErrTooLarge, "--query: the matches take more than "+display.Size(int64(limit)),
		"select fewer, or raise --max-size")
}

func (c *converter) appendSelection(dst []byte) (_ []byte, err error) {
	if c.query == nil {
		return c.appendMatch(dst, c.matches[0])
	}
	dst = append(dst, '[')
	for i, match := range c.matches {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(dst) > cap(dst)/8*7 {
			dst = slices.Grow(dst, len(dst)) // Left to append, a large array would leave four times its size as garbage.
		}
		dst, err = c.appendMatch(dst, match)
		if err == nil {
			err = c.checkSelection(len(dst))
		}
		if err != nil {
			return dst, err
		}
	}
	return append(dst, ']'), nil
}

// appendMatch appends a value, or the object that --pick makes of it.
func (c *converter) appendMatch(dst []byte, match dom.Value) (_ []byte, err error) {
	if len(c.picks) == 0 {
		return match.AppendJSON(dst)
	}
	dst = append(dst, '{')
	start := len(dst)
	for i := range c.picks {
		v := c.picks[i].from(match)
		if !v.Exists() {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst, err = v.AppendJSON(append(dst, c.picks[i].key...))
		if err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

func (p *pick) from(v dom.Value) dom.Value {
	v = v.Get(p.path)
	p.found = p.found || v.Exists()
	return v
}

// copySelection returns a new document with the value whose text appendSelection gives.
func (c *converter) copySelection() (dom.Value, error) {
	if c.query == nil {
		object := dom.NewObject(c.arena)
		return object, c.copyPicks(object, c.matches[0])
	}
	array := dom.NewArray(c.arena)
	before := c.arena.Stats().Used
	for _, match := range c.matches {
		if err := c.copyMatch(array, match); err != nil {
			return array, err
		}
		if err := c.checkSelection(c.arena.Stats().Used - before); err != nil {
			return array, err
		}
	}
	return array, nil
}

func (c *converter) copyMatch(array, match dom.Value) error {
	if len(c.picks) == 0 {
		return array.SetValue("-", match)
	}
	object, err := array.SetObject("-")
	if err != nil {
		return err
	}
	return c.copyPicks(object, match)
}

func (c *converter) copyPicks(object, match dom.Value) error {
	for i := range c.picks {
		if v := c.picks[i].from(match); v.Exists() {
			if err := object.SetField(c.picks[i].path, v); err != nil {
				return err
			}
		}
	}
	return nil
}
