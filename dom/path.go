package dom

import (
	"math"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mem"
)

// A route is a path that is being followed.
type route struct {
	path string
	// next is where the next step starts, and past the end if none is left.
	next   int
	syntax syntax
}

type syntax uint8

const (
	dotted syntax = iota
	pointer
	literal // The path is one key, with no escapes.
	index   // The path is one index.
)

func newRoute(path string) route {
	switch {
	case path == "":
		return route{next: 1}
	case path[0] == '/':
		return route{path: path, next: 1, syntax: pointer}
	}
	return route{path: path}
}

func keyRoute(key string) route { return route{path: key, syntax: literal} }

func (r *route) more() bool { return r.next <= len(r.path) }

// A stepBuffer holds a step that has escapes. A longer one goes to the heap.
type stepBuffer [64]byte

// step returns the next key or index, which may be in buffer, and whether its escapes are right.
func (r *route) step(buffer *stepBuffer) (step string, ok bool) {
	start, end := r.next, len(r.path)
	if r.syntax < literal {
		// Each string has the byte of a dotted path, then that of a pointer.
		separator, escape := "./"[r.syntax], `\~`[r.syntax]
		for end = start; end < len(r.path) && r.path[end] != separator; end++ {
			if r.path[end] == escape {
				return r.escapedStep(buffer[:0], separator, escape)
			}
		}
	}
	r.next = end + 1
	return r.path[start:end], true
}

// escapedStep is the slow path of route.step. It appends the unescaped step to the given buffer,
// and returns a string that shares that memory.
func (r *route) escapedStep(step []byte, separator, escape byte) (string, bool) {
	written, meant := `.\/`, `.\/`
	if r.syntax == pointer {
		written, meant = "01", "~/"
	}
	for ; r.next < len(r.path) && r.path[r.next] != separator; r.next++ {
		c := r.path[r.next]
		if c == escape {
			r.next++
			if r.next == len(r.path) || strings.IndexByte(written, r.path[r.next]) < 0 {
				return "", false
			}
			c = meant[strings.IndexByte(written, r.path[r.next])]
		}
		step = append(step, c)
	}
	r.next++
	return mem.String(step), true
}

// before returns, as a JSON Pointer, the remaining steps that start before
// offset, and then the step there.
func (r route) before(offset int) (steps, step string) {
	var (
		b      strings.Builder
		buffer stepBuffer
	)
	for r.next < offset {
		step, _ := r.step(&buffer)
		b.WriteString(display.PointerStep(strings.Clone(step)))
	}
	if r.more() {
		last, _ := r.step(&buffer)
		step = strings.Clone(last)
	}
	return b.String(), step
}

// pointer returns all the remaining steps as a JSON Pointer.
func (r route) pointer() string {
	steps, _ := r.before(len(r.path) + 1)
	return steps
}

func (r route) malformed() error {
	hint := `in a dotted path, a backslash goes before '.', '\' or '/' only`
	if r.syntax == pointer {
		hint = `in a JSON Pointer, write "~0" for '~' and "~1" for '/'`
	}
	return newError(ErrPath, "malformed path "+quote(r.path), hint)
}

// afterLast is the step that names the place after an array's last element.
const afterLast = "-"

// parseIndex returns the index that step spells, or -1. RFC 6901 allows no leading zero.
func parseIndex(step string) int {
	if step == "" || step[0] == '0' && len(step) > 1 {
		return -1
	}
	var n int64
	for i := range len(step) {
		digit := step[i] - '0'
		if digit > 9 {
			return -1
		}
		n = min(10*n+int64(digit), math.MaxInt32)
	}
	return int(n)
}

// Pointer returns the path that goes through the given keys or indexes, whatever
// characters they hold.
func Pointer(steps ...string) string {
	var b strings.Builder
	for _, step := range steps {
		b.WriteString(display.PointerStep(step))
	}
	return b.String()
}

// Steps undoes Pointer: it returns the keys and indexes of a dotted path or a JSON Pointer.
func Steps(path string) ([]string, error) {
	var (
		steps  []string
		buffer stepBuffer
	)
	for r := newRoute(path); r.more(); {
		step, ok := r.step(&buffer)
		if !ok {
			return nil, r.malformed()
		}
		steps = append(steps, strings.Clone(step))
	}
	return steps, nil
}

// check returns an error if the rest of the route is malformed.
func (r route) check() error {
	var buffer stepBuffer
	for r.more() {
		if _, ok := r.step(&buffer); !ok {
			return r.malformed()
		}
	}
	return nil
}
