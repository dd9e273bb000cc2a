package edgecases

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

func keyCases() []Case {
	twice := object(member{"Text", text("one")}, member{"Text", text("two")})
	twice.what = "way to repeat a field"
	recased := object(member{"INT", integer(7)}, member{"Text", text("x")}) // Gob needs one field in common.
	return []Case{orderCase(), {
		Name: "duplicate", Sent: `a field twice, as "one" and then "two"`,
		typed:    reading(twice, showText, changes{`"one"`: First, `"two"`: Last}),
		document: lookingUp(`"one","`+valueKey+`":"two"`, guess{"one", First}, guess{"two", Last}),
	}, {
		Name: "unknown", Sent: "a field that the type lacks, before one that it has",
		typed: reading(object(member{"Extra", integer(1)}, member{"Int", integer(7)}), showInt, changes{"7": Ignored}),
	}, {
		Name: "other-case", Sent: "the key INT, for the field Int",
		typed: needs("keys", append([]format{gob}, keyed...), reading(recased, showInt, changes{"7": Matched, "0": Ignored})),
	}, {
		Name: "trailing", Sent: "a whole message, and then the number 1 as one more byte",
		typed: trailing, document: validating(append(document("7"), '1')),
	}}
}

func trailing(s subject) Cell {
	data, _ := one("Int", integer(7)).message(s.format)
	extra := byte(1)
	if s.format == jsonText {
		extra = '1'
	}
	got, err := s.read(append(data, extra), Message{})
	if err != nil {
		return refused(err)
	}
	return changes{"7": Accepted}.judge("", showInt(got))
}

func orderCase() Case {
	// With so many keys, a Go map does not give them in order by chance.
	const count = 64
	var keys, members []string
	table := map[string]int64{}
	for i := range count {
		key := fmt.Sprintf("key%02d", i)
		keys, members, table[key] = append(keys, key), append(members, `"`+key+`":1`), 1
	}
	slices.Reverse(members)
	order := func(data []byte) Cell {
		places := make([]int, count)
		for i, key := range keys {
			places[i] = bytes.Index(data, []byte(key))
		}
		if slices.Contains(places, -1) {
			return Cell{Changed, "left out a key"}
		}
		if slices.IsSorted(places) {
			return Cell{Sorted, "wrote the keys in ascending order"}
		}
		slices.Reverse(places)
		if slices.IsSorted(places) {
			return Cell{Kept, "wrote the keys in the order that it read them"}
		}
		return Cell{Unsorted, "wrote the keys in no order"}
	}
	return Case{
		Name: "map-order", Sent: "a map of 64 keys; for a document, in descending order",
		typed:    writing(Message{Map: table}, func(_ subject, data []byte) Cell { return order(data) }),
		document: rewriting("{"+strings.Join(members, ",")+"}", order),
	}
}
