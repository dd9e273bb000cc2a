package edgecases

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// A Library works on JSON documents, with no Go type.
type Library interface {
	Validate(data []byte) error
	// HasString reads the member with the key, and reports whether it is the string want.
	HasString(data []byte, key, want string) (bool, error)
	// Rewrite replaces the member with the key, and returns the whole document.
	Rewrite(data []byte, key string) ([]byte, error)
}

// A case's value is the member valueKey of a document. The document also has the member otherKey,
// which is the one that a case edits.
const (
	valueKey = "value"
	otherKey = "z"
)

func document(value string) []byte {
	return []byte(`{"` + valueKey + `":` + value + `,"` + otherKey + `":"x"}`)
}

// validating returns a case that asks only whether data is JSON.
func validating(data []byte) func(Library) Cell {
	return func(l Library) Cell {
		if err := l.Validate(data); err != nil {
			return refused(err)
		}
		return Cell{Accepted, "it passed validation"}
	}
}

// A guess is a string that a library may read, and what that would mean.
type guess struct {
	text    string
	outcome Outcome
}

// lookingUp returns a case that validates a document and reads its value.
func lookingUp(value string, guesses ...guess) func(Library) Cell {
	return func(l Library) Cell {
		if err := l.Validate(document(value)); err != nil {
			return refused(err)
		}
		for _, g := range guesses {
			found, err := l.HasString(document(value), valueKey, g.text)
			if err != nil {
				return refused(err)
			}
			if found {
				return cell(g.outcome, "got %s", strconv.QuoteToASCII(g.text))
			}
		}
		return Cell{Changed, "got another string"}
	}
}

// rewriting returns a case that edits a document, and judges what is then written for its value.
func rewriting(value string, judge func(written []byte) Cell) func(Library) Cell {
	return func(l Library) Cell {
		data, err := l.Rewrite(document(value), otherKey)
		if err != nil {
			return refused(err)
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(data, &members); err != nil {
			return cell(Unreadable, "wrote malformed JSON: %s", excerpt(err))
		}
		return judge(bytes.TrimSpace(members[valueKey]))
	}
}

// carrying returns a case that sees whether a value outlasts an edit elsewhere.
func carrying(value string, known changes) func(Library) Cell {
	return rewriting(value, func(written []byte) Cell { return known.judge(value, string(written)) })
}
