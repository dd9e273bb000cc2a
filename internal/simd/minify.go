package simd

import (
	"slices"

	"github.com/marshalyard/yard/internal/mem"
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

// minifyPlain is the twin of the assembly. dst must be as long as src.
func minifyPlain(dst, src []byte) int {
	var inString, escaped bool
	in, out := mem.View(src), mem.View(dst)
	n := 0
	for i := 0; i < len(src); {
		// Copy a word, and keep it up to the first byte that needs a decision.
		if i+8 <= len(src) && !escaped {
			w := in.Uint64(i)
			out.PutUint64(n, w)
			marks := Equal(w, '"')
			if inString {
				marks |= Equal(w, '\\')
			} else {
				marks |= (w - '!'*eachByte) & topBits
			}
			if marks == 0 {
				i, n = i+8, n+8
				continue
			}
			i, n = i+First(marks), n+First(marks)
		}
		c := in.At(i)
		i++
		if !inString && c <= ' ' {
			for i+8 <= len(src) && in.At(i) == ' ' {
				i += First(in.Uint64(i) ^ ' '*eachByte)
			}
			continue
		}
		dst[n] = c
		n++
		if !escaped && c == '"' {
			inString = !inString
		}
		escaped = !escaped && c == '\\'
	}
	return n
}
