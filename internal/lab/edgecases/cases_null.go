package edgecases

import "fmt"

func nullCases() []Case {
	flagged := func() Message { return Message{Flag: new(true)} }
	flag := func(m Message) string {
		if m.Flag == nil {
			return "nil"
		}
		return fmt.Sprint("a pointer to ", *m.Flag)
	}
	presence := changes{"nil": Cleared, "a pointer to true": Left}
	list := func(m Message) string { return collection(m.List == nil, len(m.List)) }
	table := func(m Message) string { return collection(m.Map == nil, len(m.Map)) }
	return []Case{{
		Name: "nil-slice", Sent: "a nil slice; for a document, null",
		typed: roundTrip(Message{}, list, changes{"empty": Empty}), document: carrying("null", nil),
	}, {
		Name: "empty-slice", Sent: "an empty slice",
		typed: roundTrip(Message{List: []int64{}}, list, changes{"nil": Nil}), document: carrying("[]", changes{"null": Nil}),
	}, {
		Name: "empty-map", Sent: "an empty map",
		typed: roundTrip(Message{Map: map[string]int64{}}, table, changes{"nil": Nil}), document: carrying("{}", changes{"null": Nil}),
	}, {
		Name: "&false", Sent: "a pointer to false",
		typed: roundTrip(Message{Flag: new(false)}, flag, changes{"nil": Nil}),
	}, {
		Name: "null", Sent: "null, into a pointer that is set",
		typed: readingInto(flagged, one("Flag", null()), flag, presence),
	}, {
		Name: "absent", Sent: "a message without the field, into a pointer that is set",
		typed: readingInto(flagged, one("Int", integer(1)), flag, presence),
	}, {
		Name: "null-int", Sent: "null, into an int64 that is 7",
		typed: readingInto(func() Message { return Message{Int: 7} }, one("Int", null()), showInt, changes{"0": Cleared, "7": Left}),
	}}
}

func collection(isNil bool, length int) string {
	switch {
	case isNil:
		return "nil"
	case length == 0:
		return "empty"
	}
	return fmt.Sprint(length, " elements")
}
