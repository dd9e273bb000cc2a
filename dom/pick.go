package dom

import (
	"slices"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// PickOptions configure a Picker.
type PickOptions struct {
	// Trusted skips what lies between the wanted values without checking it, and stops reading once it has
	// them all. So the first of repeated keys wins, and malformed input may give a wrong value or none in
	// place of an error. The values that are returned are still checked, and any input is safe to pass.
	Trusted bool
}

// A Picker reads a fixed set of paths from JSON in one pass, and parses only the values that it returns.
// It is safe for concurrent use.
type Picker struct {
	trusted bool
	paths   []pickedPath
	tree    *jsonwire.Paths // It is nil if one of the paths is the whole document.
}

// A pickedPath is one of a Picker's paths.
type pickedPath struct {
	route route
	// hops lead through the tree to the value that is parsed. That is the path's own, or one
	// that holds it and that another path ends at.
	hops []hop
	rest route // This is what remains of the route after the hops.
	// sameAs is the index of the first path with the same hops, which parses the value for all.
	sameAs int
}

// A hop is one step of a path.
type hop struct {
	step   int // This is its index in the tree.
	offset int // It starts at this index of the path.
}

// NewPicker returns a Picker for paths as Get takes them. If one is malformed, the error is an ErrPath.
func NewPicker(options PickOptions, paths ...string) (*Picker, error) {
	p := &Picker{trusted: options.Trusted, paths: make([]pickedPath, len(paths))}
	root := new(branch)
	for i, path := range paths {
		steps, err := Steps(path)
		if err != nil {
			return nil, err
		}
		root.add(steps, i)
	}
	if !root.parsed {
		p.tree = jsonwire.NewPaths(root.flatten())
	}
	for i, path := range paths {
		p.paths[i] = root.trace(newRoute(path))
	}
	return p, nil
}

// Pick appends one Value for each path to dst, in the order of the paths. Where data has no value, that Value
// is Invalid and its Err says what is missing. On an error Pick returns dst as it was.
//
// Unless the Picker is Trusted, the values and the error are those of ParseJSON and Get. The values borrow data
// and a as a parsed document does, and are parts of one document. A nil arena stands for a new one.
// With a reused arena and enough room in dst, Pick does not allocate.
func (p *Picker) Pick(a *arena.Arena, data []byte, dst []Value) ([]Value, error) {
	if p.tree == nil {
		return p.pickFromWhole(a, data, dst)
	}
	d, err := newDocument(a)
	if err != nil {
		return dst, err
	}
	d.picked = true

	var few [24]simd.Place
	places := few[:]
	if len(p.tree.Steps) > len(few) {
		places = arena.Of[simd.Place](d.arena).Make(len(p.tree.Steps))
	}
	if err := d.Locate(d.arena, data, p.tree, places, p.trusted); err != nil {
		return dst, err
	}

	all := slices.Grow(dst, len(p.paths))[:len(dst)+len(p.paths)]
	values := all[len(dst):]
	goesFurther := false
	for i := range p.paths {
		path := &p.paths[i]
		start, missed := path.locate(d, places)
		switch {
		case start == 0:
			values[i] = missed
		case path.sameAs < i:
			values[i] = values[path.sameAs]
		default:
			e := d.ParsePart(d.arena, start, !p.trusted)
			if e == absent {
				return dst, jsonwire.Explain(data)
			}
			values[i] = d.value(e)
		}
		goesFurther = goesFurther || path.rest.more()
	}
	d.KeepParts(d.arena)
	if d.Escaped > 0 {
		d.unescaped = arena.Of[byte](d.arena).Take(d.Escaped)
	}
	if goesFurther {
		p.finish(values)
	}
	return all, nil
}

// pickFromWhole is Pick for a Picker that returns the whole document, and so must parse it all.
func (p *Picker) pickFromWhole(a *arena.Arena, data []byte, dst []Value) ([]Value, error) {
	root, err := ParseJSON(a, data)
	if err != nil {
		return dst, err
	}
	first := len(dst)
	for range p.paths {
		dst = append(dst, root)
	}
	p.finish(dst[first:])
	return dst, nil
}

// locate returns the offset at which the path's hops end. If they lead nowhere, it returns 0 and the Invalid Value.
func (path *pickedPath) locate(d *document, places []simd.Place) (start int, missed Value) {
	last := places[0]
	for _, h := range path.hops {
		next := places[h.step]
		if next.Start <= last.Start {
			return 0, d.missed(path.route, h.offset, kindStartingWith(d.Text[last.Start]), last.Len)
		}
		last = next
	}
	return last.Start, Value{}
}

func kindStartingWith(c byte) Kind {
	switch c {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	default:
		return Number
	}
}

// missed is like missing, but keeps the reason in the arena. So arrays of ever new lengths cause no allocation.
func (d *document) missed(r route, stop int, kind Kind, length int) Value {
	m := &arena.Of[miss](d.arena).Take(1)[0]
	m.route, m.stop, m.kind, m.length = r, stop, kind, length
	m.standIn.generation, m.standIn.miss = d.generation, m
	return Value{d: &m.standIn, generation: d.generation}
}

// finish follows the rest of each path from the parsed value that its hops have led to.
func (p *Picker) finish(values []Value) {
	var buffer stepBuffer
	for i, v := range values {
		path := &p.paths[i]
		for r := path.rest; r.more() && v.Exists(); {
			offset := r.next
			step, _ := r.step(&buffer)
			var e tape.Entry
			if p.trusted && v.Kind() == Object {
				e = v.d.firstMember(v.e, step)
			} else {
				e = v.d.descend(v.e, step)
			}
			if e == absent {
				v = v.d.missed(path.route, offset, v.Kind(), v.Len())
			} else {
				v.e = e
			}
		}
		values[i] = v
	}
}

// firstMember returns the value of the first member of a parsed object with the key, or absent.
func (d *document) firstMember(object tape.Entry, key string) tape.Entry {
	for entries, i := d.parsedChildren(object.Offset()); i < len(entries); {
		var k, e tape.Entry
		k, i = child(entries, i)
		e, i = child(entries, i)
		if d.hasText(k, key) {
			return e
		}
	}
	return absent
}
