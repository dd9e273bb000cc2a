package edgecases

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// Tagged returns the fields whose tags are under test, which a mirror must declare as Message does.
func Tagged() []reflect.StructField {
	omitted, _ := reflect.TypeFor[Message]().FieldByName("Omitted")
	secret, _ := reflect.TypeFor[Message]().FieldByName("Secret")
	return []reflect.StructField{omitted, secret}
}

func typeCases() []Case {
	const levels, elements = 600, 200_000
	var chain *Node
	for range levels {
		chain = &Node{Next: chain}
	}
	return []Case{{
		Name: "json-dash", Sent: `a field with the tag json:"-"`, typed: secret,
	}, {
		Name: "omitzero", Sent: `a zero with the tag json:",omitzero"`,
		typed: needs("way to write a zero field", keyed, writing(Message{}, func(_ subject, data []byte) Cell {
			if bytes.Contains(data, []byte("Omitted")) {
				return Cell{Written, "wrote the field"}
			}
			return Cell{Omitted, "left the field out"}
		})),
	}, {
		Name: "json-method", Sent: "42 in an unexported field, behind MarshalJSON and UnmarshalJSON",
		typed: custom(Message{AsJSON: &JSONOnly{n: 42}}, func(m Message) string { return fmt.Sprint(cmp.Or(m.AsJSON, new(JSONOnly)).n) }),
	}, {
		Name: "text-method", Sent: "42 in an unexported field, behind MarshalText and UnmarshalText",
		typed: custom(Message{AsText: &TextOnly{n: 42}}, func(m Message) string { return fmt.Sprint(cmp.Or(m.AsText, new(TextOnly)).n) }),
	}, {
		Name: "600-deep", Sent: "600 nested structs",
		typed:    roundTrip(Message{Tree: chain}, showDepth, nil),
		document: intact(strings.Repeat("[", levels) + strings.Repeat("]", levels)),
	}, {
		Name: "200k-long", Sent: "a slice of 200,000 integers",
		typed: func(s subject) Cell {
			return roundTrip(Message{List: make([]int64, elements)}, func(m Message) string { return collection(m.List == nil, len(m.List)) }, nil)(s)
		},
		document: func(l Library) Cell { return intact("[0" + strings.Repeat(",0", elements-1) + "]")(l) },
	}}
}

func showDepth(m Message) string {
	depth := 0
	for n := m.Tree; n != nil; n = n.Next {
		depth++
	}
	return fmt.Sprint(depth, " levels")
}

// intact is like carrying, for a value that is too long to print.
func intact(value string) func(Library) Cell {
	return rewriting(value, func(written []byte) Cell {
		if string(written) != value {
			return Cell{Changed, "wrote another value"}
		}
		return Cell{Kept, "wrote the same value"}
	})
}

// secret is the case that looks for a field tagged json:"-" in the codec's output.
func secret(s subject) Cell {
	const password = "open sesame"
	if s.format == protobuf && s.mirrored() {
		return notApplicable("its code comes from a .proto file, which has no json tags")
	}
	own := s.own(Message{})
	field(own, "Secret").SetString(password)
	switch data, err := s.Marshal(own); {
	case err != nil:
		return refused(err)
	case bytes.Contains(data, []byte(password)):
		return Cell{Leaked, "wrote the field"}
	}
	return Cell{Omitted, "left the field out"}
}

// custom returns a case for a type with its own marshalers. If yard's generated code, and not the
// library, is what called them, the outcome is Shimmed.
func custom(m Message, show view) func(subject) Cell {
	return func(s subject) Cell {
		result := roundTrip(m, show, changes{"0": Zero})(s)
		if result.Outcome == Kept && s.mirrored() && s.format != jsonText {
			return Cell{Shimmed, result.Detail + ", since code that yard generated calls the methods; the library does not"}
		}
		return result
	}
}
