package simd

// HasVarints reports whether Varints may be called. Its twin is the Protobuf decoder's own loop.
func HasVarints() bool { return active == AVX512 }

// Varints decodes packed varints from the start of src into 64-bit words, for which
// dst must have room. It may stop early, and does at one that is malformed.
func Varints(dst, src []byte) (read, written int) {
	return varintsAVX512(&dst[0], src[:min(len(src), textLimit)])
}
