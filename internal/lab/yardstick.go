package lab

import (
	"time"

	"github.com/marshalyard/yard/internal/lab/clock"
)

// YardstickVersion names the yardstick, which is a fixed piece of work that is timed beside each turn, in the same process. It tells
// how fast the machine was at that moment, so that the times of two runs can be compared.
//
// It is a toy codec, since a busy neighbour slows such code more than it slows plain arithmetic. It calls no
// library, so that no upgrade changes it, and allocates nothing, so that the heap's size does not matter.
// Stored reports hold times in yardsticks: any change to the work needs a new YardstickVersion.
const YardstickVersion = 1

const (
	toyRecords = 24
	toyPasses  = 160
)

// A toyRecord is what the yardstick writes and reads.
type toyRecord struct {
	name   []byte
	number uint64
}

// timeYardstick does the fixed work and returns its CPU time, which is at least a nanosecond.
func timeYardstick() time.Duration {
	var buffer [toyRecords * 64]byte
	toyTrip(buffer[:0]) // This brings the code back into the processor's caches.
	start := clock.CPU()
	for range toyPasses {
		toyTrip(buffer[:0])
	}
	return max(clock.CPU()-start, 1)
}

var toyText = []byte("a fixed piece of work, with names of many lengths")

// toyTrip writes the records, reads them back, and returns a checksum of what it read.
//
//go:noinline
func toyTrip(text []byte) (sum uint64) {
	for i := range toyRecords {
		text = appendToy(text, toyRecord{name: toyText[i : i+3+i*7%20], number: 1 << (i * 5 % 37)})
	}
	for len(text) > 0 {
		var r toyRecord
		r, text = consumeToy(text)
		sum = sum*31 + r.number + uint64(len(r.name))
	}
	return sum
}

// appendToy appends a record in the form "name":number; to text.
//
//go:noinline
func appendToy(text []byte, r toyRecord) []byte {
	text = append(text, '"')
	for _, c := range r.name {
		if c == ',' || c < ' ' {
			text = append(text, '\\')
		}
		text = append(text, c)
	}
	text = append(text, '"', ':')
	var digits [20]byte
	first := len(digits)
	for n := r.number; n > 0; n /= 10 {
		first--
		digits[first] = byte('0' + n%10)
	}
	text = append(text, digits[first:]...)
	return append(text, ';')
}

// consumeToy reads the record that text starts with, and returns it with the rest of text.
//
//go:noinline
func consumeToy(text []byte) (r toyRecord, rest []byte) {
	i := 1
	for text[i] != '"' {
		if text[i] == '\\' {
			i++
		}
		i++
	}
	r.name = text[1:i]
	for i += 2; text[i] != ';'; i++ {
		r.number = r.number*10 + uint64(text[i]-'0')
	}
	return r, text[i+1:]
}
