package scrub

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// A class is the characters that can stand for each other.
type class struct {
	script   *unicode.RangeTable
	category *unicode.RangeTable
	size     int // It is their length in UTF-8.
}

var (
	categories = []*unicode.RangeTable{
		unicode.Lu, unicode.Ll, unicode.L, unicode.Nd, unicode.N, unicode.M,
		unicode.Other_Alphabetic, unicode.Braille, // Unicode counts these, such as a letter in a circle, as symbols.
		unicode.Co, // Characters for private use spell rare Chinese and Japanese names.
		unicode.Cn, // What Go's tables do not have yet may be a letter.
	}
	// classes caches the members of each class. It maps a class to a []rune.
	classes sync.Map
)

// categoryOf returns nil for a character that stays: a space, a control character, punctuation or a symbol.
func categoryOf(c rune) *unicode.RangeTable {
	for _, category := range categories {
		if unicode.Is(category, c) {
			return category
		}
	}
	return nil
}

// character replaces one that is not ASCII.
func (r *replacer) character(c rune) rune {
	category := categoryOf(c)
	if category == nil {
		return c
	}
	k := class{category: category, size: utf8.RuneLen(c)}
	switch {
	case category == unicode.Cn && k.size > 2:
		k.script, k.category = unicode.Co, unicode.Co // It is a far smaller class.
	case category == unicode.Cn || category == unicode.Co:
		k.script = category // These have no script.
	default:
		k.script = r.scriptOf(c)
	}
	members := k.members()
	return members[r.random.IntN(len(members))]
}

func (r *replacer) scriptOf(c rune) *unicode.RangeTable {
	if r.script != nil && unicode.Is(r.script, c) {
		return r.script
	}
	for _, script := range unicode.Scripts {
		if unicode.Is(script, c) {
			r.script = script
			break
		}
	}
	return r.script
}

func (k class) members() []rune {
	if members, ok := classes.Load(k); ok {
		return members.([]rune)
	}
	var members []rune
	collect := func(low, high, stride rune) {
		for c := low; c <= high; c += stride {
			if utf8.RuneLen(c) == k.size && categoryOf(c) == k.category {
				members = append(members, c)
			}
		}
	}
	for _, r := range k.script.R16 {
		collect(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range k.script.R32 {
		collect(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	classes.Store(k, members)
	return members
}
