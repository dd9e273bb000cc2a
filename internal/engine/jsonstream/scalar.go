package jsonstream

import "strings"

const digits = "0123456789"

// scalarEnd returns the length of the number or literal that text starts with, or of as much as
// shows it to be wrong. In a stream the next value may follow at once, with no space. It returns -1
// if the value may go on past text. An earlier call has returned -1 for text[:searched].
func scalarEnd(text []byte, searched int) int {
	for _, literal := range [...]string{"true", "false", "null"} {
		if text[0] != literal[0] {
			continue
		}
		if len(text) < len(literal) && string(text) == literal[:len(text)] {
			return -1
		}
		return min(len(text), len(literal))
	}
	// Past a leading zero, more digits change nothing. A number has few other bytes, so it is scanned only a few times.
	if searched > len("-0") && isAllDigits(text[searched:]) {
		return -1
	}
	return numberEnd(text)
}

func isAllDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

// numberEnd is scalarEnd for a number.
func numberEnd(text []byte) int {
	i := 0
	// take moves past at most so many bytes from the set, and returns how many there were.
	take := func(set string, most int) (taken int) {
		for ; taken != most && i < len(text) && strings.IndexByte(set, text[i]) >= 0; i++ {
			taken++
		}
		return taken
	}
	const all = -1
	take("-", 1)
	isValid := take("0", 1) > 0 || take(digits, all) > 0
	if isValid && take(".", 1) > 0 {
		isValid = take(digits, all) > 0
	}
	if isValid && take("eE", 1) > 0 {
		take("+-", 1)
		isValid = take(digits, all) > 0
	}
	switch {
	case i == len(text):
		return -1
	case !isValid:
		return i + 1
	}
	return i
}
