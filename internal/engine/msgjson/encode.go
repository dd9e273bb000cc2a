package msgjson

import (
	"math/bits"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// MarshalOptions are those of package compat/protojson, with Multiline turned into an Indent.
type MarshalOptions struct {
	Indent            string
	AllowPartial      bool
	UseProtoNames     bool
	UseEnumNumbers    bool
	EmitUnpopulated   bool
	EmitDefaultValues bool
	Resolver          Resolver
}

// deepest is how many messages may nest, whatever the options. It keeps the stack well within Go's limit.
const deepest = 100_000

// unwatchedLevels is the depth from which the encoder looks for a cycle. It must be a power of two.
const unwatchedLevels = 64

// An encoder's functions take the length of the output so far as n. They write a value and a comma,
// and return the new length, or -1 after an error.
type encoder struct {
	engine.Output
	MarshalOptions
	naming     int  // This is the index in a field's keys.
	emitsUnset bool // It says whether either of the options that start with Emit is set.
	// mayLackRequired is set once a message has been seen that may lack a required field.
	mayLackRequired bool

	depth int // This counts the messages that are being written.
	// landmarks has the address of the message at each depth that is a power of two, on the way to the present one.
	landmarks [bits.UintSize]uintptr

	anys  int // This counts the Anys that are being written.
	aside shelf[[]byte]

	entries  engine.Stack[msglayout.Entry]
	keys     engine.Stack[string]
	children engine.Stack[mem.Ref]
	orders   engine.Stack[uint64]
	usage    buffers.Usage
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Append adds the JSON of m to dst. After an error it returns dst, unless the only fault is
// a missing required field: like protojson, it then returns the JSON too.
func (o *MarshalOptions) Append(dst []byte, m proto.Message) ([]byte, error) {
	if o.Indent != "" && strings.Trim(o.Indent, " \t") != "" {
		return dst, NewError(fault.ErrUnsupported, "invalid Indent "+quoted(o.Indent), "it may hold only spaces and tabs")
	}
	if m == nil {
		return append(dst, "{}"...), nil
	}
	// The encoder writes past the end of its output, so in dst itself it would outgrow a capacity that is just enough.
	e := encoders.Get().(*encoder)
	e.start(o)
	n := e.message(m, 0)
	if n < 0 {
		return dst, e.Err() // The encoder is left to the collector, since its stacks are not empty.
	}
	switch text := e.Buffer[:n-len(",")]; {
	case o.Indent != "":
		dst = appendIndented(dst, text, o.Indent)
	case dst == nil:
		// The compiler makes one call of these two lines, which is faster than append.
		exact := make([]byte, len(text))
		copy(exact, text)
		dst = exact
	default:
		dst = append(dst, text...)
	}
	mustCheck := e.mayLackRequired && !o.AllowPartial
	e.release(n)
	if mustCheck {
		return dst, checkRequired(m)
	}
	return dst, nil
}

func (e *encoder) start(o *MarshalOptions) {
	e.MarshalOptions = *o
	e.emitsUnset, e.mayLackRequired, e.naming = o.EmitUnpopulated || o.EmitDefaultValues, false, 0
	if o.UseProtoNames {
		e.naming = 1
	}
}

// release returns the encoder to the pool, unless it has stayed much larger than recent outputs have needed.
// Each entry on its stacks was once a few bytes of output, so the size of its buffer bounds theirs too.
func (e *encoder) release(needed int) {
	e.Resolver, e.aside = nil, nil
	if e.usage.Keep(needed, len(e.Buffer)) {
		encoders.Put(e)
	}
}

// message writes any message.
func (e *encoder) message(m proto.Message, n int) int {
	if p, place := planOf(m); p != nil {
		return e.planned(p, place, n)
	}
	return e.reflected(m.ProtoReflect(), n)
}

// planned writes the message at a place, which need not exist.
func (e *encoder) planned(p *plan, m mem.Ref, n int) int {
	if p.isReflected || !m.Exists() {
		return e.reflected(p.reflection(m), n)
	}
	if p.form == formValue {
		return e.dynamicValue(&p.fields[0], m, n) // Only a Struct or a ListValue in it can lead deeper.
	}
	e.depth++
	if e.depth >= unwatchedLevels && !e.watch(m.Address()) {
		return -1
	}
	if p.form > formEmpty {
		n = e.wellKnown(p, m, n)
	} else {
		n = e.close(e.members(p, m, e.open(n, '{')), '}')
	}
	e.depth--
	return n
}

// watch reports whether the encoder may go into the deep message at an address, and if not records why.
// Comparing each message with one landmark finds a cycle within a few turns of it.
func (e *encoder) watch(address uintptr) bool {
	landmark := e.landmark()
	switch {
	case e.depth&(e.depth-1) == 0:
		*landmark = address
	case *landmark == address:
		e.refuse("the message contains itself", "JSON cannot hold a cycle")
		return false
	}
	return e.withinLimit()
}

// landmark returns the place of the last landmark on the way to the present depth.
func (e *encoder) landmark() *uintptr { return &e.landmarks[bits.Len(uint(e.depth))] }
