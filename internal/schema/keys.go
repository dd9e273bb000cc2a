package schema

import (
	"math/bits"
	"regexp"
	"strings"
)

const (
	// manyKeys is the most keys that are taken for field names with no look at how they are used.
	manyKeys = 32
	// maxKeys bounds the memory for one place, and keeps field numbers below those that Protobuf reserves.
	maxKeys = 1000
)

var (
	idKey = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`-?\d+(?:[-+.:/ TW]\d+)*Z?`,                             // This matches numbers, dates, times, versions and IPv4 addresses.
		`(?:0x)?[[:xdigit:]]{16,}`,                              // This matches hashes.
		`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){4}[[:xdigit:]]{8}`, // This matches UUIDs.
		`(?:[A-Za-z]+[-_:/#])+\d[-\d]+`,                         // This matches keys like user_123.
		`[A-Za-z]+\d{5,}`,                                       // This matches U12345, but not sha256 or iso8601.
		`[\w.+-]+@[\w-]+\.[\w.-]+`,                              // This matches mail addresses.
	}, "|") + `)$`)
	// tokenKey ends in letters and digits that alternate as those of words do not: cus_9s6XKzkNRiz8i3.
	tokenKey = regexp.MustCompile(`^[\w:-]*\d[A-Za-z]+\d[[:alnum:]]*$`)
	// countedKey may be an id, as in user_1, or a name, as in line_1.
	countedKey = regexp.MustCompile(`^(?:[A-Za-z]+[-_:/#])+\d$`)
)

// shortestToken is the length of an abbreviated Git hash.
const shortestToken = 7

// mayBeID reports whether a key looks like an id, though a field could have such a name too.
func mayBeID(key string) bool {
	return countedKey.MatchString(key) || len(key) >= shortestToken && tokenKey.MatchString(key)
}

// keyedByIDs reports whether at least four keys in five look like data and not like names.
func (p *place) keyedByIDs() bool {
	ids := 0
	for _, m := range p.members {
		// A doubtful key is taken for a name if it is the only key, or if it is in every object.
		inEveryObject := p.objects > 1 && m.present == p.objects
		usedAsName := len(p.members) == 1 || inEveryObject
		if idKey.MatchString(m.key) || !usedAsName && mayBeID(m.key) {
			ids++
		}
	}
	return 5*ids >= 4*len(p.members)
}

// keysAreRare reports whether nine keys in ten are each in at most a tenth of the objects.
func (p *place) keysAreRare() bool {
	const enoughObjects = 4
	rare := 0
	for _, m := range p.members {
		if m.present <= max(1, p.objects/10) {
			rare++
		}
	}
	return p.objects >= enoughObjects && 10*rare >= 9*len(p.members)
}

// holdsRecords reports whether the members are objects of one sort: together they are a
// map, or on average each has a quarter or more of all their keys.
func (p *place) holdsRecords() bool {
	merged, keys := p.mergedMembers(), 0
	if values, _ := merged.asMap(); values != nil {
		return true
	}
	for _, m := range p.members {
		keys += len(m.members)
	}
	return 4*keys >= len(merged.members)*len(p.members)
}

// asMap returns the values of the objects at p and why they are maps, or nil if they are structs.
func (p *place) asMap() (values *place, why remark) {
	var kinds traits
	for _, m := range p.members {
		kinds |= m.seen & valueKinds
	}
	switch {
	case p.values != nil:
		return p.values, p.whyMap
	case len(p.members) == 0:
		why = unremarkable
	case p.keyedByIDs():
		why = mapOfIDs
	// A union of many kinds of event has rare keys too, but a map of them would lose every type.
	case len(p.members) <= manyKeys || bits.OnesCount(uint(kinds)) > 1:
		return nil, unremarkable
	case kinds == sawObject && p.holdsRecords():
		why = mapOfRecords
	case kinds != sawObject && p.keysAreRare():
		why = mapOfRareKeys
	default:
		return nil, unremarkable
	}
	return p.mergedMembers(), why
}
