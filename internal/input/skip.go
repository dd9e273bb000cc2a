package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// This file goes on past malformed text, for Options.Skip.
//
// A malformed value does not say where it ends, so its layout has to. Its block is the rest of its
// first line, and the following lines that are indented further or start with a closing bracket. That
// is one line of JSON Lines, and the whole of an indented document, whose parts must not be mistaken
// for messages. continuation.go adds the lines of a document that is not indented.

// runSkipping is run for Options.Skip.
func (w *walker) runSkipping() error {
	for w.nextValue() {
		cut := w.cut
		if err := w.topLevelValueOrSkip(); err != nil {
			return err
		}
		if w.cut == cut {
			w.cut = nil // It counts only for the value that follows it.
		}
		w.values++
	}
	if w.values == 0 && w.readFailure() == nil {
		w.options.Skip(w.locate(jsonwire.Empty()))
	}
	return w.readFailure()
}

// topLevelValueOrSkip is topLevelValue for Options.Skip.
func (w *walker) topLevelValueOrSkip() error {
	if line, ok := w.wholeLine(); ok {
		return w.pass(line)
	}
	indent := w.indentation()
	n, result := w.topLevelExtent(indent)
	isWrapper := len(w.at) > 0 || w.unread()[0] == '[' && w.splits()
	isWhole := result == complete && w.isFollowedWell(n)
	switch {
	case result == brokenOff:
		return w.readFailure()
	case isWrapper && result == tooLarge && isOpener(w.unread()[0]):
		return w.descend(w.at) // It cannot be held, so an error outside its messages ends the reading.
	case isWrapper && isWhole:
		return w.enterWrapper(n)
	case isWhole && w.isMessage(w.unread()[:n]):
		return w.deliver(w.unread()[:n])
	}
	w.skipBlock(indent, n, result)
	return nil
}

// indentation returns the number of blanks before the next value, or 0 if it does not start its line.
func (r *reader) indentation() int {
	before := bytes.TrimRight(r.buffer[:r.next], " \t")
	if len(before) > 0 && before[len(before)-1] != '\n' {
		return 0
	}
	return r.next - len(before)
}

// topLevelExtent is extent, but gives up on a value as soon as the next line looks like a new one.
// So a line that is cut short does not swallow all that follows it.
func (w *walker) topLevelExtent(indent int) (int, outcome) {
	limit := w.options.MaxSize
	if !isOpener(w.unread()[0]) {
		return w.extent(limit)
	}
	// A search for the end of a line stops after this much, since one line may hold many values.
	const stride = 8 << 10
	// Text that a malformed value has already run into gets no second chance to span blocks.
	// Otherwise each of many such lines would be read on to the same end.
	isSuspect := w.offset() < w.searched
	var (
		s       = jsonwire.Splitter{Room: fault.MaxDepth}
		scanned int
		last    byte // This is the last byte so far that is not white space.
	)
	for scanned <= limit {
		if _, ok := w.peek(scanned); !ok {
			return scanned, unpaired
		}
		piece := w.unread()[scanned:]
		piece = piece[:min(len(piece), stride)]
		lineFeed := bytes.IndexByte(piece, '\n')
		if lineFeed >= 0 {
			piece = piece[:lineFeed+1]
		}
		scanned += len(piece)
		ended := s.Advance(w.unread()[:min(scanned, limit)])
		switch {
		case s.Depth > s.Room:
			return s.End, tooDeep
		case ended && s.Depth > 0:
			return s.End, unpaired
		case ended:
			return s.End, complete
		}
		if text := bytes.TrimRight(piece, " \t\r\n"); len(text) > 0 {
			last = text[len(text)-1]
		}
		if lineFeed < 0 {
			continue
		}
		start, inBlock := w.nextLine(scanned, indent)
		c, _ := w.peek(start)
		wantsValue := last == '[' || last == ',' || last == ':'
		if !inBlock && (isSuspect || isOpener(c) && !wantsValue) {
			return scanned, unpaired
		}
		scanned = start
	}
	return limit, tooLarge
}

// nextLine looks past the line feed before index i. It returns the index of the next byte that is not
// white space, and whether that is part of a block that began with the given indentation.
func (r *reader) nextLine(i, indent int) (start int, inBlock bool) {
	for line := i; i <= r.options.MaxSize; i++ {
		switch c, ok := r.peek(i); {
		case !ok:
			return i, false
		case c == '\n':
			line = i + 1
		case !simd.IsSpace(c):
			return i, i-line > indent || c == '}' || c == ']'
		}
	}
	return i, true
}

// blockLength buffers the rest of a block and returns its length. If that is over the size limit, it
// returns the length of a part, and false.
func (r *reader) blockLength(indent int) (n int, whole bool) {
	for n <= r.options.MaxSize {
		c, ok := r.peek(n)
		if !ok {
			return n, true
		}
		if c != '\n' {
			n++
			continue
		}
		start, inBlock := r.nextLine(n+1, indent)
		if !inBlock {
			return n, true
		}
		n = start
	}
	return n, false
}

// isFollowedWell reports whether afterValue would accept what follows the next n bytes.
func (w *walker) isFollowedWell(n int) bool {
	c, ok := w.peek(n)
	return !ok || c == utf8BOM[0] || simd.IsSpace(c) || isOpener(w.unread()[0]) && isOpener(c)
}

// skipBlock reports and consumes the block of a bad value, for which extent gave n and result.
func (w *walker) skipBlock(indent, n int, result outcome) {
	w.searched = max(w.searched, w.offset()+int64(n))
	document := new(nesting)
	length, whole := w.documentLength(document, indent)
	text := bytes.TrimRight(w.unread()[:length], " \t\r\n")
	switch {
	case whole && length < n:
		result = unpaired // Any limit was passed only in the lines that follow.
	case !whole && result == tooLarge:
		text = w.unread()[:max(length, min(n, len(w.unread())))]
	}
	firstLine := w.position().Lines
	err := w.locate(w.diagnose(text, n, result))
	w.next += length
	for !whole {
		text = nil
		length, whole = w.documentLength(document, indent)
		w.next += length
	}
	w.cut = document.cutAfter(text)
	if end := w.position(); end.Lines > firstLine+1 || end.Lines > firstLine && end.Chars > 0 {
		lastLine := end.Lines + min(end.Chars, 1)
		w.options.Skip(fmt.Errorf("%w (lines %d to %d are left out)", err, firstLine+1, lastLine))
		return
	}
	w.options.Skip(err)
}

// enterWrapper emits the messages in a top-level value of n bytes. After an error outside those
// messages, it reports that and passes over the rest of the value.
func (w *walker) enterWrapper(n int) error {
	end := w.offset() + int64(n)
	err := w.descend(w.at)
	if failure, ok := errors.AsType[*fault.Error](err); ok && w.readFailure() == nil {
		w.next += int(max(end-w.offset(), 0))
		w.options.Skip(fmt.Errorf("%w (the rest of the top-level value is left out)", failure))
		return nil
	}
	return err
}
