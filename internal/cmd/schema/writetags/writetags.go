// Package writetags adds Protobuf numbers to the tags of a user's structs. It is the only
// part of yard that edits a user's source, and all it does there is insert text.
package writetags

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A Change is a field that got a number, or that could not.
type Change struct {
	Place  token.Position
	Field  string // Field is a name such as Order.Note.
	Number int
	// Obstacle says why the field has no number yet, and what to do.
	Obstacle string
}

// A Result says what Write did.
type Result struct {
	Changes []Change
	// Unaligned has the files that gofmt would have left alone, and now would not.
	Unaligned []string
}

// Write numbers the fields of a type, and of the structs that it holds. After an error
// other than one of the disk's, no file has changed.
func Write(ctx context.Context, at harness.Location) (Result, error) {
	var result Result
	src, err := load(ctx, at)
	if err != nil {
		return result, err
	}
	root, err := src.root()
	if err != nil {
		return result, err
	}
	var reached, others messages
	reached.visit(root, at.Name)
	if len(reached.list) == 0 {
		return result, fmt.Errorf("%s holds no struct, or travels through its own JSON or text methods, so it needs no numbers", at.Expression)
	}
	// A struct that shares an embedded one must not find its own numbers taken.
	for _, declared := range src.declared() {
		others.visit(declared.Type(), declared.Name())
	}
	n := numberer{source: src, all: slices.Concat(reached.list, others.list), given: map[*types.Var]int{}}
	for _, m := range reached.list {
		if err := n.check(m); err != nil {
			return result, err
		}
		for _, f := range m.fields {
			if f.number != 0 || n.settled(f) {
				continue
			}
			change, err := n.number(f)
			if err != nil {
				return Result{}, fmt.Errorf("%v: %s: %w", change.Place, change.Field, err)
			}
			result.Changes = append(result.Changes, change)
		}
	}
	result.Unaligned, err = src.save(ctx)
	return result, err
}

type numberer struct {
	*source
	all   []*message
	given map[*types.Var]int // The number is 0 for a field that cannot be edited.
}

func (n *numberer) settled(f field) bool {
	_, ok := n.given[f.Var]
	return ok
}

// check refuses tags that no added number could make right.
func (n *numberer) check(m *message) error {
	refuse := func(f field, format string, args ...any) error {
		return fmt.Errorf("%v: %s: %s", n.place(f.Var), f.title, fmt.Sprintf(format, args...))
	}
	if m.problem != nil {
		return refuse(m.culprit, "%v", m.problem)
	}
	for i, f := range m.fields {
		switch other := slices.IndexFunc(m.fields[:i], func(g field) bool { return g.number == f.number }); {
		case f.number == 0:
		case !pbwire.Usable(f.number):
			return refuse(f, "Protobuf has no number %d: take it out of the tag", f.number)
		case slices.Contains(m.reserved, f.number):
			return refuse(f, "its number %d is reserved in %s: take it out of the tag", f.number, m.name)
		case other >= 0:
			return refuse(f, "%s has the number %d too, and both are fields of %s: take it out of the newer one's tag", m.fields[other].title, f.number, m.name)
		}
	}
	return nil
}

// number gives a field one that is free in every struct of which it is a part.
func (n *numberer) number(f field) (change Change, err error) {
	change = Change{Place: n.place(f.Var), Field: f.title}
	change.Obstacle = n.obstacle(f.Var)
	if change.Obstacle != "" {
		n.given[f.Var] = 0
		return change, nil
	}
	var taken []int
	for _, m := range n.all {
		if !slices.ContainsFunc(m.fields, func(g field) bool { return g.Var == f.Var }) {
			continue
		}
		taken = slices.Concat(taken, m.reserved, m.tagged)
		for _, g := range m.fields {
			taken = append(taken, n.given[g.Var])
		}
	}
	change.Number = typeinfo.NextNumber(taken)
	n.given[f.Var] = change.Number
	return change, n.insert(f.Var, change.Number)
}
