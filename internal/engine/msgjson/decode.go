package msgjson

import (
	"cmp"
	"math"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// UnmarshalOptions are those of package compat/protojson.
type UnmarshalOptions struct {
	AllowPartial   bool
	DiscardUnknown bool
	Resolver       Resolver
	RecursionLimit int
}

// A decoder's functions take the tape index of a value as i. They return the index after it, or stopped after an error.
type decoder struct {
	call
	memory msglayout.Allocator

	tapes   arena.Arena
	entries *arena.Region[tape.Entry]
	// largestTape is the most bytes that a tape has taken, and so about what tapes holds.
	largestTape int
	usage       buffers.Usage
}

// A call is the part of a decoder that serves only one input.
type call struct {
	jsonwire.Document
	UnmarshalOptions
	input []byte
	err   *fault.Error

	limit  int // This is how deeply messages may nest.
	levels int // This is how many more may.
	// mayLackRequired is set once a message has been seen that may lack a required field.
	mayLackRequired  bool
	hasBareExponents bool
	heights          []int32 // It is nil until height needs it.

	// typed is the index of the Any whose message is about to be read, or noObject.
	typed int
	anys  int // This counts the Anys that are being read.
	aside shelf[*rope]
	// extensions has those that have been read deep inside Anys, for the splicer.
	extensions map[extensionKey]protoreflect.FieldDescriptor
}

const (
	// stopped is a tape index past the end of every container.
	stopped  = math.MaxInt
	noObject = -1
)

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.entries = arena.Of[tape.Entry](&d.tapes)
	return d
}}

// Unmarshal clears m and fills it from data.
func (o *UnmarshalOptions) Unmarshal(data []byte, m proto.Message) error {
	p, place := planOf(m)
	switch {
	case p != nil:
		p.layout.Reset(place)
	case m == nil || !m.ProtoReflect().IsValid():
		return NewError(fault.ErrType, "the message to unmarshal into is nil", "pass a pointer to a new one")
	default:
		proto.Reset(m)
	}

	d := decoders.Get().(*decoder)
	d.UnmarshalOptions, d.input, d.typed = *o, data, noObject
	d.limit = cmp.Or(o.RecursionLimit, protowire.DefaultRecursionLimit)
	d.levels = d.limit
	d.err = d.parse()
	if d.err == nil {
		d.memory.Start(len(d.Tape))
		if p != nil {
			if p.needsBlocks {
				d.memory.UseBundle(&p.bundles)
			}
			d.planned(p, place, 0)
		} else {
			d.message(m.ProtoReflect(), 0)
		}
		d.memory.Finish()
	}
	err, mustCheck := d.err, d.mayLackRequired && !o.AllowPartial
	d.release()
	switch {
	case err != nil:
		return err
	case mustCheck:
		return checkRequired(m)
	}
	return nil
}

// release returns the decoder to the pool, unless its tapes have stayed much larger than recent inputs have needed.
func (d *decoder) release() {
	// A parse that has failed leaves no tape to go by, but takes about as much as its input.
	needed := max(8*len(d.Tape), len(d.input))
	d.call = call{}
	d.tapes.Reset()
	d.memory.Trim()
	d.largestTape = max(d.largestTape, needed)
	if d.usage.Keep(needed, d.largestTape) {
		decoders.Put(d)
	}
}

// marks is the set of what an object has had so far. A field's mark is its index, and an extension's is its number, negated.
type marks struct {
	few  [4]uint64
	many map[int]bool
}

// oneofMark returns a mark that comes after those of the message's fields.
func oneofMark(od protoreflect.OneofDescriptor) int {
	return od.Fields().Get(0).ContainingMessage().Fields().Len() + od.Index()
}

// add reports whether the mark is new.
func (m *marks) add(mark int) bool {
	if uint(mark) >= 64*uint(len(m.few)) {
		return m.addRare(mark)
	}
	before := m.few[mark>>6]
	m.few[mark>>6] |= 1 << (mark & 63)
	return m.few[mark>>6] != before
}

func (m *marks) addRare(mark int) bool {
	if m.many == nil {
		m.many = map[int]bool{}
	}
	before := len(m.many)
	m.many[mark] = true
	return len(m.many) > before
}

// unknown drops the member whose key is at i, or fails if the options do not allow that.
func (d *decoder) unknown(i int, message protoreflect.FullName) int {
	if d.DiscardUnknown {
		return d.discard(d.skip(i))
	}
	hint := string(message) + " has no such field; correct the name, or use DiscardUnknown"
	return d.fail(i, NewError(fault.ErrUnknownField, "unknown field "+d.shown(i), hint))
}
