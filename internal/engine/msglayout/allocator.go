package msglayout

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
)

// An Allocator makes the memory of decoded messages, with few calls of Go's allocator. The zero Allocator is ready for
// use. Keep it in a pool, since it is large and learns from each decode, and bracket each decode with Start and Finish.
//
// Whatever holds no pointer is cut from the Slab's chunks, which serve one decode after another: take strings
// with its Text or CheckedText, and bytes with its Take. Whatever holds a pointer is cut from a block, which is an
// array of one Go type. A block serves one decode only, so no message can keep another alive.
type Allocator struct {
	engine.Slab
	// Position is how far the decoder has come in its input. It only helps to size the blocks, so it may lag behind.
	Position int

	// Blocks has one for each Storage. Those of numbers serve Value only. They hold no pointer, and so
	// outlast a decode as a chunk does.
	Blocks [storages]Block

	size   int      // It is the size of the input.
	blocks []*Block // A Storage or a layout's index leads to its block, or to nil.
	used   []int    // They are the indexes of the blocks that Finish must let go of.
	header []byte   // It is the slice that reflection grows, as whatever type is needed.

	decodes  uint
	designer *bundleDesigner // It is nil unless it is watching this decode.
}

// storages is the number of indexes that are kept for the blocks of a Storage.
const storages = 8

// A Block is the unused part of an array.
type Block struct {
	start     mem.Ref
	next, end uintptr // They are offsets from start.

	element reflect.Type
	retired int // It is how many bytes the decode has taken from earlier arrays.
	since   int // It is the Position at which the decode first needed the block.
	// densities are the bytes taken for each byte of input, in the last two decodes that took any.
	densities [2]float32
}

// Has reports whether the block has size more bytes.
func (b *Block) Has(size uintptr) bool { return b.next+size <= b.end }

// Take returns size zero bytes, which the block must have. size must be a positive multiple of its element's.
func (b *Block) Take(size uintptr) mem.Ref {
	b.next += size
	return b.start.Add(b.next - size)
}

func (b *Block) taken() int { return b.retired + int(b.next) }

// Start begins a decode of an input of the given size, in the units of Position.
func (a *Allocator) Start(size int) { a.Position, a.size = 0, max(size, 1) }

// Finish ends a decode. The Allocator then refers to nothing of the message's but a chunk.
func (a *Allocator) Finish() {
	if a.designer != nil {
		a.designer.watch(a)
		a.designer = nil
	}
	for _, index := range a.used {
		b := a.blocks[index]
		b.densities = [2]float32{float32(b.taken()) / float32(a.size), b.densities[0]}
		b.start, b.next, b.end, b.retired = mem.Ref{}, 0, 0, 0
	}
	a.used = a.used[:0]
}

// Message returns a new, empty message. expected is how many of the type the caller is sure to need, with this one.
func (a *Allocator) Message(l *Layout, expected int) mem.Ref {
	size := l.Struct.Size
	if l.index < len(a.blocks) {
		if b := a.blocks[l.index]; b != nil && b.Has(size) {
			return b.Take(size)
		}
	}
	return a.messageInNewBlock(l, expected)
}

func (a *Allocator) messageInNewBlock(l *Layout, expected int) mem.Ref {
	if !l.Recognized {
		return l.New()
	}
	b, size := a.block(l.index, l.Struct.Go), l.Struct.Size
	wanted := a.nextSize(l.index, min(expected, largestBlock)*int(size))
	start, count := a.allocate(&l.slice, max(wanted/int(size), 1))
	b.start, b.next, b.end = start, 0, uintptr(count)*size
	return b.Take(size)
}

// block returns the block with an index, whose elements are of the given type.
func (a *Allocator) block(index int, element reflect.Type) *Block {
	if index >= len(a.blocks) || a.blocks[index] == nil {
		a.addBlock(index, element)
	}
	return a.blocks[index]
}

func (a *Allocator) addBlock(index int, element reflect.Type) {
	a.blocks = append(a.blocks, make([]*Block, max(index+1-len(a.blocks), 0))...)
	if index < storages {
		a.blocks[index] = &a.Blocks[index]
	} else {
		a.blocks[index] = new(Block)
	}
	a.blocks[index].element = element
}

