package typeinfo

// A Dialect is a set of rules for what a type means. A Go type has one plan in each.
type Dialect uint8

// These are the dialects.
const (
	Yard        Dialect = 0 // It has encoding/json's rules, and the yard tag's.
	Standard    Dialect = 1 // It has encoding/json's rules alone.
	Fxamacker   Dialect = 2 // It has the rules of fxamacker/cbor, with that library's defaults.
	Vmihailenco Dialect = 4 // It has the rules of vmihailenco/msgpack, with that library's defaults.

	dialects = 8
)

// These settings may be added to Vmihailenco.
const (
	// WithJSONTags reads the json tag of a field that has no msgpack tag.
	WithJSONTags Dialect = 1
	// WithCompactInts writes every integer in the fewest bytes.
	WithCompactInts Dialect = 2
)

// IsForeign reports whether the rules are another library's, and so not encoding/json's.
func (d Dialect) IsForeign() bool { return d >= Fxamacker }

// IsVmihailenco reports whether the dialect is that one, with any settings.
func (d Dialect) IsVmihailenco() bool { return d >= Vmihailenco }
