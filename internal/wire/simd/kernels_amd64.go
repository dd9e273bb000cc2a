//go:build !purego && !nounsafe

package simd

import (
	"golang.org/x/sys/cpu"

	"github.com/marshalyard/yard/internal/wire/tape"
)

// best returns the fastest level that this processor can run.
func best() Level {
	x := &cpu.X86
	runsAVX2 := x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasPCLMULQDQ && x.HasPOPCNT
	// VBMI2 also rules out the older processors that slow down for 512-bit work.
	runsAVX512 := x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VBMI && x.HasAVX512VBMI2
	switch {
	case !runsAVX2:
		return Plain
	case runsAVX512:
		return AVX512
	default:
		return AVX2
	}
}

// fastPEXT is false for AMD's processors before Zen 3, which run that instruction in microcode.
// They are also the only ones that have AVX2 without ERMS.
var fastPEXT = cpu.X86.HasERMS

func parseBatch(data []byte, b *tape.Builder, c *carry) tape.Status {
	if active == AVX512 {
		return parseAVX512(data, b, c)
	}
	return parseAVX2(data, b, c)
}

func validateBatch(data []byte, b *tape.Builder, c *carry) tape.Status {
	if active == AVX512 {
		return validateAVX512(data, b, c)
	}
	return validateAVX2(data, b, c)
}

func followBatch(data []byte, b *tape.Builder, c *carry, t *trail) tape.Status {
	if active == AVX512 {
		return followAVX512(data, b, c, t)
	}
	return followAVX2(data, b, c, t)
}

func minifyBlocks(dst *byte, src []byte, c *carry) int {
	if active == AVX512 {
		return minifyAVX512(dst, src, c)
	}
	return minifyAVX2(dst, src, c)
}

//go:noescape
func unescapeAVX512(dst *byte, src []byte) (read, written int)

//go:noescape
func parseAVX2(data []byte, b *tape.Builder, carry *carry) tape.Status

//go:noescape
func parseAVX512(data []byte, b *tape.Builder, carry *carry) tape.Status

//go:noescape
func validateAVX2(data []byte, b *tape.Builder, carry *carry) tape.Status

//go:noescape
func validateAVX512(data []byte, b *tape.Builder, carry *carry) tape.Status

//go:noescape
func followAVX2(data []byte, b *tape.Builder, carry *carry, trail *trail) tape.Status

//go:noescape
func followAVX512(data []byte, b *tape.Builder, carry *carry, trail *trail) tape.Status

//go:noescape
func nextKeyAVX2(text []byte, s *search, keys *KeyFilter) int

//go:noescape
func passCommasAVX2(text []byte, s *search) int

//go:noescape
func plainRunAVX2(text []byte, pos int) (end int, ascii bool)

//go:noescape
func minifyAVX2(dst *byte, src []byte, carry *carry) int

//go:noescape
func minifyAVX512(dst *byte, src []byte, carry *carry) int

//go:noescape
func checkTextAVX2(dst *byte, src string) int

//go:noescape
func checkTextAVX512(dst *byte, src string) int

//go:noescape
func copyTextAVX512(dst *byte, src string) int

//go:noescape
func copyTextAVX2(dst *byte, src string) bool

//go:noescape
func escapeAVX2(dst []byte, n int, src string, rawHTML bool) int

//go:noescape
func varintsAVX512(dst *byte, src []byte) (read, written int)

//go:noescape
func pairAVX2(text []byte, p *Pairing, carry *carry)

//go:noescape
func varintsAVX2(dst *byte, src []byte, length int) (read, written int)
