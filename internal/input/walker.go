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
	split            bool // It says whether any array was split.
	notLines         bool // It says whether a value spans lines or shares one.
	// afterLine is whether the last message was a top-level value that ended the line on which it began.
	afterLine bool
	// searched is the offset up to which the end of a malformed value has been looked for.
	searched int64
	// lookedAhead is the offset up to which lines that continue a malformed document have been looked for.
	lookedAhead int64
	// cut is the malformed text just before the current top-level value, if that could continue it.
	cut *Cut
}

// layout describes, for the user, how the messages were arranged in the file.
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
	if w.options.Skip != nil {
		return w.runSkipping()
	}
	for w.nextValue() {
		first := w.unread()[0]
		if err := w.bracketedLogPrefix(); err != nil {
			return err
		}
		if err := w.topLevelValue(); err != nil {
			return err
		}
		w.values++
		if err := w.afterValue(first); err != nil {
			return err
		}
	}
	if err := w.readFailure(); err != nil || w.values > 0 {
		return err
	}
	return w.locate(jsonwire.Empty())
}

// topLevelValue emits the messages of the next top-level value.
func (w *walker) topLevelValue() error {
	if line, ok := w.wholeLine(); ok {
		return w.pass(line)
	}
	return w.descend(w.at)
}

// wholeLine returns the rest of the line if that is buffered, and is a valid message. In JSON Lines it
// nearly always is, which saves pairing the brackets. After any other layout it does not try, since a
// line could then be searched again for each of its values.
func (w *walker) wholeLine() ([]byte, bool) {
	if !w.afterLine || w.unread()[0] != '{' {
		return nil, false
	}
	line, _, ended := bytes.Cut(w.unread(), []byte{'\n'})
	line = bytes.TrimRight(line, " \t\r")
	w.afterLine = ended && len(line) <= w.options.MaxSize && w.isMessage(line)
	return line, w.afterLine
}

// bracketedLogPrefix returns an error if the file starts with a log prefix such as "[INFO]", which
// would otherwise be entered as an array.
func (w *walker) bracketedLogPrefix() error {
	second, _ := w.peek(1)
	mayBePrefix := w.unread()[0] == '[' && second != '"' && !isOpener(second)
	if !mayBePrefix || w.values > 0 {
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

// nextValue moves to the next top-level value, and reports whether there is one. It passes over
// byte-order marks, which files that were joined still have.
func (w *walker) nextValue() bool {
	for {
		c, ok := w.skipSpace()
		if c != utf8BOM[0] {
			return ok
		}
		w.fill(len(utf8BOM) - 1)
		if !bytes.HasPrefix(w.unread(), []byte(utf8BOM)) {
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
	case !simd.IsSpace(c) && (!isOpener(first) || !isOpener(c)):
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
	if !isOpener(c) {
		if _, err := w.value(); err != nil {
			return err
		}
		return w.locate(w.notFound(path[0], "it is not an object or an array"))
	}
	const mostKeysShown = 12
	var (
		found bool
		seen  []string
		count int
	)
	err := w.children(func(step string) error {
		count++
		if len(seen) < mostKeysShown {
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
	w.next-- // Make the error point at the closing bracket.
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

// emit hands the next value to the callback as a message, and consumes it.
func (w *walker) emit() error {
	n, result := w.extent(w.options.MaxSize)
	data := w.unread()[:n]
	if result == complete && w.isMessage(data) {
		return w.deliver(data)
	}
	// An element that ends where a comma or its array's end follows can be left out by itself.
	if w.options.Skip != nil && result == complete && w.split && n > 0 && w.endsElement(n) {
		w.options.Skip(w.locate(w.diagnose(w.unread()[:n], n, result)))
		w.next += n
		return nil
	}
	return w.badValue(n, result)
}

// endsElement reports whether a comma or a closing square bracket follows the next n bytes.
func (w *walker) endsElement(n int) bool {
	next, _ := w.nextLine(n, 0)
	c, _ := w.peek(next)
	return c == ',' || c == ']'
}

func (w *walker) isMessage(data []byte) bool {
	if w.options.Accept != nil {
		return w.options.Accept(data)
	}
	return w.isValid(data)
}

// deliver is emit for a value that has been checked.
func (w *walker) deliver(data []byte) error {
	spansLines := bytes.IndexByte(data, '\n') >= 0
	w.notLines = w.notLines || spansLines
	rest := w.unread()[len(data):]
	w.afterLine = len(w.steps) == 0 && !spansLines && len(rest) > 0 && (rest[0] == '\n' || rest[0] == '\r')
	return w.pass(data)
}

// pass calls the callback for a message, and consumes it.
func (w *walker) pass(data []byte) error {
	w.messages++
	if err := w.each(Message{Data: data, Cut: w.cut, reader: w.reader}); err != nil {
		return err
	}
	w.next += len(data)
	return nil
}

// children consumes an array or object, and has visit consume each value in it.
func (w *walker) children(visit func(step string) error) error {
	closer := w.unread()[0] + 2 // In ASCII, each closing bracket is two after its opener.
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

// child consumes the key and colon of a container's child i, if it has them, and has visit consume
// its value.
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
		c, _ = w.skipSpace()
		if c != ':' {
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
	case w.options.ListDepth > 0 && !w.opensArrays(w.options.ListDepth+1):
		return false
	case len(w.at) > 0 || w.split:
		return true
	case w.values > 0:
		return false
	}
	n, result := w.extent(splitLookahead)
	if result == complete {
		// If another value follows, this is a line of JSON Lines.
		for i := n; i < n+firstBuffer; i++ {
			c, ok := w.peek(i)
			if !ok {
				break
			}
			if !simd.IsSpace(c) {
				return false
			}
		}
	}
	return holdsOnlyContainers(w.unread()[:n])
}

// opensArrays reports whether the next value starts with n opening brackets.
func (w *walker) opensArrays(n int) bool {
	for i := 0; n > 0; i++ {
		c, ok := w.peek(i)
		switch {
		case ok && c == '[':
			n--
		case !ok || !simd.IsSpace(c) || i > splitLookahead:
			return false
		}
	}
	return true
}

// holdsOnlyContainers reports whether an array's elements are all arrays or objects, and there is
// at least one. It judges only as much of the array as is there and well formed.
func holdsOnlyContainers(array []byte) bool {
	for i := jsonwire.SkipSpace(array, 1); i < len(array); i = jsonwire.SkipSpace(array, i+1) {
		if !isOpener(array[i]) {
			return false
		}
		s := jsonwire.Splitter{End: i, Room: fault.MaxDepth}
		s.Advance(array)
		i = jsonwire.SkipSpace(array, s.End)
		if i >= len(array) || array[i] != ',' {
			break
		}
	}
	return len(array) > 1
}
