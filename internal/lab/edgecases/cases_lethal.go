package edgecases

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/wire/binwire"
)

// depth is enough nesting to overflow Go's stack, which stops growing at 512 MiB, with frames of 39
// bytes for each level. easyjson uses only 40.
const depth = 14_000_000

// hugeLength is the most that MessagePack can declare.
const hugeLength = math.MaxUint32

func lethalCases() []Case {
	cases := []Case{{
		Name: "deep-struct", Sent: "14,000,000 nested structs",
		typed: surviving("", deepStructs),
	}, {
		Name: "deep-any", Sent: "14,000,000 nested arrays, into an any; a document is read past them, without validation",
		typed: usesAny(surviving("arrays without a declared type", func(f format) []byte { return f.field("Any", deepArrays(f)) })),
		document: func(l Library) Cell {
			_, err := l.HasString(document(string(deepArrays(jsonText))), otherKey, "x")
			return survived(err)
		},
	}, {
		Name: "deep-skip", Sent: "14,000,000 nested arrays, groups or structs in an unknown field; a document is validated",
		typed:    surviving("", deepUnknown),
		document: func(l Library) Cell { return survived(l.Validate(document(string(deepArrays(jsonText))))) },
	}, {
		Name: "huge-list", Sent: "a header that declares 4,294,967,295 integers, and nothing after it",
		typed: surviving("declared lengths", func(f format) []byte { return huge(f, "List", binwire.Array, struct{ List []int64 }{}) }),
	}, {
		Name: "huge-bytes", Sent: "a header that declares 4,294,967,295 bytes, and nothing after it",
		typed: surviving("declared lengths", func(f format) []byte { return huge(f, "Bytes", binwire.Bytes, struct{ Bytes []byte }{}) }),
	}, {
		Name: "headers", Sent: "80 KB of nested array headers, each declaring as many elements as there are bytes left, into an any",
		typed: surviving("nested arrays that declare a count", nestedHeaders),
	}, {
		Name: "cycle", Sent: "a struct that points at itself, to encode", typed: cycle,
	}}
	for i := range cases {
		cases[i].Lethal = true
	}
	return cases
}

// surviving returns a case that decodes the bytes from build. build returns nil for a format that
// cannot express them, and the cell then says that the format has no what.
func surviving(what string, build func(format) []byte) func(subject) Cell {
	return func(s subject) Cell {
		data := build(s.format)
		if data == nil {
			return s.lacks(what)
		}
		// Nothing is copied back from a mirror, which could be what overflows the stack.
		err := s.Unmarshal(data, s.own(Message{}))
		if _, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
			// sonic's error points at the wrong memory, so what its Error method does depends on how the program was linked.
			return cell(Refused, "a %T, whose text is not safe to read", err)
		}
		return survived(err)
	}
}

func survived(err error) Cell {
	if err != nil {
		return refused(err)
	}
	return Cell{Accepted, "gave no error"}
}

// cycle makes the cycle in the codec's own form, since copying a cycle to a mirror would overflow the
// stack before the library had run.
func cycle(s subject) Cell {
	own := s.own(Message{Tree: new(Node)})
	node := field(own, "Tree")
	node.Elem().FieldByName("Next").Set(node)
	_, err := s.Marshal(own)
	return survived(err)
}

// field returns a message of one field in a keyed format, or nil if there is no value.
func (f format) field(key string, value []byte) []byte {
	switch {
	case value == nil:
		return nil
	case f == jsonText:
		return slices.Concat([]byte(`{"`+key+`":`), value, []byte("}"))
	}
	return append(f.binary().AppendText(f.binary().AppendHead(nil, binwire.Map, 1), key), value...)
}

// nest returns the middle inside depth pairs of an opening and a closing.
func nest(opening, middle, closing []byte) []byte {
	return slices.Concat(bytes.Repeat(opening, depth), middle, bytes.Repeat(closing, depth))
}

func deepArrays(f format) []byte {
	switch f {
	case jsonText:
		return nest([]byte("["), nil, []byte("]"))
	case cbor, msgpack:
		return nest(f.binary().AppendHead(nil, binwire.Array, 1), []byte{f.binary().Null()}, nil)
	}
	return nil
}

// gobChain returns the gob fields of a struct whose first field holds deeply nested Nodes.
func gobChain() []byte { return nest([]byte{1}, []byte{0}, []byte{0}) }

func deepStructs(f format) []byte {
	switch f {
	case jsonText:
		return f.field("Tree", nest([]byte(`{"Next":`), []byte("null"), []byte("}")))
	case gob:
		return gobForged(struct{ Tree *Node }{}, gobChain())
	case protobuf:
		return deepMessages()
	}
	return f.field("Tree", nest(f.field("Next", []byte{}), []byte{f.binary().Null()}, nil))
}

// deepMessages returns deeply nested Protobuf messages. It writes them backwards, since each length
// counts all that is inside.
func deepMessages() (data []byte) {
	var head []byte
	add := func(number protowire.Number) {
		head = protowire.AppendVarint(protowire.AppendTag(head[:0], number, protowire.BytesType), uint64(len(data)))
		slices.Reverse(head)
		data = append(data, head...)
	}
	next := fieldNumber("Next")
	for range depth - 1 {
		add(next)
	}
	add(fieldNumber("Tree"))
	slices.Reverse(data)
	return data
}

func deepUnknown(f format) []byte {
	switch f {
	case gob:
		return gobForged(struct {
			Extra *Node
			Int   int64 // Gob needs one field in common.
		}{}, gobChain())
	case protobuf:
		return nest(protowire.AppendTag(nil, unknownNumber, protowire.StartGroupType), nil, protowire.AppendTag(nil, unknownNumber, protowire.EndGroupType))
	}
	return f.field("Extra", deepArrays(f))
}

// huge returns a message whose field declares hugeLength elements or bytes, and has none. native is a
// struct with only that field, from which gob takes the type.
func huge(f format, key string, kind binwire.Kind, native any) []byte {
	switch f {
	case jsonText:
		return nil
	case gob:
		return gobForged(native, append([]byte{1}, gobUint(hugeLength)...))
	case protobuf:
		return protowire.AppendVarint(protowire.AppendTag(nil, fieldNumber(key), protowire.BytesType), hugeLength)
	}
	return f.field(key, f.binary().AppendHead(nil, kind, hugeLength))
}

// nestedHeaders returns arrays that each declare no more elements than there are bytes left. So each
// length passes a check against the input's size, but they add up to a billion elements.
func nestedHeaders(f format) []byte {
	if f != cbor && f != msgpack {
		return nil
	}
	const size = 80_000
	var data []byte
	for len(data) < size-binwire.HeadRoom {
		data = f.binary().AppendHead(data, binwire.Array, uint64(size-binwire.HeadRoom-len(data)))
	}
	return f.field("Any", append(data, bytes.Repeat([]byte{f.binary().Null()}, size-len(data))...))
}
