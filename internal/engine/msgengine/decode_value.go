package msgengine

import (
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// shortText is the most bytes that are copied without a loop or a call. That many are copied whatever the length.
const shortText = 32

// textMasks has, for each length, the top bits of that many bytes.
var textMasks = func() (masks [shortText + 1][4]uint64) {
	for i := range shortText {
		masks[i+1] = masks[i]
		masks[i+1][i/8] |= 0x80 << (i % 8 * 8)
	}
	return masks
}()

// canCopyShort reports whether the input has shortText bytes from i on, and the chunk has room for as many.
func (d *decoder) canCopyShort(i int) bool {
	return i+shortText <= len(d.padded) && d.Used+shortText < len(d.Chunk)
}

// isASCII reports whether the n bytes at i are ASCII. It may be called when copyShort may.
func (d *decoder) isASCII(i, n int) bool {
	in, masks := mem.As[[4]uint64](d.view.Place(i)), &textMasks[n]
	return in[0]&masks[0]|in[1]&masks[1]|in[2]&masks[2]|in[3]&masks[3] == 0
}

// copyShort returns the place of a copy of the n bytes at i. canCopyShort must be true, and n from 1 to shortText.
func (d *decoder) copyShort(i, n int) mem.Ref {
	to := mem.View(d.Chunk).Place(d.Used)
	d.Used += n
	to.Copy32(d.view.Place(i))
	return to
}

// text stores the n bytes at i as a string.
func (d *decoder) text(place mem.Ref, i, n int, checkUTF8 bool) int {
	if uint(n-1) >= shortText || !d.canCopyShort(i) || checkUTF8 && !d.isASCII(i, n) {
		return d.longText(place, i, n, checkUTF8)
	}
	place.SetTextAt(d.copyShort(i, n), n)
	return i + n
}

// longText is text for any string.
func (d *decoder) longText(place mem.Ref, i, n int, checkUTF8 bool) int {
	source := d.data[i : i+n]
	switch {
	case !checkUTF8 || n == 0:
		place.SetText(d.Text(source))
	case d.Used+n+simd.Overrun <= len(d.Chunk):
		if !simd.CopyText(d.Chunk, d.Used, mem.String(source)) {
			return d.fail(errInvalidUTF8())
		}
		place.SetTextAt(mem.View(d.Chunk).Place(d.Used), n)
		d.Used += n
	case simd.ValidBytes(source):
		place.SetText(d.Text(source))
	default:
		return d.fail(errInvalidUTF8())
	}
	return i + n
}

// bytes stores a copy of the n bytes at i, with no spare capacity.
func (d *decoder) bytes(place mem.Ref, i, n int, emptyIsNil bool) int {
	switch {
	case uint(n-1) < shortText && d.canCopyShort(i):
		place.SetSlice(d.copyShort(i, n), n, n)
	case n > 0:
		copied := d.Take(n)
		copy(copied, d.data[i:])
		place.SetBytes(copied)
	case emptyIsNil:
		place.SetBytes(nil)
	default:
		place.SetBytes([]byte{})
	}
	return i + n
}
