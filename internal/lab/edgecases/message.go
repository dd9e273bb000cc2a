package edgecases

import (
	"strconv"
	"time"
)

// A Message has a field for every case, since the generators work on one type. Its keys
// are its fields' names, so that the same bytes suit a library that ignores json tags.
//
// msgp reads this file, and so it declares nothing else.
type Message struct {
	List    []int64          `yard:"1"`
	Map     map[string]int64 `yard:"2"`
	Flag    *bool            `yard:"3"`
	Int     int64            `yard:"4"`
	Int8    int8             `yard:"5"`
	Int32   int32            `yard:"6"`
	Uint    uint64           `yard:"7"`
	Float   float64          `yard:"8"`
	Text    string           `yard:"9"`
	Bytes   []byte           `yard:"10"`
	Time    time.Time        `yard:"11"`
	Any     any              `yard:"12"`
	Tree    *Node            `yard:"13"`
	Wait    *time.Duration   `json:",omitempty" yard:"14"`
	AsJSON  *JSONOnly        `json:",omitempty" yard:"15"`
	AsText  *TextOnly        `json:",omitempty" yard:"16"`
	Omitted int64            `json:",omitzero" yard:"17"`
	Secret  string           `json:"-"`
}

// A Node can nest to any depth.
type Node struct {
	Next  *Node `yard:"1"`
	Count int64 `yard:"2"`
}

// A JSONOnly keeps its value where only its JSON methods reach.
type JSONOnly struct {
	Unused bool // Without an exported field, gob would refuse every Message.
	n      int
}

// MarshalJSON writes the value as a number.
func (v JSONOnly) MarshalJSON() ([]byte, error) { return []byte(strconv.Itoa(v.n)), nil }

// UnmarshalJSON reads the value from a number.
func (v *JSONOnly) UnmarshalJSON(data []byte) (err error) {
	v.n, err = strconv.Atoi(string(data))
	return err
}

// A TextOnly keeps its value where only its text methods reach.
type TextOnly struct {
	Unused bool
	n      int
}

// MarshalText writes the value's digits.
func (v TextOnly) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(v.n)), nil }

// UnmarshalText reads the value from its digits.
func (v *TextOnly) UnmarshalText(data []byte) (err error) {
	v.n, err = strconv.Atoi(string(data))
	return err
}
