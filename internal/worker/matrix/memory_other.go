//go:build !linux

package matrix

// capMemory leaves it to overCap.
func capMemory() error { return nil }
