package jsonwire

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Paths is a tree of paths to locate. It does not change, so it is safe for concurrent use.
type Paths struct {
	Steps []simd.Step

	// byKey has, for each Step with more than fewChildren, the index of each child.
	byKey      []map[string]int
	widest     int // This is the most children that a Step has.
	longestKey int
}

const (
	// Up to fewChildren, comparing a key with each child's is faster than hashing it.
	fewChildren = 8
	// The kernel that follows paths compares with each child, so past mostFollowed a second pass is faster.
	mostFollowed = 64
	// longestEscape is the most bytes of JSON that can spell one byte of a key.
	longestEscape = len(`\u0000`)
)

// NewPaths takes over steps, and fills in their Keys. Each Step's children must be sorted by Index.
func NewPaths(steps []simd.Step) *Paths {
	p := &Paths{Steps: steps, byKey: make([]map[string]int, len(steps))}
	for i := range steps {
		step := &steps[i]
		var keys []string
		for _, child := range steps[step.First:step.End] {
			keys = append(keys, child.Key)
		}
		step.Keys = simd.NewKeyFilter(keys)
		p.widest, p.longestKey = max(p.widest, len(keys)), max(p.longestKey, len(step.Key))
		if len(keys) > fewChildren {
			p.byKey[i] = make(map[string]int, len(keys))
			for n, key := range keys {
				p.byKey[i][key] = step.First + n
			}
		}
	}
	return p
}

// Locate sets d's Text from data, and fills in a zeroed Place for each Step. It takes scratch space from a.
//
// Unless data is trusted, it returns the error that Parse would, and the last of repeated keys counts.
// Otherwise it reads no further than it must, returns an error only for what it happens to notice, and the first counts.
func (d *Document) Locate(a *arena.Arena, data []byte, paths *Paths, places []simd.Place, trusted bool) error {
	if len(data) > fault.MaxSize {
		return fault.TooLarge(Format, fault.MaxSize)
	}
	// A trusted pick may never come near the end of data, and so does not fetch that from memory.
	d.Lead = SkipSpace(data, 0)
	text := data[d.Lead:]
	if !trusted && !simd.Bracketed(text) {
		text, _ = trim(text)
	}
	d.Text = text
	if len(text) == 0 || text[0]|0x20 != '{' {
		return diagnose(data)
	}
	if !trusted {
		valid, located := paths.follow(text, places)
		if located {
			return nil
		}
		if !valid {
			if err := Validate(data); err != nil {
				return err
			}
		}
		clear(places)
	}
	l := locator{paths: paths, places: places, text: text, firstWins: trusted}
	if pos, _ := l.value(a, 0, 0); pos == malformed {
		return Explain(data)
	}
	return nil
}

// follow tries to check text and locate the paths in one pass. If it does not report valid, the text may still be.
func (p *Paths) follow(text []byte, places []simd.Place) (valid, located bool) {
	if p.widest > mostFollowed || !simd.Bracketed(text) {
		return false, false
	}
	var (
		s     simd.Scanner
		stack [simd.ShallowStack]tape.Entry
	)
	s.Tape = stack[:]
	return s.Follow(text, p.Steps, places)
}

// A locator finds paths in a text that it does not check.
//
// Its methods leave a container as soon as they want nothing more from it. They return the offset that they
// have reached, or malformed, and how many containers are open there that were not when they were called.
// So the rest of those is skipped only if a later path needs that.
//
// The arena is a parameter because, as a field, it would move the caller's places to the heap on some processors.
type locator struct {
	paths     *Paths
	places    []simd.Place
	text      []byte
	firstWins bool
}

const malformed = -1

// value notes that a Step's value is at start, and locates the Step's children in it.
func (l *locator) value(a *arena.Arena, step, start int) (pos, open int) {
	if start >= len(l.text) {
		return malformed, 0
	}
	l.places[step] = simd.Place{Start: start}
	s := &l.paths.Steps[step]
	switch c := l.text[start]; {
	case s.First == s.End:
	case c == '{':
		return l.members(a, step, start+1)
	case c == '[':
		return l.elements(a, step, start+1)
	}
	return start, 0
}

func (l *locator) members(a *arena.Arena, step, pos int) (_, open int) {
	text, s := l.text, &l.paths.Steps[step]
	var (
		quote = pos
		more  uint64 // It has the stops that are known after quote, as NextKey gives them.
	)
	if peek(text, pos) == '"' && s.Keys.MayStartWith(peek(text, pos+1)) {
		more = 1 // The first key needs no search.
	}
	for wanted := s.End - s.First; wanted > 0; {
		more >>= uint(pos - quote)
		if more != 0 {
			ahead := bits.TrailingZeros64(more)
			quote, more = pos+ahead, more>>ahead
		} else {
			quote, more = simd.NextKey(text, pos, open, &s.Keys)
		}
		switch {
		case quote == len(text):
			return malformed, 0
		case text[quote] != '"':
			return quote + 1, 0
		}
		end, escaped := simd.StringEnd(text, quote)
		pos, open = SkipSpace(text, end+1), 0
		if pos >= len(text) {
			return malformed, 0
		}
		if text[pos] != ':' {
			continue // The string is a value.
		}
		child := l.child(a, step, text[quote+1:end], escaped)
		if child == 0 {
			continue
		}
		if l.firstWins {
			if l.places[child].Start != 0 {
				continue
			}
			wanted--
		}
		pos, open = l.value(a, child, SkipSpace(text, pos+1))
		if pos == malformed {
			return malformed, 0
		}
	}
	return pos, open + 1
}

// child returns the child of a Step that has the key, which is given as JSON without its quotes, or 0.
func (l *locator) child(a *arena.Arena, step int, key []byte, escaped bool) int {
	if escaped {
		if len(key) > longestEscape*l.paths.longestKey {
			return 0
		}
		scratch := arena.Of[byte](a).Spare(len(key))
		key = scratch[:Unescape(scratch, key)]
	}
	steps := l.paths.Steps
	s := &steps[step]
	if s.End-s.First > fewChildren {
		return l.paths.byKey[step][string(key)]
	}
	for child := s.First; child < s.End; child++ {
		if steps[child].Key == string(key) {
			return child
		}
	}
	return 0
}

func (l *locator) elements(a *arena.Arena, step, pos int) (_, open int) {
	text, s := l.text, &l.paths.Steps[step]
	pos = SkipSpace(text, pos)
	if peek(text, pos) == ']' {
		return pos + 1, 0
	}
	// A child that is no index is never found, and its error gives the array's length.
	needsLength := false
	nth := 0 // The element at pos has this index.
	for child := s.First; child < s.End || needsLength; child++ {
		wanted := math.MaxInt32
		if child < s.End {
			wanted = l.paths.Steps[child].Index
		}
		if wanted < 0 {
			needsLength = true
			continue
		}
		if wanted > nth {
			stop, commas := simd.PassCommas(text, pos, open, wanted-nth)
			nth += commas
			switch {
			case stop == len(text):
				return malformed, 0
			case nth < wanted:
				l.places[step].Len = nth + 1
				return stop + 1, 0
			}
			pos = SkipSpace(text, stop+1)
		}
		pos, open = l.value(a, child, pos)
		if pos == malformed {
			return malformed, 0
		}
	}
	return pos, open + 1
}
