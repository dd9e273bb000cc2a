package engine

import "github.com/marshalyard/yard/internal/base/mem"

// PutShort copies a string of up to 16 bytes to out[n:], and returns its bytes ORed into a word.
// For a string of one to three bytes it writes four, so out must have room for that.
func PutShort(out mem.Bytes, n int, s string) uint64 {
	in, size := mem.ViewString(s), len(s)
	switch {
	case size >= 8:
		low, high := in.Uint64(0), in.Uint64(size-8)
		out.PutUint64(n, low)
		out.PutUint64(n+size-8, high)
		return low | high
	case size >= 4:
		low, high := in.Uint32(0), in.Uint32(size-4)
		out.PutUint32(n, low)
		out.PutUint32(n+size-4, high)
		return uint64(low | high)
	case size > 0:
		w := uint32(in.At(0)) | uint32(in.At(size/2))<<8 | uint32(in.At(size-1))<<16
		out.PutUint32(n, w)
		return uint64(w)
	}
	return 0
}
