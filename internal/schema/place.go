package schema

import "github.com/marshalyard/yard/internal/typeinfo"

// traits is a set of things that were seen at a place.
type traits uint16

const (
	sawNull traits = 1 << iota
	sawBool
	sawNumber
	sawString
	sawArray
	sawObject

	sawEmpty    // An array or object had nothing in it.
	sawTooDeep  // An array or object lay past maxDepth.
	sawText     // A string was not a time.
	sawNegative // An integer was negative.
	sawUnsigned // An integer fitted only uint64.
	sawHuge     // An integer fitted neither int64 nor uint64.
	sawFloat    // A number had a point or an exponent, or was -0.
	sawInexact  // A number was not safe in a float64.

	valueKinds = sawBool | sawNumber | sawString | sawArray | sawObject
)

func (t traits) any(of traits) bool { return t&of != 0 }
func (t traits) all(of traits) bool { return t&of == of }

// A place sums up the values at one path in all the samples. The elements of an array
// share a place, and so do the values of a map.
type place struct {
	seen     traits
	elements *place

	// Objects are kept key by key in members until they prove to be maps, and from then on in values.
	objects int
	members []*member // They are in the order in which they were first seen.
	byKey   map[string]*member
	values  *place
	whyMap  remark
}

// A member is one key of the objects at a place.
type member struct {
	place
	key        string
	present    int  // The number of objects that have the key.
	lastObject int  // The place's count of objects when the key was last seen.
	repeated   bool // Whether one object has had the key twice.
}

// enter returns the place for the value of a key in the newest object.
func (p *place) enter(key []byte) *place {
	m := p.byKey[string(key)]
	if m == nil && p.values == nil {
		m = p.admit(string(key))
	}
	switch {
	case m == nil:
		return p.values
	case m.lastObject == p.objects:
		m.repeated = true
	default:
		m.lastObject = p.objects
		m.present++
	}
	return &m.place
}

// admit adds a member for a new key, or else turns p into a map and returns nil.
func (p *place) admit(key string) *member {
	switch {
	case !typeinfo.FitsTag(key):
		p.collapse(mapOfUnfitKeys)
	// Settling ids early keeps maps inside maps from multiplying the places.
	case len(p.members) == manyKeys && p.keyedByIDs():
		p.collapse(mapOfIDs)
	case len(p.members) == maxKeys:
		p.collapse(mapOfTooManyKeys)
	default:
		if p.byKey == nil {
			p.byKey = map[string]*member{}
		}
		m := &member{key: key}
		p.members = append(p.members, m)
		p.byKey[key] = m
		return m
	}
	return nil
}

// collapse turns p into a map, whose values are those of all its members.
func (p *place) collapse(why remark) {
	p.values, p.whyMap = p.mergedMembers(), why
	p.members, p.byKey = nil, nil
}

// mergedMembers returns a new place that has seen the values of every key.
func (p *place) mergedMembers() *place {
	merged := new(place)
	for _, m := range p.members {
		merged.merge(&m.place)
	}
	return merged
}

// merge adds what other has seen to p, and shares no memory between them.
func (p *place) merge(other *place) {
	p.seen |= other.seen
	p.objects += other.objects
	if other.elements != nil {
		if p.elements == nil {
			p.elements = new(place)
		}
		p.elements.merge(other.elements)
	}
	if other.values != nil {
		if p.values == nil {
			p.collapse(other.whyMap)
		}
		p.values.merge(other.values)
	}
	for _, from := range other.members {
		to := p.byKey[from.key]
		if to == nil && p.values == nil {
			to = p.admit(from.key)
		}
		if to == nil {
			p.values.merge(&from.place)
			continue
		}
		to.present += from.present
		to.repeated = to.repeated || from.repeated
		to.merge(&from.place)
	}
}

// holds reports whether any of the traits was seen at p or anywhere inside it.
func (p *place) holds(wanted traits) bool {
	if p == nil {
		return false
	}
	for _, m := range p.members {
		if m.holds(wanted) {
			return true
		}
	}
	return p.seen.any(wanted) || p.elements.holds(wanted) || p.values.holds(wanted)
}
