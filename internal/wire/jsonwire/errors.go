package jsonwire

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
)

// A Want names what the grammar needs next.
type Want string

// What can be wanted, besides a comma.
const (
	WantValue Want = "a value"
	WantKey   Want = "a key in double quotes"
	WantColon Want = "':' after the key"
	WantEnd   Want = "the end of the input"
)

// WantComma is what follows a child of the container that closer ends.
func WantComma(closer byte) Want { return Want(fmt.Sprintf("',' or '%c'", closer)) }

func syntaxError(offset int, cause, hint string) *fault.Error {
	return &fault.Error{Format: Format, Offset: int64(offset), Cause: cause, Hint: hint, Err: fault.ErrSyntax}
}

// Unexpected names what stands at data[i] in place of what is wanted.
func Unexpected(data []byte, i int, want Want) *fault.Error {
	if i >= len(data) {
		return truncated(len(data), "expected "+string(want))
	}
	cause, hint := foreignSyntax(data[i:])
	if cause == "" {
		cause, hint = misplaced(data[i:], want)
	}
	return syntaxError(i, cause, hint)
}

// foreignSyntax describes what rest starts with if that is wrong anywhere in JSON, such as a
// comment or single quotes. Otherwise it returns empty strings.
func foreignSyntax(rest []byte) (cause, hint string) {
	starts := func(s string) bool { return bytes.HasPrefix(rest, []byte(s)) }
	switch r, _ := utf8.DecodeRune(rest); {
	case starts("//") || starts("/*") || r == '#':
		return "comment", "JSON allows none; remove it"
	case starts("```"):
		return "Markdown code fence", "remove it"
	case r == '\'':
		return "single quotes", "JSON strings and keys take double quotes"
	case strings.ContainsRune("‘’“”", r):
		return "typographic quotes", `JSON strings and keys take straight double quotes (")`
	case r == '\uFEFF':
		return "byte-order mark", "JSON allows none; remove it"
	case r == 0 || starts("\xFF\xFE") || starts("\xFE\xFF"):
		return fmt.Sprintf("byte 0x%02X", rest[0]), "this looks like UTF-16 or binary data; JSON is UTF-8 text"
	}
	return "", ""
}

// misplaced describes the token that rest starts with, which is not what the grammar wants there.
func misplaced(rest []byte, want Want) (cause, hint string) {
	w, c := word(rest, 0), rest[0]
	expected := "expected " + string(want)
	startsValue := len(w) > 0 || c == '"' || c == '[' || c == '{'
	switch {
	case want == WantEnd:
		return "unexpected " + found(rest) + " after the value", "a document is one value; remove the rest, or parse it apart"
	case want == WantValue && len(w) > 0:
		return badWord(w)
	case want == WantKey && len(w) > 0:
		return "unquoted key " + excerpt(w), "put it in double quotes"
	case want == WantColon:
		return "missing colon", expected + ", found " + found(rest)
	case want != WantKey && want != WantValue && startsValue:
		return "missing comma or bracket", expected + ", found " + found(rest)
	}
	return "unexpected " + found(rest), expected
}

// badWord describes unquoted text that stands where a value should.
func badWord(w []byte) (cause, hint string) {
	text := excerpt(w)
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case "nan", "inf", "infinity":
		return text, "JSON has no such number; write null or a string"
	case "true", "false", "null", "none", "nil", "undefined":
		return "unknown literal " + text, "JSON has true, false and null, in lower case"
	}
	if w[0] == '+' || w[0] == '.' {
		return "malformed number " + text, "a number starts with a digit or a minus sign"
	}
	return "unquoted text " + text, "expected a value; strings take double quotes"
}

// found names the word or the character that rest starts with.
func found(rest []byte) string {
	if w := word(rest, 0); len(w) > 0 {
		return "text " + excerpt(w)
	}
	r, n := utf8.DecodeRune(rest)
	if r == utf8.RuneError && n == 1 {
		return fmt.Sprintf("byte 0x%02X", rest[0])
	}
	return fmt.Sprintf("%+q", r)
}

