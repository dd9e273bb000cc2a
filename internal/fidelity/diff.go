// Package fidelity compares two values, or two JSON texts, and grades each difference.
// The lab and the rollout's shadow use it to tell whether a codec changes data.
//
// A comparison takes time in proportion to its values. So once the differences that it has reported
// come to a few megabytes of text, it reports only the first of each further kind.
package fidelity

import "reflect"

// A Kind is a way in which two values can differ.
type Kind int

// The kinds, mildest first. Those from Offset on lose something.
const (
	Respelled Kind = iota // A number or time is the same, but is written or typed another way.
	Emptied               // A nil value became empty, or an empty one nil.
	Rezoned               // A time and its offset are the same, but its zone has another name.
	Offset                // A time is the same instant at another offset.
	Rounded               // A number or time lost digits.
	Dropped               // A Go value came back nil, or not at all.
	Changed               // A value changed in any other way.
	Leaked                // A field tagged json:"-" travelled.
	Unmasked              // Text travelled, though its type's marshaler hides it.
	Exposed               // A field travelled, though a tag makes the reference codec withhold it.
	Unstored              // A field tagged json:"-" did not travel, though the reference codec carries it.
	Bypassed              // An unexported field did not travel, though its type has methods that encode it.
	kinds                 // The number of kinds.
)

// Lossy reports whether the kind is more than another way to say the same.
func (k Kind) Lossy() bool { return k >= Offset }

// IsLoss is Lossy for a user who may have allowed lost offsets.
func (k Kind) IsLoss(allowOffsets bool) bool { return k.Lossy() && (k != Offset || !allowOffsets) }

// String says what a codec does that causes such a difference.
func (k Kind) String() string {
	return [...]string{
		Respelled: "respells values", Emptied: "swaps nil and empty", Rezoned: "renames time zones",
		Offset: "drops time offsets", Rounded: "cuts digits", Dropped: "drops values", Changed: "changes values",
		Leaked: `leaks json:"-" fields`, Unmasked: "writes text that a type's own marshaler hides",
		Exposed: "leaks fields that the codec in use withholds", Unstored: `drops json:"-" fields that the codec in use keeps`,
		Bypassed: "drops what a type's own methods keep in unexported fields",
	}[k]
}

// A Difference is one place where two values differ.
type Difference struct {
	Kind Kind
	Path string // Path is a JSON Pointer.
	// Field is Path with * for each index, and for each key of a Go map. From Values,
	// it therefore holds nothing of the data.
	Field     string
	Want, Got string
}

// Absent is the Want or Got of a value that is not there.
const Absent = "nothing"

// A comparison walks two values side by side. steps is the path to where it is.
type comparison struct {
	steps []step
	// places has the top, and then the place after each step as far as a difference has needed them.
	places []*place
	found  func(finding)
	// opaque counts the custom types being looked into, whose JSON may have data for keys.
	opaque int
	seen   map[visit]bool

	// findsUnmasked looks inside the types that have marshalers, and masked counts those being looked into.
	findsUnmasked bool
	masked        int

	// hiding counts the types being looked into for which HidesFields is true.
	hiding int
	// tags has the keys of the struct tags that Withheld looks for.
	tags []string
}

// newComparison returns a comparison that calls found for each difference.
// Comparisons that share a top give the same place for the same path.
func newComparison(top *place, found func(finding)) *comparison {
	return &comparison{places: []*place{top}, found: found}
}

type visit struct {
	t         reflect.Type
	want, got uintptr
	length    int
}

// firstVisit records that two pointers, maps or slices are being compared. It returns false if they
// have been already, as in a cycle. The first few levels go unrecorded, which spares most values the cost.
func (c *comparison) firstVisit(want, got reflect.Value) bool {
	const unrecorded = 3
	if len(c.steps) < unrecorded && want.Kind() != reflect.Pointer {
		return true
	}
	here := visit{t: want.Type(), want: want.Pointer(), got: got.Pointer()}
	if want.Kind() == reflect.Slice {
		here.length = want.Len()
	}
	if c.seen == nil {
		c.seen = map[visit]bool{}
	}
	first := !c.seen[here]
	c.seen[here] = true
	return first
}

func (c *comparison) enter(s step) {
	s.data = s.data || c.opaque > 0
	c.steps = append(c.steps, s)
}

func (c *comparison) leave() {
	c.steps = c.steps[:len(c.steps)-1]
	c.places = c.places[:min(len(c.places), len(c.steps)+1)]
}

// differ reports a difference at the present path. texts is called only if the difference is shown.
func (c *comparison) differ(kind Kind, texts func() (want, got string)) {
	for _, s := range c.steps[len(c.places)-1:] {
		c.places = append(c.places, c.places[len(c.places)-1].child(s))
	}
	c.found(finding{kind: kind, place: c.places[len(c.places)-1], texts: texts})
}
