package binwire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// BreakByte ends a CBOR item of indefinite length.
const BreakByte = 0xFF

// cborIndefinite is in the low five bits of the byte that starts such an item.
const cborIndefinite = 31

// cborHead is head for CBOR. The top three bits of the first byte are the major type. The low five
// are the number itself, or say how many bytes it has.
func cborHead(data []byte, i int) (h Head, next int, err *fault.Error) {
	info := data[i] & 31
	h, next = Head{Kind: Kind(data[i] >> 5), N: uint64(info)}, i+1
	switch {
	case info < 24:
	case info < 28:
		size, ok := 1<<(info-24), false
		if h.N, ok = bigEndian(data, next, size); !ok {
			return h, i, CBOR.Truncated(data)
		}
		next += size
	case data[i] == BreakByte:
		return Head{Kind: Break}, next, nil
	case info == cborIndefinite && h.Kind >= Bytes && h.Kind <= Map:
		h.Indefinite, h.N = true, 0
	default:
		return h, i, CBOR.malformed(i, fmt.Sprintf("reserved byte 0x%02X", data[i]))
	}
	if h.Kind != Float {
		return h, next, nil
	}
	// Major type 7 has the floats and the simple values.
	switch info {
	case 20, 21:
		h.Kind, h.N = Bool, h.N-20
	case 22:
		h.Kind = Null
	case 25:
		h.N = math.Float64bits(fromHalf(uint16(h.N)))
	case 26:
		h.N = widen(uint32(h.N))
	case 27:
	default:
		// RFC 8949, section 3.3.
		h.Kind = Simple
		if info == 24 && h.N < 32 {
			return h, i, CBOR.malformed(i, "a simple value below 32 in two bytes")
		}
	}
	return h, next, nil
}

// widen returns the bits of the float64 that has a float32's value.
func widen(single uint32) uint64 { return math.Float64bits(float64(math.Float32frombits(single))) }

// fromHalf returns the value of a float of 16 bits.
func fromHalf(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	f := math.Ldexp(fraction+1024, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	return math.Copysign(f, float64(int16(half)|1))
}

// sizeClass maps the bits that a number needs to the logarithm of the bytes that hold it.
var sizeClass = func() (table [128]uint8) {
	for n := range table {
		table[n] = uint8(bits.Len(uint(max(n-1, 0) / 8)))
	}
	return table
}()

// putSized writes a first byte and then the low 1<<class bytes of x, big end first.
// It always stores HeadRoom bytes.
func putSized(out mem.Bytes, n int, first, class uint8, x uint64) int {
	size := 1 << (class & 3)
	out.Put(n, first)
	out.PutUint64(n+1, bits.ReverseBytes64(x<<(uint(-8*size)&63)))
	return n + 1 + size
}

// PutCBORHead is PutHead for CBOR.
func PutCBORHead(out mem.Bytes, n int, kind Kind, x uint64) int {
	if x < 24 {
		out.Put(n, byte(kind)<<5|byte(x))
		return n + 1
	}
	class := sizeClass[bits.Len64(x)&127]
	return putSized(out, n, byte(kind)<<5|24+class, class, x)
}

// AppendShortestFloat appends f in the fewest bytes of CBOR that keep its value, as
// deterministic encoding demands.
func AppendShortestFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, 0xF9, 0x7E, 0)
	}
	if float64(float32(f)) != f {
		return CBOR.AppendFloat64(dst, f)
	}
	single := math.Float32bits(float32(f))
	half := uint16(single >> 16 & 0x8000)
	switch exponent := int(single>>23&0xFF) - 127; {
	case exponent > 15:
		half |= 31 << 10
	case exponent >= -14:
		half |= uint16(exponent+15)<<10 | uint16(single>>13&1023)
	default:
		half |= uint16(math.Abs(f) * (1 << 24))
	}
	if fromHalf(half) == f {
		return binary.BigEndian.AppendUint16(append(dst, 0xF9), half)
	}
	return CBOR.AppendFloat32(dst, float32(f))
}
