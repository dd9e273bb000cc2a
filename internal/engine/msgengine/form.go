package msgengine

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A form is how one value passes between memory and the wire. Kinds that differ only in meaning share one.
type form uint8

const (
	formBool form = iota
	formInt32
	formUint32
	formVarint64
	formZigzag32
	formZigzag64
	formFixed32
	formFixed64
	formString
	formBytes
	formMessage
	formGroup
)

var formsByKind = [...]form{
	protoreflect.BoolKind:     formBool,
	protoreflect.EnumKind:     formInt32, // Protobuf-go treats a closed enum as open.
	protoreflect.Int32Kind:    formInt32,
	protoreflect.Uint32Kind:   formUint32,
	protoreflect.Int64Kind:    formVarint64,
	protoreflect.Uint64Kind:   formVarint64,
	protoreflect.Sint32Kind:   formZigzag32,
	protoreflect.Sint64Kind:   formZigzag64,
	protoreflect.Fixed32Kind:  formFixed32,
	protoreflect.Sfixed32Kind: formFixed32,
	protoreflect.FloatKind:    formFixed32,
	protoreflect.Fixed64Kind:  formFixed64,
	protoreflect.Sfixed64Kind: formFixed64,
	protoreflect.DoubleKind:   formFixed64,
	protoreflect.StringKind:   formString,
	protoreflect.BytesKind:    formBytes,
	protoreflect.MessageKind:  formMessage,
	protoreflect.GroupKind:    formGroup,
}

func (f form) isNumber() bool { return f <= formFixed64 }

func (f form) wireType() protowire.Type {
	switch {
	case f < formFixed32:
		return protowire.VarintType
	case f == formFixed32:
		return protowire.Fixed32Type
	case f == formFixed64:
		return protowire.Fixed64Type
	case f == formGroup:
		return protowire.StartGroupType
	}
	return protowire.BytesType
}

// toWire returns the number that is written for one that lies in memory as the given bits.
func (f form) toWire(bits uint64) uint64 {
	switch f {
	case formInt32:
		return uint64(int32(bits))
	case formZigzag32:
		return protowire.EncodeZigZag(int64(int32(bits)))
	case formZigzag64:
		return protowire.EncodeZigZag(int64(bits))
	}
	return bits
}

// fromWire is the inverse of toWire. The caller keeps as many of the low bits as the field has.
func (f form) fromWire(x uint64) uint64 {
	switch f {
	case formBool:
		return min(x, 1)
	case formZigzag32:
		return uint64(protowire.DecodeZigZag(x & math.MaxUint32))
	case formZigzag64:
		return uint64(protowire.DecodeZigZag(x))
	}
	return x
}

// quietNaN returns the bits of a float32 as they are after a trip through a float64, which protobuf-go gives a map's values.
func quietNaN(bits uint64) uint64 {
	const infinity, quiet = 0x7F800000, 1 << 22
	if bits&math.MaxInt32 > infinity {
		return bits | quiet
	}
	return bits
}
