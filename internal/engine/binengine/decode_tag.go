package binengine

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// insideTag decodes the content of the tag at i, which starts at next.
func (d *decoder) insideTag(t *typeinfo.Type, r mem.Ref, i, next int) int {
	d.levels--
	if d.levels < 0 {
		return d.tooDeep(i)
	}
	next = d.value(t, r, next)
	d.levels++
	return next
}

// ignoringTag is insideTag for a tag that leaves the meaning alone. It refuses any other.
func (d *decoder) ignoringTag(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	content, _, err := d.format.Head(d.data, next)
	switch {
	case err != nil:
		return d.Fail(err)
	case binwire.IsTransparent(h.N, content):
		return d.insideTag(t, r, i, next)
	}
	cause := fmt.Sprintf("cannot decode %s into %v", h.Describe(), t.Go)
	hint := "the tag may change what its content means; use a RawMessage, or a type with UnmarshalCBOR"
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, cause, hint)))
}

// uuidText returns the usual text of the UUID that is the content of a tag, and the index after it.
func (d *decoder) uuidText(i int) (string, int) {
	h, next, err := d.format.Head(d.data, i)
	if err != nil {
		return "", d.Fail(err)
	}
	if h.Kind == binwire.Text {
		return d.text(h, next)
	}
	var b []byte
	if h.Kind == binwire.Bytes {
		b, next = d.content(h, next)
	}
	if len(b) != 16 {
		return "", d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, "malformed UUID", "tag 37 takes 16 bytes")))
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), next
}
