package mem

// Overlap reports whether x and y share any memory.
func Overlap(x, y []byte) bool {
	return len(x) > 0 && len(y) > 0 &&
		address(x) < address(y)+uintptr(len(y)) && address(y) < address(x)+uintptr(len(x))
}

// CopyOverrun is how far CopyOver may read and write past what it copies.
const CopyOverrun = 32
