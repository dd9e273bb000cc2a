package scrub

import (
	"strconv"

	"github.com/marshalyard/yard/internal/wire/binwire"
)

// timestampExtension is MessagePack's own type for a time, which holds only numbers.
const timestampExtension = -1

// binary walks the CBOR or MessagePack value at i, which must be well formed, and returns the index after it.
func (f *finder) binary(format binwire.Format, i int, p place) (int, error) {
	if p.depth > maxDepth {
		return 0, errTooDeep
	}
	h, i, fault := format.Head(f.data, i)
	switch {
	case fault != nil:
		return 0, fault
	case h.Kind == binwire.Tag:
		p.depth++
		return f.binary(format, i, p)
	case h.IsContainer() || h.Indefinite:
		return f.binaryChildren(format, h, i, p)
	case !h.HasContent():
		return i, nil
	}
	end := i + int(h.N)
	isTime := h.Kind == binwire.Extension && h.Type == timestampExtension && h.N <= 12
	if !isTime {
		f.add(identity{text: string(f.data[i:end]), isBytes: h.Kind != binwire.Text}, span{start: i, end: end, field: p.field})
	}
	return end, nil
}

// binaryChildren walks the entries of a map, the elements of an array, or the pieces of a string of indefinite length.
func (f *finder) binaryChildren(format binwire.Format, h binwire.Head, i int, p place) (int, error) {
	for done := 0; ; done++ {
		next, hasMore := h.More(f.data, i, done)
		if !hasMore {
			return next, nil
		}
		var err error
		inner := p.element(done)
		if h.Kind == binwire.Map {
			if inner, next, err = f.binaryKey(format, next, p); err != nil {
				return 0, err
			}
		}
		if i, err = f.binary(format, next, inner); err != nil {
			return 0, err
		}
	}
}

// binaryKey walks the key at i. It returns the place of its value, and the index of that.
func (f *finder) binaryKey(format binwire.Format, i int, p place) (place, int, error) {
	h, start, fault := format.Head(f.data, i)
	if fault != nil {
		return place{}, 0, fault
	}
	isString := h.Kind == binwire.Text || h.Kind == binwire.Bytes
	if isString && !h.Indefinite {
		end := start + int(h.N)
		key := string(f.data[start:end])
		inner, isField := p.member(key)
		if !isField {
			id := identity{text: key, isBytes: h.Kind == binwire.Bytes}
			f.addKey(id, span{start: start, end: end, field: p.field}, p.owner())
		}
		return inner, end, nil
	}
	name := ""
	switch h.Kind { // A tag can give a field an integer for a key.
	case binwire.Uint:
		name = strconv.FormatUint(h.N, 10)
	case binwire.NegInt:
		name = "-" + strconv.FormatUint(h.N+1, 10)
	default:
	}
	inner, _ := p.member(name)
	end, err := f.binary(format, i, place{field: p.field, depth: p.depth + 1})
	return inner, end, err
}
