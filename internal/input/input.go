// Package input turns files, as users save them, into a stream of valid JSON messages. It holds one
// message in memory at a time.
//
// Each file passes through three layers. A source undoes compression and converts UTF-16. A reader
// buffers and validates one value at a time, and gives errors their line and column. A walker
// decides which values are messages: the top-level ones, those at a path, or the elements of an
// array.
//
// ReadBinary, ReadProtobuf and ReadText use only the first layer. A Sample keeps part of a stream
// that is too large to hold.
package input

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
)

// A Split says when an array stands for its elements.
type Split string

// The choices. They apply to a top-level array, or with At to the array there.
const (
	// SplitAuto splits the array at At, or else a file's only value if that is an
	// array of objects or arrays.
	SplitAuto   Split = "auto"
	SplitAlways Split = "always"
	SplitNever  Split = "never"
)

// DefaultMaxSize is the largest message unless Options say otherwise.
const DefaultMaxSize = 256 << 20

// Options say how to find the messages.
type Options struct {
	At    string // At is the path to the messages inside each top-level value.
	Split Split
	// ListDepth is how many arrays a message is known to open at its start. SplitAuto then splits only an array that opens more.
	ListDepth int
	MaxSize   int // MaxSize limits one message, after decompression.
	Stdin     io.Reader
	// BeforeRead, if set, is called when the reader may have to wait for more input.
	BeforeRead func() error

	// AllowInvalidUTF8 lets strings have bytes that are not UTF-8.
	AllowInvalidUTF8 bool
	// InvalidUTF8Hint, if set, is the advice for a value whose only fault is such a byte.
	InvalidUTF8Hint string
	// Accept, if set, replaces the check that a message is valid JSON, for a caller who would parse it
	// anyway. If it returns true, the next call of the callback is for that message.
	Accept func(data []byte) bool
	// Skip, if set, is given the error for each malformed message, and the reading goes on after it.
	Skip func(error)
	// Censor, if set, may rewrite each error about the input's text before it is reported.
	Censor func(*fault.Error)
}

// A Message is one valid JSON value. It is borrowed until the callback returns.
type Message struct {
	Data []byte
	// Cut is set, under Options.Skip, if the message could also be part of the malformed text before it.
	Cut *Cut

	reader *reader
}

// Locate puts the message's file, position and path into an error about its contents.
func (m Message) Locate(err *fault.Error) *fault.Error {
	err.Offset = min(max(err.Offset, 0), int64(len(m.Data)))
	return m.reader.place(err)
}

// A File says how one input was read.
type File struct {
	Name     string   `json:"name"`
	Layout   string   `json:"layout"`
	Encoding []string `json:"encoding,omitempty"` // Encoding lists the layers that were undone, outermost first.
	Messages int      `json:"messages"`
	// Split is whether an array was taken as many messages.
	Split bool `json:"split,omitempty"`
}

// A Summary says what Read read.
type Summary struct {
	Files    []File   `json:"files"`
	Ignored  []string `json:"ignored,omitempty"` // Ignored lists the files in folders that are not named like JSON.
	Messages int      `json:"messages"`
	Bytes    int64    `json:"bytes"` // Bytes is the combined size of the messages.
}

// Read calls each for every message in the named files and folders. "-" is standard input.
func Read(names []string, options Options, each func(Message) error) (Summary, error) {
	var summary Summary
	at, err := dom.Steps(options.At)
	if err != nil {
		return summary, fmt.Errorf("--at: %w", err)
	}
	options.MaxSize = cmp.Or(options.MaxSize, DefaultMaxSize)
	files, ignored, err := expand(names, jsonFiles)
	if err != nil {
		return summary, err
	}
	summary.Ignored = ignored
	for _, name := range files {
		file, err := readFile(name, at, options, func(m Message) error {
			summary.Messages++
			summary.Bytes += int64(len(m.Data))
			return each(m)
		})
		if err != nil {
			return summary, err
		}
		summary.Files = append(summary.Files, file)
	}
	return summary, nil
}

// ReadContext is Read, but returns when ctx ends, even if the input is a pipe that has nothing to
// give. A call of the function each may then still be running.
func ReadContext(ctx context.Context, names []string, options Options, each func(Message) error) (Summary, error) {
	options.BeforeRead = ctx.Err
	return untilDone(ctx, func() (Summary, error) { return Read(names, options, each) })
}

// untilDone returns the result of read, or the context's error if that comes first.
func untilDone(ctx context.Context, read func() (Summary, error)) (Summary, error) {
	var summary Summary
	done := make(chan error, 1)
	go func() {
		var err error
		summary, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return summary, err
	case <-ctx.Done():
		return Summary{}, ctx.Err()
	}
}

func readFile(name string, at []string, options Options, each func(Message) error) (File, error) {
	source, err := open(name, options.Stdin, true)
	if err != nil {
		return File{}, err
	}
	defer source.close()
	w := walker{reader: &reader{source: source, options: options}, at: at, each: each}
	if err := w.run(); err != nil {
		return File{}, err
	}
	return File{Name: source.name, Layout: w.layout(), Encoding: source.encoding, Messages: w.messages, Split: w.split}, nil
}
