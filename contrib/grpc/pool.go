package grpc

import (
	"sync"

	"google.golang.org/grpc/mem"
)

// pool has a size for each power of two from 2 KiB to 4 MiB, grpc-go's default limit on a message. grpc-go's own pool
// has none between 32 KiB and 1 MiB, and clears a whole buffer each time. The error is for exponents past an int's size.
var pool, _ = mem.NewBinaryTieredBufferPool(11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22)

// A scratch is where a message is encoded, before it is copied to a buffer of its size.
type scratch struct {
	empty []byte // It has no length, and as much capacity as earlier messages needed.
	idle  int    // How many messages in a row have used less than a quarter of that.
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// release gives the scratch back. message is the result of appending to it. One that has grown
// for a large message is dropped once only small ones follow, or they would pin it for good.
func (s *scratch) release(message []byte) {
	const alwaysKept, patience = 64 << 10, 16
	s.empty = message[:0]
	s.idle++
	if cap(message) <= alwaysKept || len(message) >= cap(message)/4 {
		s.idle = 0
	}
	if s.idle <= patience {
		scratches.Put(s)
	}
}
