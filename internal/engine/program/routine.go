package program

import (
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Routine encodes the values of one type in one form. It does not change once it is linked.
type Routine struct {
	Ops []Op
	// Levels is 1 if the value counts towards the limit on nesting.
	Levels uint8
	// ForKernel is whether the kernel would do enough of the work to repay calling it.
	ForKernel bool

	first *Op // It is set even if Ops is empty, since the kernel also needs an End.
	size  uintptr
	// pending is the start of the next operation's key.
	pending string
}

// NewRoutine returns an empty routine for values of the given size in bytes.
func NewRoutine(size uintptr) *Routine { return &Routine{size: size} }

// Add appends an operation, which must have a Source.
func (r *Routine) Add(op Op) {
	op.KeyText, r.pending = r.pending+op.KeyText, ""
	copied := copy(op.Key[:], op.KeyText)
	copied += copy(op.KeyRest[:], op.KeyText[copied:])
	op.KeyLen = uint8(copied)
	if copied > KeyRoom {
		op.Flags |= LongKey
	}
	if copied < len(op.KeyText) {
		op.Flags |= InGo
	}
	canBeNil := op.Code == Map || op.Code == Interface || op.Code == Bytes
	if op.Flags&Indirect != 0 || canBeNil {
		op.Flags |= Nullable
	}
	if op.Omit != 0 {
		op.chooseTest(r.size)
	}
	r.Ops = append(r.Ops, op)
}

// chooseTest finds a word inside the routine's value, of the given size, that tells the kernel
// whether the field is left out. Where no word can tell, the Go executor has to.
func (op *Op) chooseTest(valueSize uintptr) {
	const word = 8
	offset, mask := op.Offset.Bytes(), ^uint64(0)
	switch op.Omit {
	case IfNil:
	case IfNoLength:
		offset += word
	case IfZeroBits:
		mask >>= 64 - 8*op.Size
	case IfZeroFloat:
		mask >>= 65 - 8*op.Size
	case IfNoEntries:
		op.Flags |= InGo // A map that is not nil may still be empty.
	default:
		op.Flags |= InGo
		return
	}
	if valueSize < word {
		op.Flags |= InGo
		return
	}
	// A small field near the end is tested in the word that ends where the value does.
	op.Test = min(offset, int64(valueSize)-word)
	op.Mask = mask << (8 * (offset - op.Test))
	op.Flags |= Tested
}

// Link finishes routines that may refer to each other. Any other routine that they refer to must be linked already.
func Link(routines []*Routine) {
	for _, r := range routines {
		r.end()
	}
	for _, r := range routines {
		for i := range r.Ops {
			if op := &r.Ops[i]; op.Routine != nil {
				op.First = op.Routine.first
			}
		}
	}
}

// end gives the kernel its End, and tells it where to go on after each operation that it hands back.
func (r *Routine) end() {
	all := r.Ops
	if len(all) == 0 || all[len(all)-1].Code != EndObject {
		all = append(all, Op{Code: End, Source: new(Source)})
	}
	all = slices.Clone(all) // This drops the spare capacity.
	r.Ops, r.first = all[:len(r.Ops)], &all[0]
	last := &all[len(all)-1]
	last.Flags, last.First, last.Test = Ends, r.first, int64(r.size)

	// Entering the kernel costs about what it saves on three scalars, and a nested value has several.
	const entry, nested = 3, 6
	saving := -entry
	next := len(all) - 1
	for i := len(all) - 2; i >= 0; i-- {
		op := &all[i]
		if !all[i+1].isAlwaysInGo() {
			next = i + 1
		}
		op.Handed, op.After = all[i:next], &all[next]
		switch {
		case op.isAlwaysInGo() && next == i+1:
			saving -= entry
		case op.isAlwaysInGo():
		case op.Code == Call || op.Code == Slice || op.Code == Array:
			saving += nested
		default:
			saving++
		}
	}
	r.ForKernel = saving > 0
}

// isAlwaysInGo reports whether the kernel would hand the operation back for nearly any value.
func (op *Op) isAlwaysInGo() bool {
	return (op.Code > Null || op.Flags&InGo != 0) && op.Flags&Tested == 0
}

// ScalarCode returns the code for a type that is a string, a number or a bool, and whether it is one.
func ScalarCode(t *typeinfo.Type) (Code, bool) {
	code, ok := scalarCodes[t.Kind]
	return code, ok
}

var scalarCodes = map[typeinfo.Kind]Code{
	typeinfo.String: String, typeinfo.Int: Int, typeinfo.Uint: Uint, typeinfo.Bool: Bool, typeinfo.Float64: Float64, typeinfo.Float32: Float32,
}

// A Member is a field of a struct, with the engine's way to add its operation to a routine.
type Member struct {
	Field *typeinfo.Field
	AddTo func(*Routine)
	// IfNil is written in the field's place if an embedded pointer on the way to it is nil.
	IfNil string
}

// AddMembers adds a struct's fields in the order given. Those behind an embedded pointer go in
// a routine of their own, which is called if the pointer is not nil. It returns those routines, for Link.
func (r *Routine) AddMembers(members []Member) []*Routine { return r.addMembers(members, 0) }

// addMembers is AddMembers for fields that have their first hops in common.
func (r *Routine) addMembers(members []Member, hops int) (embedded []*Routine) {
	for len(members) > 0 {
		first := members[0].Field
		if len(first.Via) == hops {
			members[0].AddTo(r)
			members = members[1:]
			continue
		}
		together := 1
		for together < len(members) && first.SharesHop(members[together].Field, hops) {
			together++
		}
		hop := &first.Via[hops]
		inner := NewRoutine(hop.Target.Size)
		embedded = append(embedded, inner)
		embedded = append(embedded, inner.addMembers(members[:together], hops+1)...)
		r.Add(Op{Code: Call, Offset: hop.Offset, Flags: Indirect, Omit: IfNil, Source: &Source{Routine: inner}})
		r.addIfNil(hop.Offset, members[:together])
		members = members[together:]
	}
	return embedded
}

// addIfNil adds an operation that writes the members' IfNil, if the embedded pointer at offset is nil.
func (r *Routine) addIfNil(offset mem.Offset, members []Member) {
	var text strings.Builder
	for _, m := range members {
		text.WriteString(m.IfNil)
	}
	if text.Len() == 0 {
		return
	}
	isSet := func(pointer mem.Ref) bool { return !pointer.IsNil() }
	r.Add(Op{Code: Head, Offset: offset, Omit: IfAsked, Source: &Source{KeyText: text.String(), IsOmitted: isSet}})
}

// Present returns how many fields of the struct at base are written. The routine is one of CBOR or MessagePack.
func (r *Routine) Present(base mem.Ref) (n int) {
	for i := range r.Ops {
		op := &r.Ops[i]
		place := base.Field(op.Offset)
		switch {
		case op.Omit != 0 && op.Omits(place):
		case op.Field != nil:
			n++
		case op.Code == Call:
			n += op.Routine.Present(place.Deref())
		}
	}
	return n
}
