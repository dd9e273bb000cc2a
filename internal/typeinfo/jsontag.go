package typeinfo

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/marshalyard/yard/internal/base/release"
)

// A JSONTag is what a field's json tag says.
type JSONTag struct {
	Name  string // It is "" if the tag gives none that is valid.
	Skip  bool
	Embed bool // It has the embed option, which counts only without a Name.

	omitEmpty, omitZero, quoted bool
	exactCase, format           bool
}

// ParseJSONTag reads a json tag as the building release's encoding/json does.
func ParseJSONTag(tags reflect.StructTag) JSONTag {
	text := tags.Get("json")
	if text == "-" {
		return JSONTag{Skip: true}
	}
	parts := strings.Split(text, ",")
	name, options := parts[0], parts[1:]
	if release.V2 {
		name, options = splitLoosely(text)
	} else if !FitsTag(name) {
		name = ""
	}
	has := func(option string) bool { return slices.Contains(options, option) }
	tag := JSONTag{Name: name, omitEmpty: has("omitempty"), omitZero: has("omitzero"), quoted: has("string")}
	if release.V2 {
		tag.Embed, tag.format = has("embed"), has("format:")
		tag.exactCase = has("case:strict") && !has("case:ignore")
	}
	return tag
}

const (
	reservedInNames = ",\"'`\\"
	identifier      = `[_\pL][_\pL\pN]*`
)

var (
	leadingIdentifier = regexp.MustCompile(`^` + identifier)
	// leadingOption matches a comma and one option. What cannot be an option matches up to the next comma.
	leadingOption = regexp.MustCompile(`^,?(?:(case:` + identifier + `)|(format:)(?:` + identifier + `|'(?:[^'\\]|\\.)+')|(` + identifier + `)|[^,]*)`)
)

// splitLoosely splits a tag as Go 1.27 does, which takes nearly any name and passes over
// what is malformed. It cuts the value off a format option.
func splitLoosely(text string) (name string, options []string) {
	end := strings.IndexAny(text+",", reservedInNames)
	name = text[:end]
	if end < len(text) && text[end] != ',' {
		name = leadingIdentifier.FindString(text)
		end = len(name)
	}
	for rest := text[end:]; rest != ""; {
		match := leadingOption.FindStringSubmatch(rest)
		options = append(options, match[1]+match[2]+match[3])
		rest = rest[len(match[0]):]
	}
	return string([]rune(name)), options // The conversion replaces invalid UTF-8.
}

// FitsTag reports whether a json tag can name the key in every release: it may hold letters,
// digits, and ASCII punctuation other than the comma, quotes and the backslash.
func FitsTag(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		if r < ' ' || r > '~' {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}
		return strings.ContainsRune(reservedInNames, r)
	})
}
