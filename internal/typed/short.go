package typed

import "github.com/marshalyard/yard/internal/mem"

// PutShort copies a string of up to 16 bytes to out[n:], and returns its bytes ORed into a word.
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

// asciiMasks has, for each length, the top bits of that many bytes.
var asciiMasks = func() (masks [32][2]uint64) {
	for length := range 17 {
		for i := range length {
			masks[length][i/8] |= 0x80 << (i % 8 * 8)
		}
	}
	return masks
}()

// IsShortASCII reports whether it can tell, with two loads, that a string in an input of the given size is ASCII.
func IsShortASCII(in mem.Bytes, from, length, size int) bool {
	masks := &asciiMasks[length&31]
	return length <= 16 && from+16 <= size && in.Uint64(from)&masks[0]|in.Uint64(from+8)&masks[1] == 0
}
