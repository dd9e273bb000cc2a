package dom

import (
	"fmt"
	"hash/maphash"
	"strings"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/display"
)

// A miss records why a look-up failed. It is immutable, and refers to no real document.
type miss struct {
	route
	stop   int  // where the failed step starts
	kind   Kind // of the last value reached
	length int  // of that value, if it is an array

	standIn document
}

// A Value has no room for a path, and asking for an optional member is too common
// to allocate each time. So recent misses are shared.
var recentMisses [1024]atomic.Pointer[miss]

const longestSharedPath = 256

func missing(r route, stop int, last Value) Value {
	kind, length := last.Kind(), 0
	if kind == Array {
		length = last.Len()
	}
	hash := maphash.String(seed, r.path) + uint64(stop+31*int(kind)+97*length)
	// Two places for each hash keep a pair of busy paths from evicting each other.
	places := recentMisses[hash%uint64(len(recentMisses))&^1:][:2]
	for i := range places {
		if m := places[i].Load(); m != nil && m.route == r && m.stop == stop && m.kind == kind && m.length == length {
			return Value{d: &m.standIn}
		}
	}
	m := newMiss(r, stop, kind, length)
	if len(r.path) <= longestSharedPath {
		places[1].Store(places[0].Swap(m))
	}
	return Value{d: &m.standIn}
}

func newMiss(r route, stop int, kind Kind, length int) *miss {
	m := &miss{route: route{strings.Clone(r.path), r.next, r.syntax}, stop: stop, kind: kind, length: length}
	m.standIn.miss = m
	return m
}

func (m *miss) err() error {
	if err := m.check(); err != nil {
		return err
	}
	steps, step := m.before(m.stop)
	e := newError(ErrNotFound, "no member "+quote(step), "")
	if m.syntax == index || m.syntax != literal && m.kind == Array && parseIndex(step) >= 0 {
		e.Cause = "no element " + display.Excerpt(step)
	}
	var hints []string
	switch {
	case m.kind == Array:
		hints = append(hints, fmt.Sprintf("it is an array of length %d", m.length))
	case m.kind != Object || m.syntax == index:
		hints = append(hints, "it is "+m.kind.withArticle())
	}
	if m.syntax < literal && m.path != step {
		hints = append(hints, "the path is "+quote(m.path))
	}
	if m.syntax == dotted && m.stop == 0 && (step == "" || step == "$") || strings.HasSuffix(step, "]") {
		hints = append(hints, "a path looks like items.0.price")
	}
	e.Path, e.Hint = steps, strings.Join(hints, "; ")
	return e
}
