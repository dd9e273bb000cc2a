package binwire

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// An IntegerForm says how to read the integer that starts with some byte. With a table
// of them, integers of mixed sizes and signs cost no mispredicted branch.
type IntegerForm struct {
	Length uint8 // It counts the first byte, and is 0 if that starts no integer.
	skip   uint8 // It is 0 if the value is in the first byte, and otherwise 1.
	shift  uint8 // It is the count of bits after the value, in a word that starts with it.
	// The value is masked with keep, which clears a head's type bits, and flipped with flip.
	// extend is all ones if it is in two's complement.
	keep, flip, extend int8
}

var integerForms = func() (forms [2][256]IntegerForm) {
	for format := range Format(len(forms)) {
		for c := range 256 {
			h, length, err := format.head([]byte{byte(c), 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF}, 0)
			if err != nil || h.Kind > NegInt {
				continue
			}
			form := IntegerForm{Length: uint8(length), skip: 1, shift: uint8(72 - 8*length), keep: -1}
			if length == 1 {
				form.skip, form.shift = 0, 56
			}
			if format == MsgPack {
				form.extend = -int8(h.Kind)
			} else {
				form.flip = -int8(h.Kind)
			}
			if format == CBOR && length == 1 {
				form.keep = 31
			}
			forms[format][c] = form
		}
	}
	return forms
}()

// IntegerForms returns the form for each first byte.
func (f Format) IntegerForms() *[256]IntegerForm { return &integerForms[f] }

// Read returns the low 64 bits of the integer at i, where nine bytes must be
// readable, and a word whose top bit is its sign.
func (f *IntegerForm) Read(in mem.Bytes, i int) (x, negative uint64) {
	w := bits.ReverseBytes64(in.Uint64(i + int(f.skip)))
	negative = uint64(int64(w) >> 63 & int64(f.extend))
	return (w^negative)>>(f.shift&63)&uint64(f.keep) ^ negative ^ uint64(f.flip), negative | uint64(f.flip)
}
