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
	stop   int  // The failed step starts at this index of the path.
	kind   Kind // This is the kind of the last value reached.
	length int  // This is that value's length, if it is an array.

	standIn document // The Invalid Value points at it, and it points back at the miss.
}

// A Value has no room for a path, and asking for an optional member is too common
// to allocate each time. So recent misses are shared.
var recentMisses [1024]atomic.Pointer[miss]

const longestSharedPath = 256

// missing returns the Invalid Value for a route whose step at stop leads nowhere from last.
func missing(r route, stop int, last Value) Value {
	kind, length := last.Kind(), 0
	if kind == Array {
		length = last.Len()
	}
	hash := maphash.String(seed, r.path) + uint64(stop+31*int(kind)+97*length)
	// Two places for each hash keep a pair of busy paths from evicting each other.
	places := recentMisses[hash%uint64(len(recentMisses))&^1:][:2]
	for i := range places {
		if m := places[i].Load(); m != nil && m.equals(r, stop, kind, length) {
			return Value{d: &m.standIn}
		}
	}
	m := newMiss(r, stop, kind, length)
	if len(r.path) <= longestSharedPath {
		places[1].Store(places[0].Swap(m))
	}
	return Value{d: &m.standIn}
}

func (m *miss) equals(r route, stop int, kind Kind, length int) bool {
	return m.route == r && m.stop == stop && m.kind == kind && m.length == length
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
	readsAsIndex := m.syntax != literal && m.kind == Array && parseIndex(step) >= 0
	if m.syntax == index || readsAsIndex {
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
	// Those who know jq or JSONPath write .items, $.items or items[0].
	hasRootMarker := m.syntax == dotted && m.stop == 0 && (step == "" || step == "$")
	if hasRootMarker || strings.HasSuffix(step, "]") {
		hints = append(hints, "a path looks like items.0.price")
	}
	e.Path, e.Hint = steps, strings.Join(hints, "; ")
	return e
}
