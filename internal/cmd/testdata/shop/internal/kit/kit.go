// Package kit has generic types.
package kit

import "encoding/json"

type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

type Maybe[T any] struct {
	value T
	ok    bool
}

func (m Maybe[T]) MarshalJSON() ([]byte, error) {
	if !m.ok {
		return []byte("null"), nil
	}
	return json.Marshal(m.value)
}

func (m *Maybe[T]) UnmarshalJSON(data []byte) error {
	m.ok = string(data) != "null"
	return json.Unmarshal(data, &m.value)
}
