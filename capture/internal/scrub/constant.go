package scrub

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"unicode"
)

const (
	maxWordLength = 80
	maxWordDigits = 4
	// maxInlinedLength is that of the longest string that the compiler compares as integers. If the program
	// does nothing else with such a constant, the executable does not have its text.
	maxInlinedLength = 16
	// minSightings is how many messages must need a word that the executable does not have.
	minSightings = 3
	// maxConstants bounds what is remembered for one type.
	maxConstants = 1000
	// anyHost starts the type URL of a Protobuf Any.
	anyHost = "type.googleapis.com/"
)

var wordPattern = regexp.MustCompile(`^[@_]?[A-Za-z][A-Za-z0-9_./:+ -]*$`)

// A constant is a word that the decoder needs in a field.
//
// That the decoder refuses every change does not make a word public: it does the same for a token with a checksum,
// and for a name that it looks up. So the word must also be in the program, or be short and recur.
type constant struct{ field, text string }

// A keptWord is a string of one message that could not be replaced.
type keptWord struct {
	constant
	isFromProgram bool
}

// constants counts the messages that needed each word.
type constants map[constant]int

func (c constants) has(word constant) bool { return c[word] >= minSightings }

// confirm counts the words that one message needed, and reports whether all of them are constants.
func (c constants) confirm(words []keptWord) bool {
	areConstants := true
	for _, word := range words {
		sightings := c[word.constant] + 1
		if word.isFromProgram {
			sightings = minSightings
		}
		if c[word.constant] > 0 || len(c) < maxConstants {
			c[word.constant] = sightings
		}
		areConstants = areConstants && sightings >= minSightings
	}
	return areConstants
}

// isFromProgram reports whether a word is in the executable. Of a type URL only the last name has to be, since
// a descriptor has a message's name apart from its package's.
func isFromProgram(word string) bool {
	if strings.HasPrefix(word, anyHost) {
		word = word[strings.LastIndexByte(word, '.')+1:]
	}
	path, err := os.Executable()
	return err == nil && fileContains(path, word)
}

const chunkSize = 256 << 10

// fileContains is false for a file that cannot be read.
func fileContains(path, text string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	chunk := make([]byte, chunkSize+len(text)) // Chunks overlap, since the text may lie across two.
	for offset := int64(0); ; offset += chunkSize {
		n, err := file.ReadAt(chunk, offset)
		if bytes.Contains(chunk[:n], []byte(text)) {
			return true
		}
		if err != nil {
			return false
		}
	}
}

func isWord(text string) bool {
	return len(text) <= maxWordLength && wordPattern.MatchString(text) && count(text, isDigit) <= maxWordDigits
}

// misspellings returns a word with its first letter changed, with its middle one, and with its last.
func misspellings(word string) []string {
	// Protobuf ignores the host in the type URL of an Any, so only the name after it tells.
	start := 0
	if name, ok := strings.CutPrefix(word, anyHost); ok && isWord(name) {
		start = len(anyHost)
	}
	var letters []int
	for i, c := range word {
		if i >= start && unicode.IsLetter(c) {
			letters = append(letters, i)
		}
	}
	var results []string
	for _, i := range []int{letters[0], letters[len(letters)/2], letters[len(letters)-1]} {
		// A letter stays in its case, and among the hexadecimal digits if it is one, so that no rule of form refuses it.
		const lowerCase, from, to = 0x20, "abcdefq", "fffffax"
		changed := byte('q')
		if j := strings.IndexByte(from, word[i]|lowerCase); j >= 0 {
			changed = to[j]
		}
		changed = changed&^lowerCase | word[i]&lowerCase
		results = append(results, word[:i]+string(rune(changed))+word[i+1:])
	}
	return results
}
