package jsonengine

import (
	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// members decodes the object at a tape index into a struct. The common kinds of
// field are spelled out here, because a call for each would cost more than the work.
// After a call that may reach an unmarshaler it must read d.Tape again, which may have moved.
func (d *decoder) members(t *typeinfo.Type, r mem.Ref, start int) int {
	var seen uint64 // It has a bit for each required field that the object has had.
	entries := d.Tape[:start+d.Tape[start].Size()]
	i, expected := start+tape.ContainerLen, t.Names.First()
	for i < len(entries) {
		// Find the key's member. Keys mostly come in the order of the fields, so try the next
		// field first, then a guess from the key's bytes, and only then the full look-up. The
		// first two load whole words, and so need 16 bytes of text from the key's start.
		in, key, m := mem.View(d.Text), entries[i], expected
		from, size := key.Offset(), key.Size()
		matches := key.Tag() == tape.String && from+16 <= len(d.Text)
		if matches && !m.StartsAt(in, from, size) {
			first, last := typeinfo.NameWords(in, from, size)
			m = t.Names.Guess(first, last, size)
			matches = m.StartsAt(in, from, size)
		}
		if matches && m.EndsAt(in, from+size) {
			i++
		} else {
			m, i = d.lookUp(t, r, i)
			if m == nil {
				entries = d.Tape[:len(entries)]
				continue
			}
		}
		expected = m.Next
		if m.Required {
			seen |= m.Field.Required
		}

		// Decode its value. A case that breaks leaves the value to the general code below.
		p, e := r.Field(m.Offset), entries[i]
		switch m.Kind {
		case typeinfo.String:
			from, size := e.Offset(), e.Size()
			if e.Tag() != tape.String || m.Quoted || d.badUTF8 {
				break
			}
			var text string
			if size <= longestInline && d.slab.CanCopy(size, from+size, len(d.Text)) {
				text = mem.String(d.slab.Copy(in, from, size))
			} else {
				text = d.slab.Text(d.Text[from : from+size])
			}
			if m.Pointer {
				d.slab.SetTextThrough(m.Type, p, text)
			} else {
				p.SetText(text)
			}
			i++
			continue
		case typeinfo.Int, typeinfo.Uint:
			length, fraction, sign := e.Shape()
			if e.Tag() != tape.ShortNumber || m.Quoted || fraction != 0 {
				break
			}
			if e.Offset() < decimal.Lead {
				break // Digits would read before the start of the text.
			}
			x := (decimal.Digits(in, e.Offset()+length, length-sign) ^ -uint64(sign)) + uint64(sign)
			if !engine.FitsWithSign(m.Kind, m.Size, x, -uint64(sign)) {
				break
			}
			if m.Pointer {
				p = d.slab.Pointee(m.Type, p)
			}
			p.SetInteger(m.Size, x)
			i++
			continue
		case typeinfo.Bool:
			if e.Tag() != tape.Bool || m.Quoted {
				break
			}
			if m.Pointer {
				p = d.slab.Pointee(m.Type, p)
			}
			p.SetBool(isTrue(e))
			i++
			continue
		case typeinfo.Float64:
			if !isNumber(e) || m.Quoted || m.Pointer {
				break
			}
			if x, ok := d.Float(e); ok {
				p.SetFloat64(x)
				i++
				continue
			}
		case typeinfo.Struct:
			if e.Tag() != tape.Object {
				break
			}
			if m.Pointer {
				if !d.slab.SpendOnPointee(m.Type, p) {
					break
				}
				p = d.slab.Pointee(m.Type, p)
			}
			i = d.members(m.Type, p, i)
			entries = d.Tape[:len(entries)]
			continue
		case typeinfo.Slice:
			if e.Tag() != tape.Array {
				break
			}
			i = d.slice(m.Type, p, i)
			entries = d.Tape[:len(entries)]
			continue
		default:
		}
		switch {
		case m.Quoted || m.Kind == typeinfo.Unsupported:
			i = d.field(t, m.Field, r, i)
		case m.Pointer && e.Tag() == tape.Null && p.IsNil():
			i++
		default:
			i = d.value(m.Field.Type, p, i)
		}
		entries = d.Tape[:len(entries)]
	}
	if d.failure != nil {
		d.addField(t, start)
	} else if seen != t.Required {
		d.note(start, engine.Missing(jsonwire.Format, t, seen))
	}
	return i
}

// field decodes any field of the struct at r, also one that lies behind an embedded pointer or has the string option.
func (d *decoder) field(t *typeinfo.Type, f *typeinfo.Field, r mem.Ref, i int) int {
	if !d.slab.SpendOnEmbedded(f, r) {
		return d.overspent(i)
	}
	place, ok := f.Reach(r)
	switch {
	case !ok:
		d.unreachable(t, f, i)
		return d.skip(i)
	case f.Quoted:
		return d.quoted(f.Type, place, i)
	}
	return d.value(f.Type, place, i)
}

// lookUp returns the member for the key at i and the index of its value, or nil and the index after that value.
func (d *decoder) lookUp(t *typeinfo.Type, r mem.Ref, i int) (*typeinfo.Member, int) {
	name, value := d.borrow(i), d.skip(i)
	if f := t.Lookup(name); f != nil {
		return t.Names.Member(f), value
	}
	if t.Rest != nil {
		return nil, d.rest(t, r, i)
	}
	if d.options.DisallowUnknownFields {
		d.unknownField(i)
	}
	return nil, d.skip(value)
}
