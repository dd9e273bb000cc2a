package simd

import (
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
)

// minifyBatch bounds one call of assembly, which the runtime cannot preempt.
const minifyBatch = 256 << 10

// AppendMinified appends src, which must be valid JSON, without the white space
// between its tokens. It may use len(src) bytes of dst's spare capacity as scratch.
func AppendMinified(dst, src []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, len(src))[:n+len(src)]
	if active == Plain {
		return dst[:n+minifyPlain(dst[n:], src)]
	}
	var c carry
	for len(src) >= blockBytes {
		batch := min(len(src), minifyBatch) &^ (blockBytes - 1)
		n += minifyBlocks(&dst[n], src[:batch], &c)
		src = src[batch:]
	}
	// The kernels drop the zeros that pad the last block, as they do white space.
	var in, out [blockBytes]byte
	copy(in[:], src)
	return append(dst[:n], out[:minifyBlocks(&out[0], in[:], &c)]...)
}

// minifyPlain is the twin of the assembly, and returns the length of its output. dst must be as
// long as src, and all of it may be written.
func minifyPlain(dst, src []byte) int {
	in, out := mem.View(src), mem.View(dst)
	n, end := 0, len(src)
	// Each inner loop copies a word, and keeps it up to the first byte that matters.
	for i := 0; i < end; {
		c := in.At(i)
		i++
		if c <= ' ' {
			for i+8 <= end && in.At(i) == ' ' {
				i += First(in.Uint64(i) ^ ' '*eachByte)
			}
			continue
		}
		dst[n] = c
		n++
		for kept := 8; c-'0' <= 9 && kept == 8 && i+8 <= end; {
			w := in.Uint64(i)
			out.PutUint64(n, w)
			kept = First((w - '#'*eachByte) & topBits) // Keep what comes before a space or a quote.
			i, n = i+kept, n+kept
		}
		for inString := c == '"'; inString && i < end; {
			if i+8 <= end {
				w := in.Uint64(i)
				out.PutUint64(n, w)
				marks := Equal(w, '"') | Equal(w, '\\')
				if marks == 0 {
					i, n = i+8, n+8
					continue
				}
				i, n = i+First(marks), n+First(marks)
			}
			c = in.At(i)
			dst[n], inString = c, c != '"'
			i, n = i+1, n+1
			if c == '\\' && i < end {
				dst[n] = in.At(i)
				i, n = i+1, n+1
			}
		}
	}
	return n
}
