//go:build !amd64 || purego || nounsafe

package simd

import (
	"github.com/marshalyard/yard/internal/wire/tape"
)

func best() Level { return Plain }

const fastPEXT = false

const noKernels = "simd: this build has only the Plain level"

func parseBatch([]byte, *tape.Builder, *carry) tape.Status    { panic(noKernels) }
func validateBatch([]byte, *tape.Builder, *carry) tape.Status { panic(noKernels) }
func minifyBlocks(*byte, []byte, *carry) int                  { panic(noKernels) }
func varintsAVX512(*byte, []byte) (read, written int)         { panic(noKernels) }
func unescapeAVX512(*byte, []byte) (read, written int)        { panic(noKernels) }
func checkTextAVX2(*byte, string) int                         { panic(noKernels) }
func checkTextAVX512(*byte, string) int                       { panic(noKernels) }
func copyTextAVX512(*byte, string) int                        { panic(noKernels) }
func copyTextAVX2(*byte, string) bool                         { panic(noKernels) }
func escapeAVX2([]byte, int, string, bool) int                { panic(noKernels) }
func pairAVX2([]byte, *Pairing, *carry)                       { panic(noKernels) }
func varintsAVX2(*byte, []byte, int) (read, written int)      { panic(noKernels) }
func nextKeyAVX2([]byte, *search, *KeyFilter) int             { panic(noKernels) }
func plainRunAVX2([]byte, int) (end int, ascii bool)          { panic(noKernels) }
func passCommasAVX2([]byte, *search) int                      { panic(noKernels) }

func followBatch([]byte, *tape.Builder, *carry, *trail) tape.Status { panic(noKernels) }
