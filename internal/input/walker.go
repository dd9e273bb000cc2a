package input

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A walker goes through the top-level values of one file, and into those that wrap messages.
type walker struct {
	*reader
	at   []string
	each func(Message) error

	values, messages int
	split            bool // whether any array was split
	notLines         bool // whether a value spans lines or shares one
}

func (w *walker) layout() string {
	layout := "concatenated values"
	switch {
	case w.values == 1 && w.split && len(w.at) == 0:
		return "a top-level array"
	case w.values == 1:
		layout = "one document"
	case !w.notLines:
		layout = "JSON Lines"
	}
	switch {
	case len(w.at) > 0 && w.split:
		return "the array at " + display.Printable(w.options.At) + " in " + layout
	case len(w.at) > 0:
		return "the value at " + display.Printable(w.options.At) + " in " + layout
	case w.split:
		return "the elements of arrays in " + layout
	}
	return layout
}

func (w *walker) run() error {
	for w.nextValue() {
		first := w.unread()[0]
		if err := w.bracketedLogPrefix(); err != nil {
			return err
		}
		if err := w.descend(w.at); err != nil {
			return err
		}
		w.values++
		if err := w.afterValue(first); err != nil {
			return err
		}
	}
	if err := w.broken(); err != nil || w.values > 0 {
		return err
	}
	return w.locate(jsonwire.Empty())
}

// bracketedLogPrefix names a prefix such as "[INFO]" before it can be entered as an array.
func (w *walker) bracketedLogPrefix() error {
	if c, _ := w.peek(1); w.unread()[0] != '[' || c == '"' || c|0x20 == '{' || w.values > 0 {
		return nil
	}
	line := 0
	for c, ok := w.peek(0); ok && c != '\n' && line < jsonwire.LogPrefixLookahead; c, ok = w.peek(line) {
		line++
	}
	if _, err := jsonwire.ConsumeValue(w.unread()[:line], 0); err != nil {
		if better := jsonwire.SuspectLogPrefix(w.unread()[:line], err); better != err {
			return w.locate(better)
		}
	}
	return nil
}

// nextValue moves to a top-level value. Files that were joined keep their byte-order marks.
func (w *walker) nextValue() bool {
	for {
		c, ok := w.skipSpace()
		if c != utf8BOM[0] {
			return ok
		}
		if w.peek(len(utf8BOM) - 1); !bytes.HasPrefix(w.unread(), []byte(utf8BOM)) {
			return true
		}
		w.next += len(utf8BOM)
	}
}

// afterValue checks what follows a top-level value. Only bracketed values may touch:
// `[]7` is far more likely a mistake than two messages.
func (w *walker) afterValue(first byte) error {
	c, ok := w.peek(0)
	switch {
	case !ok || c == utf8BOM[0]:
	case c == ',':
		return w.locate(&fault.Error{
			Format: jsonwire.Format, Err: fault.ErrSyntax, Cause: "trailing comma after a top-level value",
			Hint: "remove it, or put the values inside [ and ]",
		})
	case !simd.IsSpace(c) && (first|0x20 != '{' || c|0x20 != '{'):
		return w.unexpected(jsonwire.WantEnd)
	}
	if rest := bytes.TrimLeft(w.unread(), " \t"); len(rest) > 0 && rest[0] != '\n' && rest[0] != '\r' {
		w.notLines = true
	}
	return nil
}

// descend emits the messages at the end of a path from the next value.
func (w *walker) descend(path []string) error {
	c, _ := w.skipSpace()
	if len(path) == 0 {
		if c == '[' && w.splits() {
			w.split = true
			return w.children(func(string) error { return w.emit() })
		}
		return w.emit()
	}
	if c|0x20 != '{' {
		if _, err := w.value(); err != nil {
			return err
		}
		return w.locate(w.notFound(path[0], "it is not an object or an array"))
	}
	var (
		found bool
		seen  []string
		count int
	)
	err := w.children(func(step string) error {
		if count++; len(seen) < 12 {
			seen = append(seen, display.Excerpt(step))
		}
		if step != path[0] {
			data, err := w.value()
			w.next += len(data)
			return err
		}
		if found {
			return w.locate(&fault.Error{Format: jsonwire.Format, Err: fault.ErrPath, Cause: "repeated key", Hint: "--at cannot tell which one you mean"})
		}
		found = true
		return w.descend(path[1:])
	})
	if err != nil || found {
		return err
	}
	w.next-- // point at the closing bracket
	switch {
	case c == '[':
		return w.locate(w.notFound(path[0], fmt.Sprintf("it is an array of length %d", count)))
	case count == 0:
		return w.locate(w.notFound(path[0], "the object is empty"))
	case count > len(seen):
		seen = append(seen, "…")
	}
	return w.locate(w.notFound(path[0], "its keys are "+strings.Join(seen, ", ")))
}

