package pbengine

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// delimit writes at start the length of what follows it up to end. One byte was left
// for that, so longer contents move; it costs less than measuring everything first.
// It returns the new end. It passes on an end of -1, so a call that can fail may be its argument.
func (e *encoder) delimit(start, end int) int {
	if end < 0 {
		return end
	}
	length := end - start - 1
	more := pbwire.VarintLen(uint64(length)) - 1
	if more > 0 {
		if e.isDeep {
			e.postpone(start, length)
			return end
		}
		e.Room(end, 0)
		e.moved += copy(e.Buffer[start+1+more:], e.Buffer[start+1:end])
	}
	for i := range more {
		e.Buffer[start+i] = byte(length) | 0x80
		length >>= 7
	}
	e.Buffer[start+more] = byte(length)
	return end + more
}

// To move the contents at each level would take quadratic time for a deep value.
// So inside callDeep the long lengths are only noted, and one pass then makes room for them all.

// A longLength is a length that needs more than the one byte that was left for it.
type longLength struct {
	at     int
	length int // It includes what the long lengths inside will add.
	added  int // It is how many bytes this one and all that were noted before it will add.
}

// postpone notes the length for the byte at start, which so far is followed by written bytes.
func (e *encoder) postpone(start, written int) {
	noted := e.longLengths
	addedBefore := func(i int) int {
		if i == 0 {
			return 0
		}
		return noted[i-1].added
	}
	// A length is noted when its contents end, so those inside this one are the last in the list.
	firstInside := sort.Search(len(noted), func(i int) bool { return noted[i].at > start })
	added := addedBefore(len(noted))
	length := written + added - addedBefore(firstInside)
	added += pbwire.VarintLen(uint64(length)) - 1
	e.longLengths = append(noted, longLength{start, length, added})
}

// insertLengths writes the lengths that postpone has noted in the output up to end, and returns the new end.
func (e *encoder) insertLengths(end int) int {
	noted := e.longLengths
	if end < 0 || len(noted) == 0 {
		return end
	}
	shift := noted[len(noted)-1].added
	newEnd := end + shift
	e.Reserve(newEnd)
	slices.SortFunc(noted, func(x, y longLength) int { return y.at - x.at })
	for _, l := range noted {
		e.moved += copy(e.Buffer[l.at+1+shift:], e.Buffer[l.at+1:end])
		shift -= pbwire.VarintLen(uint64(l.length)) - 1
		binary.PutUvarint(e.Buffer[l.at+shift:], uint64(l.length))
		end = l.at
	}
	e.longLengths = noted[:0]
	return newEnd
}
