package binwire

import "slices"

// These are CBOR's tags that have a meaning here.
const (
	TagTimeText   = 0
	TagTimeEpoch  = 1
	TagBignum     = 2
	TagNegBignum  = 3
	TagDecimal    = 4
	TagUUID       = 37
	TagDays       = 100   // It marks a count of days since 1970.
	TagDateText   = 1004  // It marks a date such as 2024-02-29.
	TagSelfNaming = 55799 // It says only that the data is CBOR.
)

// transparentTags leave the meaning of any content alone. A time's number is still its count of seconds or days.
var transparentTags = []uint64{
	TagTimeEpoch, TagDays, TagSelfNaming,
	21, 22, 23, // They say how bytes should be shown as text.
	28,  // It marks a value that may be referred to later.
	256, // It starts a table of strings.
}

// transformingTags are the registered ranges of tags whose content is a recipe for the value, and not the value.
var transformingTags = [][2]uint64{
	{5, 6},                 // They are a binary fraction, and a reference in packed CBOR.
	{25, 27},               // They are a reference to a string, and objects that a constructor makes.
	{29, 30},               // They are a reference to a value, and a rational number.
	{40, 40}, {1040, 1040}, // They are arrays of several dimensions.
	{43000, 43001},       // They are complex numbers.
	{51, 51}, {113, 113}, // They set up the tables of packed CBOR.
	{65, 67}, {69, 87}, // They are typed arrays of anything but bytes.
	{105, 105},             // It defines a record.
	{216, 255},             // They are references to a prefix or a suffix in packed CBOR.
	{264, 265}, {268, 270}, // They are extended fractions.
	{1001, 1003},   // They are extended times, durations and periods.
	{57342, 57599}, // They are the records of cbor-x.
}

// IsTransparent reports whether a tag may be ignored in front of some content.
//
// A tag that nobody has told yard of may be ignored in front of a string or a container, whose Go type then says what it is.
// In front of a number it may be a unit or a reference, and the number alone would be a wrong value.
func IsTransparent(tag uint64, content Head) bool {
	if slices.Contains(transparentTags, tag) {
		return true
	}
	transforms := slices.ContainsFunc(transformingTags, func(span [2]uint64) bool { return tag >= span[0] && tag <= span[1] })
	return !transforms && !content.IsNumber()
}
