package schema

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The longest names, in characters, before a number that makes them unique.
const (
	maxTypeName  = 40
	maxFieldName = 64
)

// NameAfter returns text from which to name the type of some files' messages.
func NameAfter(files []string) string {
	if len(files) != 1 {
		return ""
	}
	stem, _, _ := strings.Cut(filepath.Base(files[0]), ".")
	return stem
}

// IsTypeName reports whether Go and Protobuf both take the name for an exported type.
var IsTypeName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`).MatchString

// A nameSet hands out names that differ in more than case, which Protobuf and readers would confuse.
type nameSet map[string]bool

// newFieldNames returns the set for one struct's fields. A field cannot share its name
// with a method, so those that generators add are already taken.
func newFieldNames() nameSet {
	names := nameSet{}
	for method := range strings.FieldsSeq(`Msgsize MarshalMsg UnmarshalMsg EncodeMsg DecodeMsg
		MarshalJSON UnmarshalJSON MarshalEasyJSON UnmarshalEasyJSON`) {
		names.unique(method)
	}
	return names
}

func (s nameSet) has(name string) bool { return s[strings.ToLower(name)] }

// unique takes name and returns it, with a number after it if it was taken before.
func (s nameSet) unique(name string) string {
	stem := name
	if last, _ := utf8.DecodeLastRuneInString(name); unicode.IsDigit(last) {
		stem += "_" // The second Line1 must not become Line12.
	}
	for n := 2; s.has(name); n++ {
		name = stem + strconv.Itoa(n)
	}
	s[strings.ToLower(name)] = true
	return name
}

// fieldName makes an exported identifier of any text.
func fieldName(text string) string {
	// GitHub's reactions, for one, have the keys +1 and -1.
	if len(text) > 1 && '0' <= text[1] && text[1] <= '9' {
		switch text[0] {
		case '+':
			text = "plus " + text
		case '-':
			text = "minus " + text
		}
	}
	return exported(text, "Field", maxFieldName)
}

// typeName makes an exported ASCII identifier of any text, since a message in a .proto
// file can have no other. It returns fallback if the text has nothing to make one from.
func typeName(text, fallback string) string {
	return exported(strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}, text), fallback, maxTypeName)
}

// exported joins the words of text into an exported identifier, or returns fallback if there is none.
func exported(text, fallback string, maxLength int) string {
	var name []rune
	for _, word := range words(text) {
		next := []rune(capitalized(word))
		if len(name) > 0 && len(name)+len(next) > maxLength {
			break
		}
		name = append(name, next...)
	}
	if len(name) == 0 {
		return fallback
	}
	if !unicode.IsUpper(name[0]) || !unicode.Is(unicode.Latin, name[0]) {
		name = append([]rune{'X'}, name...)
	}
	return string(name[:min(len(name), maxLength)])
}

// words splits text at whatever is no letter or digit, and where camel case starts a word.
func words(text string) []string {
	var all []string
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, previous := 0, rune(0)
		for i, r := range run {
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				all = append(all, run[start:i])
				start = i
			}
			previous = r
		}
		all = append(all, run[start:])
	}
	return all
}

var initialisms = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`ACL API ASCII CPU CSS CSV DB DNS EOF GUID HTML HTTP HTTPS ID IP ISO JSON JWT OS
		RPC SHA SKU SQL SSH SSL SVN TCP TLS TTL UDP UI UID URI URL UTC UUID VM XML`) {
		set[word] = true
	}
	return set
}()

func capitalized(word string) string {
	upper := strings.ToUpper(word)
	switch stem := strings.TrimSuffix(upper, "S"); {
	case initialisms[strings.TrimRight(upper, "0123456789")]:
		return upper
	case initialisms[stem]:
		return stem + "s"
	case word == upper:
		word = strings.ToLower(word) // USER_NAME becomes UserName.
	}
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// plurals maps English endings to their singulars. The first that fits applies.
var plurals = [][2]string{
	{"Children", "Child"}, {"People", "Person"}, {"Indices", "Index"}, {"Series", "Series"}, {"News", "News"},
	{"Movies", "Movie"}, {"Cookies", "Cookie"}, {"Caches", "Cache"}, {"Statuses", "Status"}, {"Aliases", "Alias"},
	{"ies", "y"}, {"sses", "ss"}, {"shes", "sh"}, {"ches", "ch"}, {"xes", "x"},
	{"ss", "ss"}, {"us", "us"}, {"is", "is"}, {"s", ""},
}

// singular returns the name for one of what an identifier names.
func singular(name string) string {
	for _, ending := range plurals {
		if stem, ok := strings.CutSuffix(name, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return name
}
