package envelope

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/transport"
)

// largestWindow bounds the memory that a zstd frame can ask for, whatever it holds.
const largestWindow = 32 << 20

// The options are constant, so the constructors cannot fail.
var (
	zstdWriter  = sync.OnceValue(func() *zstd.Encoder { w, _ := zstd.NewWriter(nil); return w })
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	zstdReaders = sync.Pool{New: func() any {
		r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		return r
	}}
)

// Compress appends data in gzip or zstd.
func Compress(dst, data []byte, method transport.Compression) []byte {
	if method == transport.Zstd {
		return zstdWriter().EncodeAll(data, dst)
	}
	out, w := bytes.NewBuffer(dst), gzipWriters.Get().(*gzip.Writer)
	w.Reset(out)
	_, _ = w.Write(data) // Writing to a Buffer cannot fail.
	_ = w.Close()
	w.Reset(nil)
	gzipWriters.Put(w)
	return out.Bytes()
}

// Decompress returns what data holds, in new memory. It fails as soon as that passes limit bytes.
func Decompress(data []byte, method transport.Compression, limit int) ([]byte, error) {
	var pool *sync.Pool
	switch method {
	case transport.Gzip:
		pool = &gzipReaders
	case transport.Zstd:
		pool = &zstdReaders
	default:
		return nil, fmt.Errorf(`%w: unknown compression "%s"`, transport.ErrEnvelope, display.Excerpt(string(method)))
	}
	r := pool.Get().(interface {
		io.Reader
		Reset(io.Reader) error
	})
	defer pool.Put(r)
	const usualRatio = 4
	out := bytes.NewBuffer(make([]byte, 0, min(usualRatio*len(data), limit)+bytes.MinRead))
	err := r.Reset(bytes.NewReader(data))
	if err == nil {
		_, err = out.ReadFrom(io.LimitReader(r, int64(limit)+1))
	}
	needsTooMuchMemory := errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
	switch {
	case out.Len() > limit || needsTooMuchMemory:
		return nil, fmt.Errorf("decompressed, %w", TooLarge(limit))
	case err != nil:
		return nil, fmt.Errorf("%w: damaged %s data: %v", transport.ErrEnvelope, method, err) //nolint:errorlint // Its io.EOF must not pass for the end of a stream.
	}
	return out.Bytes(), nil
}
