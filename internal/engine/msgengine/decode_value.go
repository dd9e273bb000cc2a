package msgengine

import (
	"bytes"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// shortText is the most bytes that are copied without a loop or a call. That many are copied whatever the length.
const shortText = 32

// textMasks has, from the index shortText-n on, the top bits of n bytes and then zeros.
var textMasks = [2 * shortText]byte(append(bytes.Repeat([]byte{0x80}, shortText), make([]byte, shortText)...))

// isShort reports whether the n bytes at i are not empty, and may be copied by copyShort.
func (d *decoder) isShort(i, n int) bool {
	return uint(n-1) < shortText && i+shortText <= len(d.data) && d.Used+shortText < len(d.Chunk)
}

// copyShort returns the place of a copy of the n bytes at i.
func (d *decoder) copyShort(i, n int) mem.Ref {
	to := mem.View(d.Chunk).Place(d.Used)
	*mem.As[[2][2]uint64](to) = *mem.As[[2][2]uint64](d.view.Place(i))
	d.Used += n
	return to
}

// text stores the n bytes at i as a string.
func (d *decoder) text(place mem.Ref, i, n int, checkUTF8 bool) int {
	if !d.isShort(i, n) {
		return d.longText(place, i, n, checkUTF8)
	}
	in, masks := d.view.Place(i), mem.View(textMasks[:]).Place(shortText-n)
	a, b, c, e := in.Word(0), in.Word(8), in.Word(16), in.Word(24)
	if a&masks.Word(0)|b&masks.Word(8)|c&masks.Word(16)|e&masks.Word(24) != 0 && checkUTF8 {
		return d.longText(place, i, n, checkUTF8)
	}
	to := mem.View(d.Chunk).Place(d.Used)
	*mem.As[[4]uint64](to) = [4]uint64{a, b, c, e}
	d.Used += n
	place.SetTextAt(to, n)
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
	case d.isShort(i, n):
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
