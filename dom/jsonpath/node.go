package jsonpath

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/dom"
)

// A Node is a selected value, and its place below the root.
type Node struct {
	Value dom.Value
	place *place // It is nil for the root.
}

// A place is the last step of a path. Nodes share the steps that their paths have in common.
type place struct {
	parent *place
	key    string
	index  int // It is -1 for a member of an object.
}

// steps lists the places from the root's child down to p.
func (p *place) steps() []*place {
	var steps []*place
	for ; p != nil; p = p.parent {
		steps = append(steps, p)
	}
	slices.Reverse(steps)
	return steps
}

// Path returns the node's normalized path, such as $['items'][0].
func (n Node) Path() string {
	path := []byte{'$'}
	for _, step := range n.place.steps() {
		if step.index >= 0 {
			path = fmt.Appendf(path, "[%d]", step.index)
		} else {
			path = append(path, "['"...)
			path = appendNormalName(path, step.key)
			path = append(path, "']"...)
		}
	}
	return string(path)
}

// Pointer returns the node's place as a JSON Pointer, such as /items/0, which dom's methods take.
func (n Node) Pointer() string {
	var names []string
	for _, step := range n.place.steps() {
		if step.index >= 0 {
			names = append(names, strconv.Itoa(step.index))
		} else {
			names = append(names, step.key)
		}
	}
	return dom.Pointer(names...)
}

// appendNormalName escapes a key in the one way that section 2.7 of the RFC allows.
func appendNormalName(dst []byte, key string) []byte {
	const special, letters = "\b\f\n\r\t'\\", `bfnrt'\`
	for _, c := range []byte(key) {
		switch i := strings.IndexByte(special, c); {
		case i >= 0:
			dst = append(dst, '\\', letters[i])
		case c < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
