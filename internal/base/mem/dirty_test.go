package mem

import "testing"

var kept []byte

// If a Builder's String were a copy, it would hold one byte, and Dirty's slice would run past it.
func TestDirtyMemoryIsOneAllocationThatIsAllItsOwn(t *testing.T) {
	const size = 3456
	if n := testing.AllocsPerRun(100, func() { kept = Dirty(size) }); n != 1 {
		t.Fatalf("%v allocations", n)
	}
	blocks := make([][]byte, 200)
	for i := range blocks {
		blocks[i] = Dirty(size)
		for j := range size {
			blocks[i][j] = byte(i)
		}
	}
	for i, block := range blocks {
		for j, b := range block {
			if b != byte(i) {
				t.Fatalf("byte %d of block %d is also block %d's", j, i, b)
			}
		}
	}
}
