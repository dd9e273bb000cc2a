package httpx

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/transport"
)

const (
	readableCodings = "zstd, gzip"
	// smallestCompressed is the size below which a body fits in a packet as it is.
	smallestCompressed = 1 << 10
	// largestWindow is the most history that a zstd frame may ask for in HTTP (RFC 9659).
	largestWindow = 8 << 20
	// streamWindow is the history that each running export keeps.
	streamWindow = 1 << 20
)

var (
	errDamaged = errors.New("the compressed body is damaged or cut short")
	errWindow  = fmt.Errorf("the body's zstd window is %w: HTTP allows at most 8 MiB", codec.ErrTooLarge)
)

// codingNamed returns a content coding under its usual name. gzip has an old one too (RFC 9110, section 8.4.1.3).
func codingNamed(name string) transport.Compression {
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "identity":
		return transport.None
	case "x-gzip":
		return transport.Gzip
	}
	return transport.Compression(name)
}

// codingOf returns a message's Content-Encoding, and whether it can be read. Several codings, one over
// the other, cannot: each would multiply the work that a small body can ask for.
func codingOf(header http.Header) (coding transport.Compression, known bool) {
	var names []string
	for _, line := range header.Values("Content-Encoding") {
		for name := range strings.SplitSeq(line, ",") {
			if coding := codingNamed(name); coding != transport.None {
				names = append(names, string(coding))
			}
		}
	}
	coding = transport.Compression(strings.Join(names, ", "))
	return coding, coding == transport.None || decompressors[coding] != nil
}

// acceptedCoding returns the coding that an Accept-Encoding header likes best, and whether the header rules
// out a plain body (RFC 9110, section 12.5.3). Without the header, or with no coding in common, there is none.
func acceptedCoding(header http.Header) (coding transport.Compression, required bool) {
	const anyOther = "*"
	qualities := map[transport.Compression]float64{}
	for _, line := range header.Values("Accept-Encoding") {
		for element := range strings.SplitSeq(line, ",") {
			name, parameters, err := mime.ParseMediaType(element)
			quality := 1.0
			if q, ok := parameters["q"]; ok && err == nil {
				quality, err = strconv.ParseFloat(q, 64)
			}
			named := codingNamed(name)
			matters := named == transport.None || named == anyOther || compressors[named] != nil
			if matters && err == nil && quality >= 0 && quality <= 1 {
				qualities[named] = quality
			}
		}
	}
	qualityOf := func(coding transport.Compression) (float64, bool) {
		quality, stated := qualities[coding]
		if !stated {
			quality, stated = qualities[anyOther]
		}
		return quality, stated
	}
	plain, plainIsStated := qualityOf(transport.None)
	best, _ := qualityOf(transport.Gzip)
	coding = transport.Gzip
	// zstd wins a tie only if the client names it, since more clients read gzip.
	if quality, _ := qualityOf(transport.Zstd); quality > best || qualities[transport.Zstd] == best {
		coding, best = transport.Zstd, quality
	}
	if best == 0 || best < plain {
		return transport.None, false
	}
	return coding, plainIsStated && plain == 0
}

// chooseCoding returns the coding for an answer, and makes its header say so.
func (s Server) chooseCoding(header http.Header, r *http.Request, status int, small bool) transport.Compression {
	if !s.Compress {
		return transport.None
	}
	varyBy(header, "Accept-Encoding")
	coding, required := acceptedCoding(r.Header)
	middlewareCompresses := header.Get("Content-Encoding") != ""
	hasWholeBody := status != http.StatusNoContent && status != http.StatusPartialContent && status != http.StatusNotModified
	if coding == transport.None || middlewareCompresses || !hasWholeBody || small && !required {
		return transport.None
	}
	header.Set("Content-Encoding", string(coding))
	header.Del("Content-Length")
	// A strong tag stands for exact bytes, and the handler has not seen these (RFC 9110, section 8.8.1).
	if tag := header.Get("ETag"); strings.HasPrefix(tag, `"`) {
		header.Set("ETag", "W/"+tag)
	}
	return coding
}

type compressor interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

type decompressor interface {
	io.Reader
	Reset(io.Reader) error
}

// The options are constant, so the constructors cannot fail. With a concurrency of 1, zstd starts no goroutine.
var (
	compressors = map[transport.Compression]*sync.Pool{
		transport.Gzip: {New: func() any { return gzip.NewWriter(nil) }},
		transport.Zstd: {New: func() any {
			w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(streamWindow))
			return w
		}},
	}
	decompressors = map[transport.Compression]*sync.Pool{
		transport.Gzip: {New: func() any { return new(gzip.Reader) }},
		transport.Zstd: {New: func() any {
			r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
			return r
		}},
	}
)

// A plainReader reads a compressed body. It returns io.EOF only if both the compressed data and the body have ended properly.
type plainReader struct {
	source       source
	coding       transport.Compression
	decompressor decompressor // It is nil until the first Read.
	err          error
}

// A source remembers what a body has given. zstd takes an empty body, or one that breaks between frames, for a complete one.
type source struct {
	body     io.Reader
	hadBytes bool
	failure  error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	s.hadBytes = s.hadBytes || n > 0
	if err != nil && err != io.EOF {
		s.failure = err
	}
	return n, err
}

// decompress returns a reader of what a body in gzip or zstd holds. The caller must release it.
func decompress(body io.Reader, coding transport.Compression) *plainReader {
	return &plainReader{source: source{body: body}, coding: coding}
}

func (r *plainReader) Read(p []byte) (int, error) {
	if r.decompressor == nil {
		r.decompressor = decompressors[r.coding].Get().(decompressor)
		r.err = r.explain(r.decompressor.Reset(&r.source))
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.decompressor.Read(p)
	r.err = r.explain(err)
	return n, r.err
}

// explain turns the decompressor's error into the reader's.
func (r *plainReader) explain(err error) error {
	ended := err == io.EOF //nolint:errorlint // An error that wraps io.EOF is a failure.
	switch {
	case err == nil:
		return nil
	case r.source.failure != nil:
		return r.source.failure
	case ended && r.source.hadBytes:
		return io.EOF
	case ended:
		err = io.ErrUnexpectedEOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errWindow
	}
	return fmt.Errorf("%w: %s: %w", errDamaged, r.coding, err)
}

func (r *plainReader) release() {
	r.source.body = nil // The pooled decompressor still points at the source.
	if r.decompressor != nil {
		decompressors[r.coding].Put(r.decompressor)
	}
}
