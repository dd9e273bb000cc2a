//go:build !amd64 || purego || nounsafe

package simd

import "github.com/marshalyard/yard/internal/tape"

func best() Level { return Plain }

const noKernels = "simd: this build has only the Plain level"

func parseBatch([]byte, *tape.Builder, *carry) tape.Status    { panic(noKernels) }
func validateBatch([]byte, *tape.Builder, *carry) tape.Status { panic(noKernels) }
func minifyBlocks(*byte, []byte, *carry) int                  { panic(noKernels) }
func unescapeAVX512(*byte, []byte) (read, written int)        { panic(noKernels) }
