//go:build !linux

package trial

// capMemory leaves it to overCap.
func capMemory() error { return nil }
