package scrub

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// emptyMessage returns a new value of t if that is a generated message, and otherwise nil.
func emptyMessage(t reflect.Type) any {
	if protomsg.KindOf(t) != protomsg.Generated {
		return nil
	}
	return reflect.New(t).Interface()
}

// json walks the value at or after i, which must be valid, and returns the index after it.
func (f *finder) json(i int, p place) (int, error) {
	if p.depth > maxDepth {
		return 0, errTooDeep
	}
	i = jsonwire.SkipSpace(f.data, i)
	switch f.data[i] {
	case '"':
		text, at := f.jsonString(i, p)
		f.add(identity{text: text}, at)
		return at.end + 1, nil
	case '{', '[':
		return f.jsonContainer(i, p)
	}
	for i < len(f.data) && !strings.ContainsRune(",]} \t\r\n", rune(f.data[i])) {
		i++
	}
	return i, nil
}

func (f *finder) jsonContainer(i int, p place) (int, error) {
	isObject := f.data[i] == '{'
	i++
	for n := 0; ; n++ {
		i = jsonwire.SkipSpace(f.data, i)
		switch f.data[i] {
		case '}', ']':
			return i + 1, nil
		case ',':
			i = jsonwire.SkipSpace(f.data, i+1)
		}
		var inner place
		if isObject {
			inner, i = f.jsonKey(i, p)
		} else {
			inner = p.element(n)
			f.path = append(f.path, strconv.Itoa(n))
		}
		var err error
		if i, err = f.json(i, inner); err != nil {
			return 0, err
		}
		f.path = f.path[:len(f.path)-1]
	}
}

// jsonKey reads the key at i and adds it to the path. It returns the place of its value, and the index after the colon.
func (f *finder) jsonKey(i int, p place) (place, int) {
	key, at := f.jsonString(i, p)
	f.path = append(f.path, key)
	inner, isField := p.member(key)
	if f.message != nil {
		// The descriptor decides. Struct tags do not show a oneof's fields, nor that the keys of a Struct are data.
		steps := slices.Clone(f.path)
		protomsg.Registered.HideData(f.message, steps)
		isField = steps[len(steps)-1] != "*"
		if isField {
			inner.field = key
		}
	}
	if !isField {
		f.addKey(identity{text: key}, at, p.owner())
	}
	return inner, jsonwire.SkipSpace(f.data, at.end+1) + 1
}

// jsonString reads the string whose opening quote is at i.
func (f *finder) jsonString(i int, p place) (string, span) {
	var text []byte
	end := i + 1
	for f.data[end] != '"' {
		if f.data[end] != '\\' {
			text = append(text, f.data[end])
			end++
			continue
		}
		c, size := readEscape(f.data[end:])
		text = utf8.AppendRune(text, c)
		end += size
	}
	return string(text), span{start: i + 1, end: end, isJSON: true, field: p.field}
}

// unitSize is the length of an escape such as \u00e9.
const unitSize = 6

// readEscape reads the valid escape at the start of raw. Half of a surrogate pair is U+FFFD.
func readEscape(raw []byte) (c rune, size int) {
	if raw[1] != 'u' {
		const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
		return rune(meanings[strings.IndexByte(letters, raw[1])]), 2
	}
	c = readUnit(raw)
	if !utf16.IsSurrogate(c) {
		return c, unitSize
	}
	if c = utf16.DecodeRune(c, readUnit(raw[unitSize:])); c != utf8.RuneError {
		return c, 2 * unitSize
	}
	return c, unitSize
}

// readUnit returns the number in the \u escape at the start of raw, or 0 if there is none.
func readUnit(raw []byte) rune {
	if len(raw) < unitSize || raw[0] != '\\' || raw[1] != 'u' {
		return 0
	}
	n, _ := strconv.ParseUint(string(raw[2:unitSize]), 16, 16) // The message has been validated.
	return rune(n)
}

// respell writes text to out, with an escape wherever the original has one. Each character
// of text must be as long in UTF-8 as the one that it replaces.
func respell(out, original []byte, text string) {
	for i := 0; i < len(original); {
		if original[i] != '\\' {
			out[i] = text[0]
			text = text[1:]
			i++
			continue
		}
		old, size := readEscape(original[i:])
		c, length := utf8.DecodeRuneInString(text)
		switch {
		case c == old && categoryOf(c) == nil:
			copy(out[i:], original[i:i+size])
		case size == unitSize:
			copy(out[i:], fmt.Sprintf(`\u%04x`, c))
		default:
			high, low := utf16.EncodeRune(c)
			copy(out[i:], fmt.Sprintf(`\u%04x\u%04x`, high, low))
		}
		text = text[length:]
		i += size
	}
}