func (w *walker) notFound(step, hint string) *fault.Error {
	return &fault.Error{
		Format: jsonwire.Format, Err: fault.ErrNotFound, Hint: hint,
		Cause: fmt.Sprintf(`--at %s finds no "%s"`, display.Printable(w.options.At), display.Printable(step)),
	}
}

func (w *walker) emit() error {
	data, err := w.value()
	if err != nil {
		return err
	}
	w.messages++
	w.notLines = w.notLines || bytes.IndexByte(data, '\n') >= 0
	if err := w.each(Message{Data: data, reader: w.reader}); err != nil {
		return err
	}
	w.next += len(data)
	return nil
}

// children consumes an array or object, and has visit consume each value in it.
func (w *walker) children(visit func(step string) error) error {
	closer := w.unread()[0] + 2
	w.next++
	if c, _ := w.skipSpace(); c == closer {
		w.next++
		return nil
	}
	for i := 0; ; i++ {
		if err := w.child(closer, i, visit); err != nil {
			return err
		}
		c, _ := w.skipSpace()
		if c == closer {
			w.next++
			return nil
		}
		if c != ',' {
			return w.unexpected(jsonwire.WantComma(closer))
		}
		// Look past the comma without consuming it, to be able to point at it.
		ahead := 1
		for c, _ = w.peek(ahead); simd.IsSpace(c) && ahead < firstBuffer; c, _ = w.peek(ahead) {
			ahead++
		}
		if c == closer {
			return w.locate(jsonwire.TrailingComma(0))
		}
		w.next++
	}
}

func (w *walker) child(closer byte, i int, visit func(step string) error) error {
	c, _ := w.skipSpace()
	step := strconv.Itoa(i)
	if closer == '}' {
		if c != '"' {
			return w.unexpected(jsonwire.WantKey)
		}
		key, err := w.value()
		if err != nil {
			return err
		}
		step = string(jsonwire.AppendUnescaped(nil, key[1:len(key)-1]))
		w.next += len(key)
	}
	w.steps = append(w.steps, display.PointerStep(step))
	defer func() { w.steps = w.steps[:len(w.steps)-1] }()
	if closer == '}' {
		if c, _ = w.skipSpace(); c != ':' {
			return w.unexpected(jsonwire.WantColon)
		}
		w.next++
		w.skipSpace()
	}
	return visit(step)
}

// splitLookahead is how much of an array is examined before it is taken for many messages.
const splitLookahead = 4 << 20

// splits reports whether the array that comes next stands for its elements.
func (w *walker) splits() bool {
	switch {
	case w.options.Split != SplitAuto:
		return w.options.Split == SplitAlways
	case len(w.at) > 0 || w.split:
		return true
	case w.values > 0:
		return false
	}
	n, result := w.extent(splitLookahead)
	if result == complete {
		// If another value follows, this is a line of JSON Lines.
		for i := n; i < n+firstBuffer; i++ {
			if c, ok := w.peek(i); !ok {
				break
			} else if !simd.IsSpace(c) {
				return false
			}
		}
	}
	return holdsOnlyContainers(w.unread()[:n])
}

// holdsOnlyContainers looks at an array, or as much of one as is well formed.
func holdsOnlyContainers(array []byte) bool {
	for i := jsonwire.SkipSpace(array, 1); i < len(array); i = jsonwire.SkipSpace(array, i+1) {
		if array[i]|0x20 != '{' {
			return false
		}
		s := jsonwire.Splitter{End: i, Room: fault.MaxDepth}
		s.Advance(array)
		if i = jsonwire.SkipSpace(array, s.End); i >= len(array) || array[i] != ',' {
			break
		}
	}
	return len(array) > 1
}
