//go:build !amd64 || purego || nounsafe

package program

// HasKernel reports whether Run may be called.
func HasKernel() bool { return false }

// Run is not to be called in this build.
func (Kernel) Run(*State, []byte) { panic("program: this build has no kernel") }
