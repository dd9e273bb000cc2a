// Package route lies in an internal folder that the shop's other packages cannot import from.
package route

import "fmt"

type Stop struct {
	Lat float64 `json:"lat"`
}

type labelled[L fmt.Stringer, T any] struct {
	Label L `json:"label"`
	Value T `json:"value"`
}

func Reply() any {
	type reply struct{ OK bool }
	return reply{true}
}
