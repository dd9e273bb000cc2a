package simd

// HasVarints reports whether Varints may be called. Its twin is the Protobuf decoder's own loop.
func HasVarints() bool { return active == AVX512 || active == AVX2 && fastPEXT }

// Varints decodes the packed varints of src[:length] into 64-bit words, for which dst must have
// room. It may read the rest of src.
//
// It may stop early, and always stops at or before a malformed varint, so the caller must decode
// whatever it has not read. The words of dst after those that it reports may then hold anything.
func Varints(dst, src []byte, length int) (read, written int) {
	length = min(length, textLimit)
	if active == AVX512 {
		return varintsAVX512(&dst[0], src[:length])
	}
	return varintsAVX2(&dst[0], src, length)
}
