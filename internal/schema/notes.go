package schema

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// A remark is a choice of type that the user may not expect.
type remark uint8

const (
	unremarkable remark = iota
	mapOfIDs
	mapOfRareKeys
	mapOfRecords
	mapOfTooManyKeys
	mapOfUnfitKeys
	mixedAsAny
	mixedAsRaw
	repeatedKey
	tooDeep
	longNumber
	remarkCount
)

var remarkTexts = [remarkCount]string{
	mapOfIDs:         "A map, since the keys look like ids",
	mapOfRareKeys:    "A map, since there are many keys and each is rare",
	mapOfRecords:     "A map, since many keys hold the same sort of object",
	mapOfTooManyKeys: fmt.Sprintf("A map, since there are over %d keys", maxKeys),
	mapOfUnfitKeys:   "A map, since no json tag can hold one of the keys",
	mixedAsAny:       "Left as any, since the values are of several kinds",
	mixedAsRaw:       "Left as json.RawMessage, since the values are of several kinds and any might round a number",
	repeatedKey:      "Left without a type, since the key is repeated and a decoder would blend its values",
	tooDeep:          fmt.Sprintf("Left as json.RawMessage, since it is over %d levels deep", maxDepth),
	longNumber:       "A json.Number, since no Go number holds every value",
}

// remarks has the paths to which each remark applies.
type remarks [remarkCount][]string

func (r *remarks) add(what remark, path string) {
	if what != unremarkable {
		r[what] = append(r[what], path)
	}
}

// notes returns one line for each remark that was made.
func (r *remarks) notes() []string {
	const pathsShown = 3
	var notes []string
	for what, paths := range r {
		if len(paths) == 0 {
			continue
		}
		var shown []string
		for _, path := range paths[:min(len(paths), pathsShown)] {
			shown = append(shown, cmp.Or(display.Excerpt(path), "the whole message"))
		}
		note := remarkTexts[what] + ": " + strings.Join(shown, ", ")
		if more := len(paths) - len(shown); more > 0 {
			note += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, note)
	}
	return notes
}
