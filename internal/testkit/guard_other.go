//go:build !unix

package testkit

import "testing"

// Guarded skips the test: guard pages are made with mmap.
func Guarded(t testing.TB, _ int) []byte {
	t.Helper()
	t.Skip("guard pages need a Unix system")
	return nil
}