// excerpt returns the start of text, fit to print.
func excerpt(text []byte) string {
	const most = 32
	if len(text) > most {
		return display.Printable(strings.ToValidUTF8(string(text[:most]), "")) + "…"
	}
	return display.Printable(string(text))
}

// Empty returns the error for an input with no value.
func Empty() *fault.Error { return syntaxError(0, "empty input", "expected a JSON value") }

// TrailingComma returns the error for a comma before a closing bracket.
func TrailingComma(offset int) *fault.Error {
	return syntaxError(offset, "trailing comma", "JSON allows none; remove it")
}

func truncated(offset int, hint string) *fault.Error {
	return syntaxError(offset, "unexpected end of input", hint+"; was it cut short?")
}

func badNumber(data []byte, start, at int, hint string) *fault.Error {
	return syntaxError(at, "malformed number "+excerpt(word(data, start)), hint)
}

func badEscape(data []byte, i int) *fault.Error {
	if data[i+1] == 'u' {
		return syntaxError(i, "malformed escape "+excerpt(data[i:min(i+6, len(data))]), `\u takes four hex digits`)
	}
	_, n := utf8.DecodeRune(data[i+1:])
	return syntaxError(i, "unknown escape "+excerpt(data[i:i+1+n]), `write a backslash as \\`)
}

func controlCharacter(c byte, i int) *fault.Error {
	if c == '\n' || c == '\r' {
		return syntaxError(i, "line break inside a string", `close the string, or write the break as \n`)
	}
	return syntaxError(i, fmt.Sprintf("control character U+%04X inside a string", c), fmt.Sprintf(`write it as \u%04x`, c))
}

func badUTF8(c byte, i int) *fault.Error {
	return syntaxError(i, fmt.Sprintf("invalid UTF-8 (byte 0x%02X)", c), "convert the text to UTF-8")
}

// LogPrefixLookahead is how far past a value's start SuspectLogPrefix looks.
const LogPrefixLookahead = 4 << 10

// SuspectLogPrefix returns a better error than err if data starts with something
// like a log line's time and level, and JSON follows. Otherwise it returns err.
func SuspectLogPrefix(data []byte, err *fault.Error) *fault.Error {
	start := SkipSpace(data, 0)
	data = data[:min(len(data), start+LogPrefixLookahead)]
	isEarlySyntaxError := errors.Is(err, fault.ErrSyntax) && int(err.Offset) < len(data)
	if !isEarlySyntaxError || start == len(data) {
		return err
	}
	startsLikeJSON := data[start] == '{' || data[start] == '"'
	if cause, _ := foreignSyntax(data[start:]); cause != "" || startsLikeJSON {
		return err
	}
	// Each try reads the rest of data, so a run of brackets must not get one each.
	for i, tries := int(err.Offset), 8; i < len(data) && tries > 0; i++ {
		c, prefix := data[i], data[start:i]
		if c != '{' && c != '[' {
			continue
		}
		tries--
		if len(prefix) == 0 || startsArray(prefix) {
			continue
		}
		if end, bad := ConsumeValue(prefix, 0); bad == nil && SkipSpace(prefix, end) == len(prefix) {
			return err // These are two values, and not a prefix and a value.
		}
		end, bad := ConsumeValue(data, i)
		if bad != nil && int(bad.Offset) < len(data) {
			continue
		}
		hint := "remove the text before the JSON"
		isOneLine := !bytes.ContainsAny(data[start:min(end, len(data))], "\n")
		isFirstBrace := c == '{' && !bytes.ContainsAny(prefix, "{")
		if isOneLine && isFirstBrace {
			hint += "; if each line is like this, use sed 's/^[^{]*//'"
		}
		return syntaxError(start, `log prefix "`+excerpt(bytes.TrimSpace(prefix))+`" before the JSON`, hint)
	}
	return err
}

// startsArray reports whether prefix, which must not be empty, is more likely the start of an array than
// a log prefix. One such as "[INFO]" has closed its brackets, and holds no string and no line break.
func startsArray(prefix []byte) bool {
	if prefix[0] != '[' {
		return false
	}
	isOpen := bytes.Count(prefix, []byte("[")) != bytes.Count(prefix, []byte("]"))
	return isOpen || bytes.ContainsAny(prefix, "\"\n")
}
