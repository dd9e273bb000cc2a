// Package msgengine turns generated Protobuf messages into the wire format and back, as protobuf-go does.
//
// A message's layout, from package msglayout, is compiled to a plan: a list of operations that write its fields,
// and a table from each tag to the operation that reads it. The encoder writes backwards, so that each length is
// known when it is needed, and it only reads the message. The decoder takes its memory from a msglayout.Allocator.
//
// A message whose layout is not recognized is handed to protobuf-go, whether it is at the top or inside another.
package msgengine

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// planToEncode returns the plan and the place of a message, or nil if protobuf-go must encode it.
func planToEncode(message proto.Message) (*plan, mem.Ref) {
	layout, m := msglayout.Of(message)
	if layout == nil || !m.Exists() {
		return nil, m
	}
	return planOf(layout), m
}

// Marshal returns the encoding of a message in new memory.
// As protobuf-go does, it returns the bytes along with the error if a required field is missing.
func Marshal(message proto.Message, options proto.MarshalOptions) ([]byte, error) {
	p, m := planToEncode(message)
	if p == nil {
		foreign, err := foreignOptions(message, options)
		if err != nil {
			return nil, err
		}
		return foreign.Marshal(message)
	}
	e := getEncoder(options.Deterministic)
	pos := e.message(&p.writeTop, m, segmentSize)
	var out []byte
	switch {
	case e.err != nil:
	case len(e.pieces) == 0:
		// The compiler makes one call of these two lines, which does not clear the memory first.
		written := e.segment[pos:]
		clone := make([]byte, len(written))
		copy(clone, written)
		out = clone
	default:
		out = e.appendTo(mem.Dirty(e.length(pos))[:0], pos)
	}
	return out, e.finish(message, options.AllowPartial)
}

// Append adds the encoding of a message to dst. On an error it returns dst as it was.
func Append(dst []byte, message proto.Message, options proto.MarshalOptions) (out []byte, err error) {
	if p, m := planToEncode(message); p == nil {
		options, err = foreignOptions(message, options)
		if err == nil {
			out, err = options.MarshalAppend(dst, message)
		}
	} else {
		e := getEncoder(options.Deterministic)
		pos := e.message(&p.writeTop, m, segmentSize)
		if e.err == nil {
			out = e.appendTo(slices.Grow(dst, e.length(pos)), pos)
		}
		err = e.finish(message, options.AllowPartial)
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Unmarshal decodes data into a message.
func Unmarshal(data []byte, message proto.Message, options *proto.UnmarshalOptions) error {
	layout, m := msglayout.Of(message)
	if layout == nil || !m.Exists() {
		return options.Unmarshal(data, message)
	}
	p := planOf(layout)
	if options.Merge && !p.isMergeable && !layout.IsEmpty(m) || p.needsCare && p.mayStayUndecoded(data, options) {
		return options.Unmarshal(data, message)
	}
	if !options.Merge {
		layout.Reset(m)
	}
	mayBePartial, err := decode(p, m, data, options)
	if err != nil || !mayBePartial || options.AllowPartial || proto.CheckInitialized(message) == nil {
		return err
	}
	// A required field is missing. Protobuf-go overlooks that in some places, such as a oneof's later members,
	// so only it can give its verdict. The message was empty before, or it would not have come here.
	layout.Reset(m)
	return options.Unmarshal(data, message)
}
