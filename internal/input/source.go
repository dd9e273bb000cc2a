package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A source is one input as UTF-8, with its compression and byte-order mark removed.
type source struct {
	io.Reader
	name     string
	text     bool     // It says whether to convert the text to UTF-8, or only to decompress.
	encoding []string // It names the layers that are undone, outermost first.
	closers  []func()
}

const (
	stdinName = "<stdin>"
	// maxLayers allows for a compressed file that was compressed again in transit.
	maxLayers = 3
	// maxWindow is the zstd command's own default bound on a decoder's memory.
	maxWindow = 128 << 20
)

func open(name string, stdin io.Reader, text bool) (*source, error) {
	s := &source{Reader: stdin, name: stdinName, text: text}
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fileError(name, err)
		}
		s.Reader, s.name = file, name
		s.closers = append(s.closers, func() { _ = file.Close() })
	}
	if err := s.unwrap(); err != nil {
		s.close()
		return nil, fileError(s.name, err)
	}
	return s, nil
}

func (s *source) close() {
	for _, closer := range s.closers {
		closer()
	}
}

// unwrap puts a decoder over s.Reader for each layer of compression, and then one for the text's
// encoding. It goes by the first bytes, since a name can be wrong and standard input has none.
func (s *source) unwrap() error {
	for {
		buffered := bufio.NewReader(s.Reader)
		s.Reader = buffered
		head, err := buffered.Peek(4)
		if err != nil && !errors.Is(err, io.EOF) {
			return s.explain(err)
		}
		isGzip := bytes.HasPrefix(head, []byte("\x1f\x8b\x08"))
		isSkippableFrame := len(head) == 4 && head[0]&0xF0 == 0x50 && string(head[1:]) == "\x2a\x4d\x18"
		isZstd := string(head) == "\x28\xb5\x2f\xfd" || isSkippableFrame
		switch {
		case !isGzip && !isZstd && !s.text:
			return nil
		case !isGzip && !isZstd:
			return s.decodeText(buffered, head)
		case len(s.encoding) == maxLayers:
			return fmt.Errorf("compressed more than %d times over: decompress it first", maxLayers)
		case isGzip:
			s.encoding = append(s.encoding, "gzip")
			if s.Reader, err = gzip.NewReader(buffered); err != nil {
				return s.explain(err)
			}
		default:
			s.encoding = append(s.encoding, "zstd")
			decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				return s.explain(err)
			}
			s.Reader, s.closers = decoder, append(s.closers, decoder.Close)
		}
	}
}

// explain rewords an error from reading a compressed source, to name the compression. It returns
// any other error as it is.
func (s *source) explain(err error) error {
	isCompressed := len(s.encoding) > 0 && (s.encoding[0] == "gzip" || s.encoding[0] == "zstd")
	switch {
	case !isCompressed || errors.Is(err, errUTF16):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut short", s.encoding[0])
	}
	return fmt.Errorf("cannot decompress the %s data: %w", s.encoding[0], err)
}

const utf8BOM = jsonwire.ByteOrderMark

var unreadable = []struct{ magic, what string }{
	{"\xff\xfe\x00\x00", "UTF-32 text: convert it to UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32 text: convert it to UTF-8"},
	{"PK\x03\x04", "a zip archive: unpack it first"},
	{"BZh", "bzip2 data: decompress it first, or use gzip or zstd"},
	{"\xfd7zX", "xz data: decompress it first, or use gzip or zstd"},
}

// decodeText makes s read UTF-8 with no byte-order mark, or says why it cannot. head is the first
// bytes of buffered.
func (s *source) decodeText(buffered *bufio.Reader, head []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	for _, u := range unreadable {
		if starts(u.magic) {
			return errors.New("this is " + u.what)
		}
	}
	// Without a mark, UTF-16 shows in the zeros beside two ASCII characters.
	zerosAt := func(i int) bool { return len(head) == 4 && head[i]|head[i+2] == 0 && head[1-i] != 0 && head[3-i] != 0 }
	bigEndian := starts("\xfe\xff") || zerosAt(0)
	littleEndian := starts("\xff\xfe") || zerosAt(1)
	switch {
	case bigEndian || littleEndian:
		s.encoding = append(s.encoding, "UTF-16")
		if !zerosAt(0) && !zerosAt(1) {
			_, _ = buffered.Discard(2) // The mark is already buffered, so this cannot fail.
		}
		s.Reader = transform.NewReader(buffered, strictUTF16{bigEndian: bigEndian})
	case starts(utf8BOM):
		s.encoding = append(s.encoding, "byte-order mark")
		_, _ = buffered.Discard(len(utf8BOM))
	}
	return nil
}
