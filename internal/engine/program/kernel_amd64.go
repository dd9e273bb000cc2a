//go:build !purego && !nounsafe

package program

import "github.com/marshalyard/yard/internal/wire/simd"

// HasKernel reports whether Run may be called.
func HasKernel() bool { return simd.Active() != simd.Plain }

// Run goes on from s, and writes to buffer[s.N:]. It stops at the end, at an operation that it
// cannot run, or when fewer than Slack bytes of the buffer are left. The operation at
// which it stops has not begun. The indenting kernel also needs room for two margins past the buffer's end.
func (k Kernel) Run(s *State, buffer []byte) {
	switch k {
	case JSONKernel:
		runJSON(s, buffer)
	case CBORKernel:
		runCBOR(s, buffer)
	case MsgPackKernel:
		runMsgPack(s, buffer)
	case ProtobufKernel:
		runProtobuf(s, buffer)
	case IndentedJSONKernel:
		runIndentedJSON(s, buffer)
	}
}

//go:noescape
func runCBOR(s *State, buffer []byte)

//go:noescape
func runMsgPack(s *State, buffer []byte)

//go:noescape
func runJSON(s *State, buffer []byte)

//go:noescape
func runIndentedJSON(s *State, buffer []byte)

//go:noescape
func runProtobuf(s *State, buffer []byte)
