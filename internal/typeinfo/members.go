package typeinfo

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/release"
)

// A candidate is a field, at any depth of embedding, that may yet lose its name to another.
type candidate struct {
	reflect.StructField // Its Index starts from the outer struct.
	tag                 JSONTag
	ambiguous           bool // It says that its struct is embedded twice at one depth.
	isRest              bool
}

func (c candidate) name() string {
	if c.tag.Name != "" {
		return c.tag.Name
	}
	return c.Name
}

// A survey finds the fields of a struct by the rules of encoding/json: of those with one
// name the shallowest wins, then the one with a tag, and a tie hides them all.
type survey struct {
	// nestsNumbered ignores the embed option of a field that has a Protobuf number.
	nestsNumbered   bool
	ignoresYardTags bool

	winners  []candidate
	rest     *candidate            // It takes the members that no winner has.
	blanks   []reflect.StructField // Their tags may reserve numbers.
	withheld []reflect.StructField // They are exported, and tagged json:"-".
	unknown  []candidate           // They were meant to keep unknown Protobuf fields.
	// embedded has the structs whose fields count as the outer one's, as far as they can be set as a whole.
	embedded []reflect.StructField
	// refused has the fields whose tags make the struct unusable, whether they win or not.
	refused []candidate
	// embedsNumbered is whether nestsNumbered would make a difference.
	embedsNumbered bool

	expanded map[reflect.Type]bool
	settled  map[string]bool
	hasRest  bool // Some level has had candidates for rest.
}

// An embedding is a struct whose fields count as the outer struct's.
type embedding struct {
	t     reflect.Type
	index []int
	twice bool
}

// A level is what has been found at one depth of embedding.
type level struct {
	rivals map[string][]candidate
	rests  []candidate
	deeper []*embedding
}

func (s *survey) run(t reflect.Type) {
	s.expanded, s.settled = map[reflect.Type]bool{t: true}, map[string]bool{}
	for embeddings := []*embedding{{t: t}}; len(embeddings) > 0; {
		found := level{rivals: map[string][]candidate{}}
		for _, e := range embeddings {
			for f := range e.t.Fields() {
				f.Index = slices.Concat(e.index, f.Index)
				s.place(candidate{StructField: f, tag: ParseJSONTag(f.Tag), ambiguous: e.twice}, &found)
			}
		}
		s.settle(&found)
		embeddings = found.deeper
	}
	slices.SortFunc(s.winners, func(x, y candidate) int { return slices.Compare(x.Index, y.Index) })
}

// place decides what one field is a candidate for.
func (s *survey) place(c candidate, found *level) {
	inner := withoutPointer(c.Type)
	isStruct := inner.Kind() == reflect.Struct
	isVisible := c.IsExported() || c.Anonymous && isStruct
	switch {
	case !s.ignoresYardTags && Reserves(c.Name, c.Tag):
		s.blanks = append(s.blanks, c.StructField)
		return
	case !s.ignoresYardTags && hasUnknownOption(c.StructField):
		s.unknown = append(s.unknown, c)
		return
	case c.tag.Skip && c.IsExported():
		s.withheld = append(s.withheld, c.StructField)
		return
	case c.tag.Skip || !isVisible:
		return
	}

	embeds := c.tag.Name == "" && (c.Anonymous && isStruct || s.hasEmbedOption(c))
	if doubtAboutTag(c.StructField) != nil {
		s.refused = append(s.refused, c)
	}
	switch {
	case embeds && isStruct:
		s.expand(inner, c.Index, found)
		if c.IsExported() || c.Type == inner {
			s.embedded = append(s.embedded, c.StructField)
		}
	case embeds && canHoldRest(inner):
		found.rests = append(found.rests, c)
	case release.V2 && !c.IsExported() && needsMethods(inner, c.tag):
		// Reflection cannot call the methods of such a field, so Go 1.27 leaves it out.
	default:
		if embeds {
			c.tag = JSONTag{} // A field that cannot be embedded is an ordinary one, with none of its options.
		}
		if c.tag.format {
			s.refused = append(s.refused, c)
		}
		found.rivals[c.name()] = append(found.rivals[c.name()], c)
	}
}

func (s *survey) hasEmbedOption(c candidate) bool {
	if !c.tag.Embed {
		return false
	}
	tag, _ := yardTagOf(c.StructField)
	isNumberedStruct := tag.Number != 0 && withoutPointer(c.Type).Kind() == reflect.Struct
	s.embedsNumbered = s.embedsNumbered || isNumberedStruct
	return !isNumberedStruct || !s.nestsNumbered
}

func (s *survey) expand(t reflect.Type, index []int, found *level) {
	if !s.expanded[t] {
		s.expanded[t] = true
		found.deeper = append(found.deeper, &embedding{t: t, index: index})
		return
	}
	for _, e := range found.deeper {
		e.twice = e.twice || e.t == t
	}
}

// settle picks a level's winners.
func (s *survey) settle(found *level) {
	for name, all := range found.rivals {
		tagged := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.tag.Name == "" })
		if len(tagged) > 0 {
			all = tagged
		}
		if !s.settled[name] && len(all) == 1 && !all[0].ambiguous {
			s.winners = append(s.winners, all[0])
		}
		s.settled[name] = true
	}
	if !s.hasRest && len(found.rests) == 1 && !found.rests[0].ambiguous {
		s.rest = &found.rests[0]
	}
	s.hasRest = s.hasRest || len(found.rests) > 0
}

func canHoldRest(t reflect.Type) bool {
	return t == rawType || t.Kind() == reflect.Map && t.Key().Kind() == reflect.String && !hasJSONMethods(t.Key())
}

func hasJSONMethods(t reflect.Type) bool {
	return t == numberType || methodsOf(reflect.PointerTo(t)).HasAny(JSONMethods)
}

func needsMethods(t reflect.Type, tag JSONTag) bool {
	return hasJSONMethods(t) || tag.omitZero && reflect.PointerTo(t).Implements(reflect.TypeFor[zeroer]())
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}
