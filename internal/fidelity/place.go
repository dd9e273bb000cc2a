package fidelity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// A step leads to a member, or to an element if its index is not negative.
type step struct {
	key   string
	index int
	data  bool // Whether it comes from the value, and not from its type.
}

func member(key string) step { return step{key: key, index: -1} }
func entry(key string) step  { return step{key: key, index: -1, data: true} }
func element(i int) step     { return step{index: i, data: true} }

// A place is a path, as a node in a tree of paths. Unlike the path's text, it is
// made and compared in constant time, however deep it lies. The zero place is the top.
type place struct {
	parent   *place
	name     string // The last step's key or index.
	data     bool   // Whether that comes from the value.
	children map[string]*place
}

// child returns the place that a step leads to.
func (p *place) child(s step) *place {
	name := s.key
	if s.index >= 0 {
		name = strconv.Itoa(s.index)
	}
	if p.children == nil {
		p.children = map[string]*place{}
	}
	if p.children[name] == nil {
		p.children[name] = &place{parent: p, name: name}
	}
	child := p.children[name]
	child.data = child.data || s.data
	return child
}

// pointers returns the Path and the Field of a difference at the place.
func (p *place) pointers() (path, field string) {
	var chain []*place
	for ; p.parent != nil; p = p.parent {
		chain = append(chain, p)
	}
	var withData, withoutData strings.Builder
	for _, each := range slices.Backward(chain) {
		text := display.PointerStep(each.name)
		withData.WriteString(text)
		if each.data {
			text = "/*"
		}
		withoutData.WriteString(text)
	}
	return withData.String(), withoutData.String()
}

// A finding is a Difference that has not been put into words yet.
type finding struct {
	kind  Kind
	place *place
	texts func() (want, got string)
}

const (
	// pathBudget is how many bytes of paths one comparison may spell out.
	pathBudget = 2 << 20
	// withheldCost is what a withheld field uses of that budget. Showing one encodes all that it
	// holds, which may be further such fields.
	withheldCost = pathBudget / 256
)

// reporting returns a function that turns each finding into a Difference, and reports it.
func reporting(report func(Difference)) func(finding) {
	spent := 0
	var reported [kinds]bool
	return func(f finding) {
		if spent > pathBudget && reported[f.kind] {
			return
		}
		d := Difference{Kind: f.kind}
		d.Path, d.Field = f.place.pointers()
		d.Want, d.Got = f.texts()
		spent += len(d.Path)
		if f.kind == Exposed {
			spent += withheldCost
		}
		reported[f.kind] = true
		report(d)
	}
}
