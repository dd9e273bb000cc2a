package codec

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/fault"
)

// Options adjust a codec. The zero value gives what the package-level functions do.
type Options struct {
	// Deterministic makes equal values give equal bytes, at the cost of sorting map
	// keys. CBOR then follows RFC 8949, section 4.2.1. JSON always sorts them.
	Deterministic bool
	// DisallowUnknownFields makes a field that the struct lacks an error, instead of skipping it.
	DisallowUnknownFields bool
	// NaN says how to encode NaN and the infinities.
	NaN NaN
	// Limits bound what is decoded, and the nesting of what is encoded.
	Limits Limits
	// Validate, if set, is called with the target after each successful decode. Its
	// error is the decode's.
	Validate func(v any) error
	// OwnMemory gives each decoded string, slice and pointer an allocation of its own, so that one
	// which is kept holds nothing else. Without it small values share blocks, which is faster,
	// and one that is kept holds up to 4 KiB of its neighbours.
	OwnMemory bool
}

// A NaN says what becomes of a float that is not finite.
type NaN uint8

// The choices.
const (
	NaNNative NaN = iota // The value is written where the format has it, and is an error in JSON.
	NaNError             // The value is an error in every format, so that all accept the same values.
	NaNNull              // The value is written as null, which loses it. Protobuf has no null.
)

// The limits that apply unless Limits lower them.
const (
	MaxDepth = fault.MaxDepth
	MaxSize  = fault.MaxSize
	// DefaultRecordSize takes MaxSize's place in a stream, where a damaged length
	// could otherwise make a decoder buffer a gigabyte.
	DefaultRecordSize = 64 << 20
)

// Limits bound one message. A zero field means the default.
type Limits struct {
	MaxDepth int // MaxDepth counts levels of nesting, up to the constant MaxDepth.
	MaxSize  int // MaxSize counts bytes, up to the constant MaxSize.
	// MaxMemory is how many bytes one decode may allocate for its result, as closely as they can be
	// estimated. The default is 512 MiB, and 128 bytes more for each byte of the input.
	// Only yard's own codecs can count their memory, so Guard ignores it.
	MaxMemory int
}

// Depth returns the limit on nesting.
func (l Limits) Depth() int {
	if l.MaxDepth == 0 {
		return MaxDepth
	}
	return l.MaxDepth
}

// Size returns the limit on a message's bytes.
func (l Limits) Size() int {
	if l.MaxSize == 0 {
		return MaxSize
	}
	return l.MaxSize
}

// Memory returns the limit on the bytes that decoding an input of the given size may allocate.
func (l Limits) Memory(inputSize int) int64 {
	if l.MaxMemory == 0 {
		// The densest input, such as nested maps of one entry, takes about this much for each byte in an any.
		const base, perByte = 512 << 20, 128
		return base + perByte*int64(inputSize)
	}
	return int64(l.MaxMemory)
}

// Check returns an error if a field is out of its range.
func (o Options) Check() error {
	switch l := o.Limits; {
	case o.NaN > NaNNull:
		return fmt.Errorf("codec: NaN is %d: use NaNNative, NaNError or NaNNull", o.NaN)
	case l.MaxDepth < 0 || l.MaxDepth > MaxDepth:
		return fmt.Errorf("codec: MaxDepth is %d: use 1 to %d, or 0 for the default", l.MaxDepth, MaxDepth)
	case l.MaxSize < 0 || l.MaxSize > MaxSize:
		return fmt.Errorf("codec: MaxSize is %d: use 1 to %d, or 0 for the default", l.MaxSize, MaxSize)
	case l.MaxMemory < 0:
		return fmt.Errorf("codec: MaxMemory is %d: use a number of bytes, or 0 for the default", l.MaxMemory)
	}
	return nil
}
