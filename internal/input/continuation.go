package input

import (
	"bytes"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// This file finds the lines that continue a malformed document without being indented. Such a line can
// be valid JSON by itself, but it is no message, and a caller's paths would not fit it.

// mostUndecided is how many values in a row may stand alone on their lines before they are taken for
// JSON Lines, and not for elements that have lost their commas.
const mostUndecided = 32

// A nesting follows the brackets of malformed text. A line's end closes any string.
type nesting struct {
	closers []byte // These would close the open brackets, outermost first.
	last    byte   // This is the last byte that is not white space.

	// isLikeJSON is whether the text starts with a bracket or has a quote, unlike most lines of prose.
	isLikeJSON bool

	inString, escaped bool
	lineEnded         bool // It says whether a line feed has come since last.
	spansLines        bool
	overClosed        bool // It says whether a bracket was closed that the text did not open.
}

func (n *nesting) advance(text []byte) {
	for _, c := range text {
		if simd.IsSpace(c) {
			n.lineEnded, n.escaped = n.lineEnded || c == '\n', false
			continue
		}
		if n.lineEnded {
			n.inString, n.lineEnded, n.spansLines = false, false, true
		}
		n.isLikeJSON = n.isLikeJSON || c == '"' || n.last == 0 && isOpener(c)
		n.last = c
		switch {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.inString = !n.inString
		case n.inString:
			n.escaped = c == '\\'
		case isOpener(c) && len(n.closers) <= fault.MaxDepth:
			n.closers = append(n.closers, c+2) // In ASCII, each closing bracket is two after its opener.
		case isCloser(c) && len(n.closers) > 0:
			n.closers = n.closers[:len(n.closers)-1]
		case isCloser(c):
			n.overClosed = true
		}
	}
}

func isCloser(c byte) bool { return c == ']' || c == '}' }

// patience returns how many values after the text could be inside it. It is 0 where none can come, so
// that the messages after such a line are not kept waiting.
func (n *nesting) patience() int {
	switch {
	case n.spansLines, strings.IndexByte("[]},:", n.last) >= 0:
		return mostUndecided // The punctuation counts even in a string, since a quote may have been lost.
	case !n.inString && (n.last == '"' || n.inArray()):
		return 1 // A colon or a comma may have been lost.
	}
	return 0
}

func (n *nesting) inArray() bool { return bytes.HasSuffix(n.closers, []byte("]")) }

// wantsValue reports whether the text stops where a value belongs.
func (n *nesting) wantsValue() bool {
	return n.isLikeJSON && !n.inString && (n.last == ':' || n.inArray() && (n.last == '[' || n.last == ','))
}

// A Cut is malformed text that stops where a value belongs. The value after it is the next line of JSON
// Lines, or else the last part of a document that was cut short. Nothing in the input says which.
type Cut struct {
	text, closers []byte
}

// Enclose returns the document that would have the value as its last part, and the path to that part.
// The document is malformed if the text has another fault than its end.
func (c *Cut) Enclose(value []byte) (document []byte, path string) {
	document = slices.Concat(c.text, value, c.closers)
	return document, jsonwire.PathAt(document, len(c.text))
}

// cutAfter returns the Cut for a document that ends with text, or nil if it does not stop where a value
// belongs. text may be nil for a document that was too large to keep.
func (n *nesting) cutAfter(text []byte) *Cut {
	if !n.wantsValue() {
		return nil
	}
	cut := &Cut{text: bytes.Clone(text), closers: bytes.Clone(n.closers)}
	slices.Reverse(cut.closers)
	return cut
}

// documentLength is blockLength, but also takes in the later lines up to the last that makes sense only
// inside the document. It advances document over all of that.
func (w *walker) documentLength(document *nesting, indent int) (length int, whole bool) {
	length, whole = w.blockLength(indent)
	document.advance(w.unread()[:length])
	for whole && document.isLikeJSON && (len(document.closers) > 0 || document.wantsValue()) {
		end, found := w.continuation(length, indent, document.patience())
		if !found {
			// If the size limit stopped the search, the caller makes room and asks again.
			return length, end <= w.options.MaxSize || length == 0
		}
		document.advance(w.unread()[length:end])
		length, whole = end, end <= w.options.MaxSize
	}
	return length, whole
}

// continuation looks at the lines after index i for one that continues an open document. It passes over
// as many values as patience says, which could be messages. It returns the index at which it stopped.
func (w *walker) continuation(i, indent, patience int) (end int, found bool) {
	var (
		passed    nesting // It follows the lines that are passed over.
		undecided int
	)
	for undecided <= patience {
		start, inBlock := w.nextLine(i, indent)
		if start > w.options.MaxSize {
			return start, false
		}
		c, ok := w.peek(start)
		if !ok || patience == 0 && !inBlock && isOpener(c) {
			break
		}
		end = w.lineEnd(start)
		isOutside := len(passed.closers) == 0
		passed.advance(w.unread()[i:end])
		line := bytes.TrimSpace(w.unread()[start:end])
		startsInside := isOutside && (inBlock && undecided == 0 || startsInsideDocument(line))
		endsInside := passed.overClosed || len(passed.closers) == 0 && passed.last == ','
		if startsInside || endsInside {
			return end, true
		}
		// Every line counts in text that was searched before, or many bad lines could each search it all.
		isSearched := w.offset()+int64(start) < w.lookedAhead
		if isSearched || !inBlock && (isOutside || isOpener(c)) {
			undecided++
		}
		w.lookedAhead = max(w.lookedAhead, w.offset()+int64(end))
		i = end
	}
	return i, false
}

// startsInsideDocument reports whether a line starts with punctuation, or with a key.
func startsInsideDocument(line []byte) bool {
	if len(line) == 0 {
		return false
	}
	return strings.IndexByte(",:]}", line[0]) >= 0 || line[0] == '"' && jsonwire.ValidateLeniently(line) != nil
}

// lineEnd buffers the line that has index i, and returns the index of its line feed. It stops at the
// end of the input, or just past the size limit.
func (r *reader) lineEnd(i int) int {
	for c, ok := r.peek(i); ok && c != '\n' && i <= r.options.MaxSize; c, ok = r.peek(i) {
		i++
	}
	return i
}