// allocate returns an array for a type of slice, and its length, which is count or more.
func (a *Allocator) allocate(slice *mem.Type, count int) (mem.Ref, int) {
	// Unlike MakeSlice, Grow allocates no header, and hands over all of the size class.
	header := mem.RefTo(&a.header)
	header.Value(slice).Grow(count)
	start, count := header.Elements(), header.Cap()
	a.header = nil
	return start, count
}

// largestBlock is one of Go's size classes, less the word in which the runtime records an object's type.
const largestBlock = 32<<10 - wordSize

// nextSize returns the size in bytes for a block's next array, of which needed bytes are sure to be used.
// Each unused byte brings the next collection nearer, so it aims at just what the rest of the input will need.
func (a *Allocator) nextSize(index, needed int) int {
	b := a.blocks[index]
	var guess float32
	if b.end == 0 {
		a.used = append(a.used, index)
		b.since = a.Position
		guess = min(b.densities[0], b.densities[1]) * float32(a.size)
	} else {
		b.retired += int(b.next)
		share := float32(a.size-a.Position) / float32(max(a.Position-b.since, 1))
		guess = float32(b.retired) * min(max(share, 0.125), 2)
	}
	return min(max(int(min(guess, largestBlock)), needed), largestBlock)
}

// Value returns the place of a new zero value.
func (a *Allocator) Value(s Storage) mem.Ref {
	if s > Bits64 {
		return a.Array(s, 1)
	}
	const wordsInBlock = 32
	b := &a.Blocks[s]
	if !b.Has(s.Size()) {
		b.start, b.next, b.end = mem.RefTo(new([wordsInBlock]uint64)), 0, wordsInBlock*wordSize
	}
	return b.Take(s.Size())
}

// Array returns the place of n new values, where n is positive. Those that hold a pointer are zero.
// The others have arbitrary contents, so the caller must set them all.
func (a *Allocator) Array(s Storage, n int) mem.Ref {
	size := uintptr(n) * s.Size()
	if s <= Bits64 {
		a.Used = (a.Used + wordSize - 1) &^ (wordSize - 1)
		return mem.At(a.Take(int(size)))
	}
	b := &a.Blocks[s&7]
	if b.Has(size) {
		return b.Take(size)
	}
	if size > largestBlock/4 {
		return makeArray(s, n)
	}
	a.block(int(s), elementTypes[s])
	count := a.nextSize(int(s), int(size)) / int(s.Size())
	b.start, b.next, b.end = makeArray(s, count), 0, uintptr(count)*s.Size()
	return b.Take(size)
}

var elementTypes = [...]reflect.Type{Text: reflect.TypeFor[string](), Bytes: reflect.TypeFor[[]byte](), Pointer: reflect.TypeFor[mem.Ref]()}

// makeArray allocates n values that hold pointers.
func makeArray(s Storage, n int) mem.Ref {
	switch s {
	case Text:
		return mem.RefTo(&make([]string, n)[0])
	case Bytes:
		return mem.RefTo(&make([][]byte, n)[0])
	}
	return mem.RefTo(&make([]mem.Ref, n)[0])
}

// Extend makes the slice at list longer by n elements, where n is positive, and returns the place of the first.
// The caller must set them all. A slice that was empty gets no spare capacity, and any other grows as by append.
func (a *Allocator) Extend(list mem.Ref, s Storage, n int) mem.Ref {
	length := list.Len()
	switch {
	case length+n <= list.Cap():
		list.SetLen(length + n)
	case length == 0:
		list.SetSlice(a.Array(s, n), n, n)
	default:
		a.grow(list, s, length+n)
	}
	return list.Elements().Index(length, s.Size())
}

// grow moves a slice to a larger array, and gives it a new length.
func (a *Allocator) grow(list mem.Ref, s Storage, length int) {
	old := *mem.As[[]byte](list)
	capacity := max(length, 2*len(old))
	list.SetSlice(a.Array(s, capacity), length, capacity)
	switch from := mem.RefTo(&old); s {
	case Text:
		copy(*mem.As[[]string](list), *mem.As[[]string](from))
	case Bytes:
		copy(*mem.As[[][]byte](list), *mem.As[[][]byte](from))
	case Pointer:
		copy(*mem.As[[]mem.Ref](list), *mem.As[[]mem.Ref](from))
	default:
		size := int(s.Size())
		memory := list.Elements().ByteArray(capacity * size)
		copy(memory, from.Elements().ByteArray(len(old)*size))
		clear(memory[length*size:])
	}
}
