package binwire

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// Content returns the bytes after a head that HasContent and ends at i, and the index
// after them. They are part of data, unless the item came in pieces. CBOR's strings
// must be UTF-8; MessagePack allows any bytes.
func (f Format) Content(data []byte, h Head, i int) (content []byte, next int, err *fault.Error) {
	if !h.Indefinite {
		if h.N > uint64(len(data)-i) {
			return nil, i, f.Truncated(data)
		}
		content = data[i : i+int(h.N)]
		if f == CBOR && h.Kind == Text && !simd.ValidBytes(content) {
			return nil, i, fault.At(i, fault.InvalidUTF8(f.String(), fault.ErrSyntax))
		}
		return content, i + len(content), nil
	}
	for content = []byte{}; ; {
		piece, next, err := f.head(data, i)
		switch {
		case err != nil || piece.Kind == Break:
			return content, next, err
		case piece.Kind != h.Kind || piece.Indefinite:
			return nil, i, f.malformed(i, "a wrong piece in a string of indefinite length")
		}
		var more []byte
		if more, i, err = f.Content(data, piece, next); err != nil {
			return nil, i, err
		}
		content = append(content, more...)
	}
}

// More reports whether an array or map has a child after the first done, and
// returns where that starts, or else where the container ends.
func (h Head) More(data []byte, i, done int) (int, bool) {
	if !h.Indefinite {
		return i, uint64(done) < h.N
	}
	if i < len(data) && data[i] == BreakByte {
		return i + 1, false
	}
	return i, true
}

// Skip checks the value at data[i] and returns the index after it. room is how many
// more levels may nest, out of limit.
func (f Format) Skip(data []byte, i, room, limit int) (int, *fault.Error) {
	h, next, err := f.Head(data, i)
	switch {
	case err != nil:
		return i, err
	case h.HasContent():
		_, next, err = f.Content(data, h, next)
		return next, err
	case h.Kind < Array || h.Kind > Tag:
		return next, nil
	case room == 0:
		return i, fault.At(i, fault.TooDeep(f.String(), limit))
	case h.Kind == Tag:
		return f.Skip(data, next, room-1, limit)
	}
	if !h.Indefinite && h.N <= uint64(len(data)) {
		return f.skipItems(data, next, h.items(), room-1, limit)
	}
	for done := 0; err == nil; done++ {
		var more bool
		if next, more = h.More(data, next, done); !more {
			break
		}
		next, err = f.Skip(data, next, room-1, limit)
		if err == nil && h.Kind == Map {
			next, err = f.Skip(data, next, room-1, limit)
		}
	}
	return next, err
}

// items returns how many items follow the head of an array or a map of definite length.
func (h Head) items() uint64 {
	if h.Kind == Map {
		return 2 * h.N
	}
	return h.N
}

// skipItems is Skip for a run of values. It passes over the common scalars itself.
func (f Format) skipItems(data []byte, i int, count uint64, room, limit int) (int, *fault.Error) {
	in, forms := mem.View(data), &headForms[f&1]
	for ; count > 0; count-- {
		if i+HeadRoom <= len(data) {
			form := &forms[in.At(i)]
			from := i + int(form.length)
			if form.kind == Text {
				length := form.number(in, i)
				// IsASCII reads up to eight bytes past the text.
				isReadable := length < uint64(len(data)-from) && from+int(length)+8 <= len(data)
				if isReadable && (f != CBOR || simd.IsASCII(in, from, int(length))) {
					i = from + int(length)
					continue
				}
			} else if form.length != 0 && (form.kind <= NegInt || form.kind >= Float) {
				i = from
				continue
			}
		}
		var err *fault.Error
		i, err = f.Skip(data, i, room, limit)
		if err != nil {
			return i, err
		}
	}
	return i, nil
}

// Check returns an error unless data is exactly one value.
func (f Format) Check(data []byte) *fault.Error {
	end, err := f.Skip(data, 0, fault.MaxDepth, fault.MaxDepth)
	if err == nil && end < len(data) {
		return f.Trailing(data, end)
	}
	return err
}
