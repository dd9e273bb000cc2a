package msgengine

import (
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// A plan is what the encoder and the decoder need for one type of message. Once it is published, only its caches change.
type plan struct {
	writes []writeOp // They are in the reverse of the order on the wire.
	// needsCare is whether a message needs more than its operations: its type is not recognized, or has lazy or required fields.
	needsCare bool
	layout    *msglayout.Layout

	lazyNumbers []protowire.Number // They are the numbers of the lazy fields.

	// writeTop and readTop stand for the field that holds a message at the top.
	writeTop writeOp
	readTop  readOp

	// isMergeable is whether the decoder can merge into a message that is not empty. It cannot if the type leads to
	// anything for which protobuf-go's result depends on its own bookkeeping: required or lazy fields, extensions,
	// or a type that is not recognized.
	isMergeable bool
	// needsMemory is whether the type has any field but plain numbers. needsBlocks is whether any leads to new pointers.
	needsMemory, needsBlocks bool
	highestNumber            protowire.Number // No field has a higher number.

	shortTags [128]*readOp // It has the tags of one byte.
	longTags  []*readOp    // It has the others, in a hash table with linear probing that is never full.

	// These two are the caches.
	bundles    msglayout.Bundles
	extensions atomic.Pointer[registeredExtensions]
}

// planOf returns the plan for a layout.
func planOf(layout *msglayout.Layout) *plan {
	if p, ok := layout.WirePlan.Load().(*plan); ok {
		return p
	}
	return compile(layout)
}

var compiling sync.Mutex

// compile makes the plan for a layout, and for all that it leads to.
func compile(layout *msglayout.Layout) *plan {
	compiling.Lock()
	defer compiling.Unlock()
	c := compiler{}
	top := c.plan(layout)
	for changed := true; changed; {
		changed = false
		for _, p := range c {
			if p.isMergeable && slices.ContainsFunc(p.layout.Fields, c.blocksMerging) {
				p.isMergeable, changed = false, true
			}
		}
	}
	for layout, p := range c {
		layout.WirePlan.Store(p)
	}
	return top
}

// A compiler has the plans that are not yet published, so that types may refer to each other.
type compiler map[*msglayout.Layout]*plan

// plan returns the plan for a layout, which may not be finished yet. For nil it returns nil.
func (c compiler) plan(layout *msglayout.Layout) *plan {
	if layout == nil {
		return nil
	}
	if p, ok := layout.WirePlan.Load().(*plan); ok {
		return p
	}
	if p := c[layout]; p != nil {
		return p
	}
	p := &plan{layout: layout, needsCare: true}
	c[layout] = p
	p.writeTop, p.readTop = writeOp{child: p}, readOp{child: p}
	if !layout.Recognized {
		return p
	}
	for _, f := range layout.Fields {
		if f.Lazy {
			p.lazyNumbers = append(p.lazyNumbers, f.Descriptor.Number())
		}
	}
	p.needsCare = len(p.lazyNumbers) > 0 || len(layout.Required) > 0
	p.isMergeable = !p.needsCare && layout.ExtensionsOffset == 0
	c.compileWrites(p)
	c.compileReads(p)
	return p
}

func (c compiler) blocksMerging(f *msglayout.Field) bool {
	return f.Child != nil && !c.plan(f.Child).isMergeable
}

func (p *plan) isLazy(number protowire.Number) bool {
	return slices.Contains(p.lazyNumbers, number)
}
