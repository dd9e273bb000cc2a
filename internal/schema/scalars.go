package schema

import (
	"bytes"
	"strconv"
	"time"
)

const (
	safeDigits    = 15      // Any decimal this short survives a float64.
	printedDigits = 17      // No program prints more for a float64.
	safeInteger   = 1 << 53 // Past it, a float64 skips integers.
)

// numberTraits says which Go types can hold a JSON number.
func numberTraits(text []byte) traits {
	if bytes.ContainsAny(text, ".eE") || string(text) == "-0" {
		if standsForFloat(text) {
			return sawFloat
		}
		return sawFloat | sawInexact
	}
	var t traits
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	if negative {
		t = sawNegative
	}
	if len(digits) <= safeDigits {
		return t
	}
	magnitude, err := strconv.ParseUint(string(digits), 10, 64)
	switch {
	case err != nil || negative && magnitude > 1<<63:
		return t | sawInexact | sawHuge
	case !negative && magnitude >= 1<<63:
		return t | sawInexact | sawUnsigned
	case magnitude > safeInteger:
		return t | sawInexact
	}
	return t
}

// standsForFloat reports whether a decimal is how some program would print a float64:
// in the fewest digits, or correctly rounded as by C's %.17g.
func standsForFloat(text []byte) bool {
	if len(text) <= safeDigits && !bytes.ContainsAny(text, "eE") {
		return true
	}
	f, err := strconv.ParseFloat(string(text), 64)
	digits := significantDigits(text)
	if err != nil || len(digits) > printedDigits {
		return false
	}
	printsAs := func(precision int) bool {
		return bytes.Equal(digits, significantDigits(strconv.AppendFloat(nil, f, 'e', precision, 64)))
	}
	return printsAs(len(digits)-1) || printsAs(-1)
}

func significantDigits(number []byte) []byte {
	if exponent := bytes.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return bytes.Trim(bytes.Replace(number, []byte("."), nil, 1), "-0")
}

// numberType returns the narrowest type that holds all the numbers seen.
func numberType(seen traits) *Type {
	switch {
	case seen.any(sawHuge), seen.all(sawFloat | sawInexact), seen.all(sawUnsigned | sawNegative):
		return &Type{Kind: Number}
	case seen.any(sawFloat):
		return &Type{Kind: Basic, Name: "float64"}
	case seen.any(sawUnsigned):
		return &Type{Kind: Basic, Name: "uint64"}
	}
	return &Type{Kind: Basic, Name: "int64"}
}

// isTime reports whether time.Time reads a quoted string and writes it back the same,
// but for zeros that end the fraction and Z in place of +00:00. Reading alone is not
// enough: it accepts a tenth digit, a comma, an hour of one digit and -00:00, and changes them.
func isTime(quoted []byte) bool {
	var t time.Time
	if t.UnmarshalJSON(quoted) != nil {
		return false
	}
	back, err := t.MarshalText()
	if err != nil {
		return false
	}
	text := quoted[1 : len(quoted)-1]
	zoneAt := max(0, bytes.LastIndexAny(text, "Z+-"))
	clock, zone := text[:zoneAt], string(text[zoneAt:])
	if bytes.Contains(clock, []byte(".")) {
		clock = bytes.TrimSuffix(bytes.TrimRight(clock, "0"), []byte("."))
	}
	if zone == "+00:00" {
		zone = "Z"
	}
	return string(back) == string(clock)+zone
}
