package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
)

var protobufFiles = fileKind{"Protobuf", []string{".pb", ".binpb", ".bin", ".protobuf"}}

// LooksLikeProtobuf reports whether the first name is that of a binary Protobuf file, or of a folder that has those and no JSON.
func LooksLikeProtobuf(names []string) bool {
	if files, _, err := expand(names[:1], jsonFiles); err == nil {
		return protobufFiles.has(files[0])
	}
	_, _, err := expand(names[:1], protobufFiles)
	return err == nil
}

// A Framing says how a file holds Protobuf messages. The empty one means whichever fits.
type Framing string

// The framings.
const (
	Delimited Framing = "delimited" // Each message follows its length as a varint.
	Bare      Framing = "none"      // The file is one message.
)

var layouts = map[Framing]string{Delimited: "length-delimited Protobuf", Bare: "Protobuf"}

// A Fit says how well some bytes fit a type of message.
type Fit int

// The fits, worst first.
const (
	Malformed Fit = iota
	HasUnknownFields
	Fits
)

// ProtobufOptions say how to find binary Protobuf messages.
type ProtobufOptions struct {
	Options
	Framing Framing
	// Fit grades one message. It decides between the framings, if none is given and a file could have either.
	Fit func(message []byte) Fit
}

// ReadProtobuf is ReadContext for binary Protobuf. A message is borrowed until each returns.
func ReadProtobuf(ctx context.Context, names []string, options ProtobufOptions, each func(message []byte) error) (Summary, error) {
	options.BeforeRead = ctx.Err
	options.MaxSize = cmp.Or(options.MaxSize, DefaultMaxSize)
	return untilDone(ctx, func() (summary Summary, err error) {
		if names, summary.Ignored, err = expand(names, protobufFiles); err != nil {
			return summary, err
		}
		for _, name := range names {
			file, err := options.readFile(name, func(message []byte) error {
				summary.Messages++
				summary.Bytes += int64(len(message))
				return each(message)
			})
			if err != nil {
				return summary, err
			}
			summary.Files = append(summary.Files, file)
		}
		return summary, nil
	})
}

func (o ProtobufOptions) readFile(name string, each func([]byte) error) (File, error) {
	source, err := open(name, o.Stdin, false)
	if err != nil {
		return File{}, err
	}
	defer source.close()
	in := binaryReader{source, o.BeforeRead}
	head, err := io.ReadAll(io.LimitReader(in, int64(o.MaxSize)+1))
	if err != nil {
		return File{}, err
	}
	framing, err := o.framingOf(head)
	file := File{Name: source.name, Layout: layouts[framing], Encoding: source.encoding}
	count := func(message []byte) error {
		file.Messages++
		return each(message)
	}
	switch {
	case err != nil:
	case framing == Bare:
		err = count(head)
	default:
		err = readDelimited(io.MultiReader(bytes.NewReader(head), in), o.MaxSize, count)
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", display.Printable(source.name), err)
	}
	return file, nil
}

// framingOf returns the framing of a file that starts with head, which is all of it unless that is over the limit.
func (o ProtobufOptions) framingOf(head []byte) (Framing, error) {
	isWhole := len(head) <= o.MaxSize
	switch {
	case len(head) == 0:
		return "", errors.New("empty input")
	case !isWhole && o.Framing == Bare:
		return "", fmt.Errorf("the message is larger than %s: raise --max-size", display.Size(int64(o.MaxSize)))
	case !isWhole || o.Framing != "":
		return cmp.Or(o.Framing, Delimited), nil
	}
	var fits []Fit
	err := readDelimited(bytes.NewReader(head), o.MaxSize, func(message []byte) error {
		const enough = 100
		if len(fits) < enough {
			fits = append(fits, o.Fit(message))
		}
		return nil
	})
	if err != nil {
		return Bare, nil
	}
	switch bare, delimited := o.Fit(head), slices.Min(fits); {
	case bare > delimited:
		return Bare, nil
	case bare < delimited || bare == Malformed:
		return Delimited, nil
	}
	return "", errors.New("this could be one message, or messages that follow their lengths: add --framing none or --framing delimited")
}

// readDelimited calls each for every message that follows its length.
func readDelimited(r io.Reader, limit int, each func([]byte) error) error {
	const hint = "for one message with no length before it, add --framing none"
	var message bytes.Buffer
	in := bufio.NewReader(r)
	for number := 1; ; number++ {
		size, err := binary.ReadUvarint(in)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the length of message %d: %w; %s", number, err, hint)
		case size > uint64(limit):
			return fmt.Errorf("message %d is larger than %s: raise --max-size; %s", number, display.Size(int64(limit)), hint)
		}
		message.Reset()
		_, err = io.CopyN(&message, in, int64(size))
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("message %d is cut short, at %d of %d bytes; %s", number, message.Len(), size, hint)
		}
		if err != nil {
			return err
		}
		if err := each(message.Bytes()); err != nil {
			return err
		}
	}
}
