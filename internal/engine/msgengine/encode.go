package msgengine

import (
	"math/bits"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// unwatchedLevels is the depth from which the encoder looks for a cycle.
const unwatchedLevels = 100

// An encoder is the state of one Marshal. After an error it carries on, so that its loops need not check for one.
type encoder struct {
	output
	depth         int // It is how many messages are being written.
	watched       int // It is the depth from which messages go through takeCare.
	err           error
	deterministic bool
	mayBePartial  bool // It is whether a required field may be missing.

	entries []msglayout.Entry // It is a stack of the entries of the maps that are being written.
	spare   []byte            // It is for protobuf-go to append to.
	// ancestors has the address of the message at each depth that is a power of two.
	ancestors [64]uintptr
}

var encoders = sync.Pool{New: func() any {
	first := new(segment)
	return &encoder{
		output:  output{segment: first, view: mem.View(first[:]), end: segmentSize, base: segmentSize},
		watched: unwatchedLevels,
	}
}}

func getEncoder(deterministic bool) *encoder {
	e := encoders.Get().(*encoder)
	e.deterministic = deterministic
	return e
}

// finish gives the encoder back, and returns the error for the message that it has written.
func (e *encoder) finish(message proto.Message, allowPartial bool) error {
	err, mayBePartial := e.err, e.mayBePartial
	if len(e.pieces) > 0 {
		e.dropPieces()
	}
	if err != nil {
		e.err, e.watched = nil, unwatchedLevels
	}
	e.mayBePartial = false
	encoders.Put(e)
	if err == nil && mayBePartial && !allowPartial {
		return proto.CheckInitialized(message)
	}
	return err
}

// message writes the message m as the field of holder. If m does not exist, it writes an empty one.
func (e *encoder) message(holder *writeOp, m mem.Ref, pos int) int {
	if holder.form == formGroup {
		pos = e.room(pos)
		e.view.PutUint64(pos-8, holder.endTag())
		pos -= int(holder.tagLength)
	}
	following := e.length(pos)
	ops := holder.child.writes
	e.depth++
	if holder.child.needsCare || e.depth >= e.watched || !m.Exists() {
		ops, pos = e.takeCare(holder.child, m, pos)
	}

	for i := range ops {
		op := &ops[i]
		if m.Word(uintptr(op.test))&op.mask == 0 {
			continue
		}
		pos = e.room(pos)
		place := m.Add(uintptr(op.offset))
		if op.indirect {
			place = place.Deref()
		} else if op.code == writeOneof {
			member := slices.Index(op.wrappers, place.Deref())
			if member < 0 {
				continue
			}
			op, place = &op.parts[member], place.Add(mem.WordSize).Deref()
		}
		if op.code == formString {
			// This is the most common case by far, and a test is cheaper than the jump of a switch.
			pos = e.text(op, place.Text(), pos)
			continue
		}

		var x uint64
		switch op.code {
		case formBool:
			x = place.Uint(1)
		case formInt32:
			x = uint64(place.Int(4))
		case formUint32:
			x = place.Uint(4)
		case formVarint64:
			x = place.Uint(8)
		case formZigzag32:
			x = protowire.EncodeZigZag(place.Int(4))
		case formZigzag64:
			x = protowire.EncodeZigZag(place.Int(8))
		case formFixed32:
			e.view.PutUint32(pos-4, uint32(place.Uint(4)))
			pos = putTag(e.view, pos-4, op)
			continue
		case formFixed64:
			e.view.PutUint64(pos-8, place.Uint(8))
			pos = putTag(e.view, pos-8, op)
			continue
		case formBytes:
			pos = e.text(op, place.Text(), pos) // A slice starts as a string does.
			continue
		case formMessage, formGroup:
			pos = e.message(op, place.Deref(), pos)
			continue
		case writeMessages:
			list := *mem.As[[]mem.Ref](place)
			for k := len(list) - 1; k >= 0; k-- {
				pos = e.message(op, list[k], pos)
			}
			continue
		default:
			pos = e.collection(op, place, pos)
			continue
		}
		if x < 0x80 {
			e.view.Put(pos-1, byte(x))
			pos = putTag(e.view, pos-1, op)
		} else {
			pos = putTagged(e.view, pos, op, x)
		}
	}

	e.depth--
	pos = e.room(pos)
	if holder.form != formMessage {
		return putTag(e.view, pos, holder)
	}
	length := uint64(e.length(pos) - following)
	if length < 0x80 {
		e.view.Put(pos-1, byte(length))
		return putTag(e.view, pos-1, holder)
	}
	return putTagged(e.view, pos, holder, length)
}

// collection writes a field that has a loop of its own.
func (e *encoder) collection(op *writeOp, place mem.Ref, pos int) int {
	switch op.code {
	case writeStrings:
		return e.strings(op, place, pos)
	case writePacked:
		return e.packed(op, place, pos)
	case writeNumbers:
		return e.numbers(op, place, pos)
	case writeMap:
		return e.entriesOf(op, place, pos)
	case writeLazy:
		return e.lazy(op, place, pos)
	case writeExtensions:
		return e.extensions(place, pos)
	}
	return e.raw(place.Bytes(), pos)
}

// takeCare deals with whatever is unusual about a message, and returns the operations that remain to be run.
func (e *encoder) takeCare(p *plan, m mem.Ref, pos int) ([]writeOp, int) {
	layout := p.layout
	switch {
	case e.err != nil:
		return nil, pos
	case !layout.Recognized:
		return nil, e.handOver(layout.Message(m), pos)
	case !m.Exists():
		e.mayBePartial = e.mayBePartial || len(layout.Required) > 0
		return nil, pos
	case e.depth >= unwatchedLevels && e.isOwnAncestor(m):
		e.fail(cycleError{layout.Descriptor.FullName()})
		return nil, pos
	}
	e.mayBePartial = e.mayBePartial || !layout.HasRequired(m)
	return p.writes, pos
}

// isOwnAncestor finds a cycle as Brent's algorithm does: it compares a message with the one at the last power of two.
func (e *encoder) isOwnAncestor(m mem.Ref) bool {
	steps := uint(e.depth - unwatchedLevels + 1)
	ancestor := &e.ancestors[bits.Len(steps)]
	if steps&(steps-1) == 0 {
		*ancestor = m.Address()
		return false
	}
	return *ancestor == m.Address()
}

// fail records an error, and makes the encoder skip every further message.
func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err, e.watched = err, 0
	}
}
