package msglayout

import (
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A small message needs a few values each of several types, and so would make nearly one allocation for each value.
// A bundle is a struct with an array for each of those types, from which one allocation gives all their first blocks.

const (
	// largestBundled is the size of input from which a bundle would save little.
	largestBundled = 4096
	// largestBundle bounds the size of a bundle itself.
	largestBundle = 16 << 10
	// samplesPerBundle is how many decodes are watched before a bundle is designed.
	samplesPerBundle = 48
	// mostDesigns bounds the redesigns for one size of input, since Go never frees a type.
	mostDesigns = 4
)

// Bundles learns what the decodes of one type of message need, for each size of input. The zero Bundles is ready
// for use, and many Allocators may share it.
type Bundles struct {
	bySize [44]atomic.Pointer[bundleDesigner] // It has four classes for each power of two below largestBundled.
}

func sizeClass(size int) int {
	dropped := max(bits.Len(uint(size))-3, 0)
	return 4*dropped + size>>dropped
}

// A bundleDesigner serves one size of input.
type bundleDesigner struct {
	current atomic.Pointer[bundle] // It is nil while samples are taken.

	mu      sync.Mutex
	samples int
	needs   map[int]*blockNeeds // A block's index leads to what the samples took from it.
	designs int
	waste   int // It rises with each checked decode that leaves most of its bundle unused, and falls with any other.
}

type blockNeeds struct {
	element reflect.Type
	counts  [samplesPerBundle]int
}

type bundle struct {
	slice mem.Type // It is a slice of the struct.
	size  uintptr
	parts []bundlePart // There are none if a bundle is not worth having.
}

type bundlePart struct {
	index        int
	element      reflect.Type
	offset, size uintptr
}

// UseBundle gives the blocks their first arrays, if earlier decodes have shown what is needed. Call it right after Start.
func (a *Allocator) UseBundle(bundles *Bundles) {
	if a.size >= largestBundled {
		return
	}
	slot := &bundles.bySize[sizeClass(a.size)]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, new(bundleDesigner))
	}
	designer := slot.Load()
	current := designer.current.Load()

	// Now and then a decode is watched even so, in case the traffic has changed.
	const checkedEvery = 61
	a.decodes++
	if current == nil || a.decodes%checkedEvery == 0 && len(current.parts) > 0 {
		a.designer = designer
	}
	if current == nil || len(current.parts) == 0 {
		return
	}
	start, _ := a.allocate(&current.slice, 1)
	for i := range current.parts {
		part := &current.parts[i]
		b := a.block(part.index, part.element)
		b.start, b.end, b.since = start.Add(part.offset), part.size, 0
		a.used = append(a.used, part.index)
	}
}

// watch learns from a decode that is about to finish.
func (d *bundleDesigner) watch(a *Allocator) {
	if !d.mu.TryLock() {
		return
	}
	defer d.mu.Unlock()
	if current := d.current.Load(); current != nil {
		d.check(a, current)
		return
	}
	if d.needs == nil {
		d.needs = map[int]*blockNeeds{}
	}
	for _, index := range a.used {
		b := a.blocks[index]
		if d.needs[index] == nil {
			d.needs[index] = &blockNeeds{element: b.element}
		}
		d.needs[index].counts[d.samples] = b.taken() / int(b.element.Size())
	}
	d.samples++
	if d.samples == samplesPerBundle {
		d.current.Store(design(d.needs))
		d.samples, d.needs, d.waste = 0, nil, 0
		d.designs++
	}
}

// check drops a bundle that has often been mostly unused.
func (d *bundleDesigner) check(a *Allocator, current *bundle) {
	var used uintptr
	for _, part := range current.parts {
		if part.index < len(a.blocks) && a.blocks[part.index] != nil {
			used += min(uintptr(a.blocks[part.index].taken()), part.size)
		}
	}
	if 2*used >= current.size {
		d.waste = max(d.waste-1, 0)
		return
	}
	const patience = 16
	d.waste++
	switch {
	case d.waste < patience:
	case d.designs < mostDesigns:
		d.current.Store(nil)
	default:
		d.current.Store(new(bundle))
	}
}

// design returns a bundle with, for each type, as many values as sufficed for two thirds of the samples.
func design(needs map[int]*blockNeeds) *bundle {
	var parts []bundlePart
	var arrays []reflect.StructField
	var size uintptr
	for _, index := range slices.Sorted(maps.Keys(needs)) {
		element, counts := needs[index].element, needs[index].counts[:]
		slices.Sort(counts)
		count := min(counts[2*len(counts)/3], int((largestBundle-size)/element.Size()))
		if count == 0 {
			continue
		}
		array := reflect.ArrayOf(count, element)
		arrays = append(arrays, reflect.StructField{Name: "Part" + strconv.Itoa(len(arrays)), Type: array})
		// Every element's size is a multiple of the word's, so the arrays have no gaps between them.
		parts = append(parts, bundlePart{index: index, element: element, offset: size, size: array.Size()})
		size += array.Size()
	}
	if len(parts) < 2 {
		return new(bundle)
	}
	return &bundle{slice: mem.TypeOf(reflect.SliceOf(reflect.StructOf(arrays))), size: size, parts: parts}
}
