package msgjson

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// An Any holds its message as wire bytes, so each of many nested Anys would copy all that is inside it.
// Past plainAnys levels, the bytes of an inner Any are set aside, and it holds only their number, as a varint.
// Each byte is then copied a fixed number of times, however deep it lies.
const plainAnys = 4

// A rope is wire bytes in pieces, which are joined only once.
type rope struct {
	pieces []piece
	size   int
}

// A piece is some bytes, then perhaps a length, and then perhaps another rope.
type piece struct {
	bytes     []byte
	hasLength bool
	length    int
	inner     *rope
}

func ropeOf(b []byte) *rope { return &rope{pieces: []piece{{bytes: b}}, size: len(b)} }

func (r *rope) join() []byte { return r.appendTo(make([]byte, 0, r.size)) }

func (r *rope) appendTo(dst []byte) []byte {
	for _, p := range r.pieces {
		dst = append(dst, p.bytes...)
		if p.hasLength {
			dst = protowire.AppendVarint(dst, uint64(p.length))
		}
		if p.inner != nil {
			dst = p.inner.appendTo(dst)
		}
	}
	return dst
}

// A splicer replaces the value of each outermost Any in a message's wire bytes, and mends the lengths around it.
type splicer struct {
	// extension returns a message's extension, or nil if it has none of that number.
	extension func(protoreflect.MessageDescriptor, protoreflect.FieldNumber) protoreflect.FieldDescriptor
	// replace returns what takes the place of a value that is not empty, or nil if that is malformed.
	replace func(value []byte) *rope

	wire []byte
	done int // The bytes before this index are in out.
	out  rope
}

// splice returns the new bytes of a message of type md, or nil if wire is malformed.
func (s *splicer) splice(wire []byte, md protoreflect.MessageDescriptor) *rope {
	s.wire = wire
	if s.fields(md, 0, len(wire), 0, 0) < 0 {
		return nil
	}
	s.keep(len(wire))
	out := s.out
	return &out
}

// keep adds a piece with the bytes up to an index, and returns the piece's index.
func (s *splicer) keep(upTo int) int {
	s.out.pieces = append(s.out.pieces, piece{bytes: s.wire[s.done:upTo]})
	s.out.size += upTo - s.done
	s.done = upTo
	return len(s.out.pieces) - 1
}

// fields splices the fields in wire[at:end], or if group is not 0, those up to that group's end.
// It returns the index after them, or -1 if they are malformed.
func (s *splicer) fields(md protoreflect.MessageDescriptor, at, end int, group protowire.Number, depth int) int {
	if depth > deepest {
		return -1
	}
	for at >= 0 && at < end {
		number, wireType, n := protowire.ConsumeTag(s.wire[at:end])
		if n < 0 {
			return -1
		}
		at += n
		if wireType == protowire.EndGroupType && number == group {
			return at
		}
		fd := md.Fields().ByNumber(number)
		if fd == nil && md.ExtensionRanges().Has(number) {
			fd = s.extension(md, number)
		}
		if fd != nil && fd.Kind() == protoreflect.GroupKind && wireType == protowire.StartGroupType {
			at = s.fields(fd.Message(), at, end, number, depth+1)
			continue
		}
		n = protowire.ConsumeFieldValue(number, wireType, s.wire[at:end])
		if n < 0 {
			return -1
		}
		mayHoldAny := fd != nil && (fd.Kind() == protoreflect.MessageKind || md.FullName() == anyName && number == anyValue)
		if mayHoldAny && wireType == protowire.BytesType && !s.delimited(fd, at, at+n, depth) {
			return -1
		}
		at += n
	}
	if group != 0 {
		return -1
	}
	return at
}

// delimited splices the length and the contents of a message or of an Any's value, which are wire[at:end].
// It reports whether they are well formed.
func (s *splicer) delimited(fd protoreflect.FieldDescriptor, at, end, depth int) bool {
	contents, _ := protowire.ConsumeBytes(s.wire[at:end])
	if len(contents) == 0 {
		return true
	}
	header := s.keep(at)
	sizeBefore := s.out.size
	if fd.Message() == nil {
		inner := s.replace(contents)
		if inner == nil {
			return false
		}
		s.out.pieces[header].inner = inner
		s.out.size += inner.size
		s.done = end
	} else {
		s.done = end - len(contents)
		if s.fields(fd.Message(), s.done, end, 0, depth+1) < 0 {
			return false
		}
		s.keep(end)
	}
	length := s.out.size - sizeBefore
	s.out.pieces[header].hasLength, s.out.pieces[header].length = true, length
	s.out.size += protowire.SizeVarint(uint64(length))
	return true
}

// A shelf has the values that are set aside.
type shelf[T any] []T

// put returns the bytes that stand for the value.
func (s *shelf[T]) put(value T) []byte {
	*s = append(*s, value)
	return protowire.AppendVarint(nil, uint64(len(*s)-1))
}

// get returns the value that put gave the bytes for, and false if it gave no such bytes.
func (s shelf[T]) get(ticket []byte) (value T, ok bool) {
	index, n := protowire.ConsumeVarint(ticket)
	if n != len(ticket) || index >= uint64(len(s)) {
		return value, false
	}
	return s[index], true
}
