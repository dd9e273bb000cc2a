package binwire

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A Care says how much of a JSON number must survive, and at what price.
type Care uint8

// The levels of care. CBOR has standard forms for any number; MessagePack has not.
const (
	Portable Care = iota // Its value is kept in a form that any reader knows, or else it is an error.
	Value                // Its value is kept, as ExtNumber if need be.
	Digits               // Its trailing zeros are kept too, since a decimal type may count them.
)

// safeDigits is the most digits that every normal float64 gives back.
const safeDigits = 15

// maxDigits bounds conversions between decimal and binary, which take more than linear time.
const maxDigits = 100_000

// AppendNumber appends a JSON number: an integer as an integer, and a fraction as a
// float if that keeps it.
func (f Format) AppendNumber(dst, text []byte, care Care) ([]byte, *fault.Error) {
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(string(text)), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	integer := !scientific && fraction == "" && whole != "-0"
	if integer {
		if n, err := strconv.ParseUint(whole, 10, 64); err == nil {
			return f.AppendHead(dst, Uint, n), nil
		}
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return f.AppendInt(dst, n), nil
		}
	} else if x, ok := AsFloat(string(text), 64); ok {
		isMinusZero := x == 0 && whole[0] == '-' // Only a float has it.
		if care < Digits || isMinusZero || bytes.Equal(AppendJSONFloat(nil, x), text) {
			return f.AppendFloat64(dst, x), nil
		}
	}

	unfit := func(why string) *fault.Error {
		return fault.New(f.String(), fault.ErrUnsupported, "the number "+display.Excerpt(string(text)), why)
	}
	power, err := int64(0), error(nil)
	if scientific {
		power, err = strconv.ParseInt(exponent, 10, 60)
	}
	switch {
	case f == MsgPack && care == Portable:
		return dst, unfit("MessagePack has only 64-bit integers and floats; write it as a string, or use CBOR")
	case f == MsgPack:
		return AppendExtension(dst, ExtNumber, text), nil
	case err != nil || len(text) > maxDigits:
		return dst, unfit("it is too long; write it as a string")
	case !integer:
		// A decimal fraction is an array of its exponent and its digits.
		dst = f.AppendHead(dst, Tag, TagDecimal)
		dst = f.AppendHead(dst, Array, 2)
		dst = f.AppendInt(dst, power-int64(len(fraction)))
	}
	n, _ := new(big.Int).SetString(whole+fraction, 10)
	return AppendBigInt(dst, n), nil
}

// AsFloat returns the float of a size in bits that a number stands for: one whose
// shortest form, or whose value rounded to as many digits, has the number's digits.
func AsFloat(text string, size int) (float64, bool) {
	x, err := strconv.ParseFloat(text, size)
	if err != nil || x-x != 0 {
		return x, err == nil
	}
	digits := decimal.Significant(text)
	prints := func(precision int) bool {
		return decimal.Significant(strconv.FormatFloat(x, 'e', precision, size)) == digits
	}
	return x, prints(-1) || digits != "" && prints(min(len(digits), 800)-1)
}

// AppendJSONFloat appends a finite float as JSON that does not look like an integer.
func AppendJSONFloat(dst []byte, x float64) []byte {
	start := len(dst)
	dst = jsonwire.AppendFloat(dst, x, 64)
	if bytes.ContainsAny(dst[start:], ".e") {
		return dst
	}
	return append(dst, ".0"...)
}

// IsNumber reports whether AppendNumeral takes the item.
func (h Head) IsNumber() bool {
	switch h.Kind {
	case Uint, NegInt, Float:
		return true
	case Tag:
		return h.N >= TagBignum && h.N <= TagDecimal
	default:
		return h.Kind == Extension && h.Type == ExtNumber
	}
}

// AppendNumeral appends as JSON the number whose head ends at i, and returns the
// index after it. A float that is not finite is written as strconv does.
func (f Format) AppendNumeral(dst, data []byte, h Head, i int) ([]byte, int, *fault.Error) {
	switch x := math.Float64frombits(h.N); {
	case h.Kind == Uint:
		return strconv.AppendUint(dst, h.N, 10), i, nil
	case h.Kind == NegInt && h.N <= math.MaxInt64:
		return strconv.AppendInt(dst, ^int64(h.N), 10), i, nil
	case h.Kind == Float && x-x != 0:
		return strconv.AppendFloat(dst, x, 'g', -1, 64), i, nil
	case h.Kind == Float:
		return AppendJSONFloat(dst, x), i, nil
	case h.Kind == Extension:
		text, next, err := f.Content(data, h, i)
		if err == nil && !jsonwire.IsNumber(string(text)) {
			err = f.badNumber(i)
		}
		return append(dst, text...), next, err
	case h.Kind == Tag && h.N == TagDecimal:
		return f.appendDecimal(dst, data, i)
	}
	n, next, err := f.printableInt(data, h, i)
	if err != nil {
		return dst, i, err
	}
	return n.Append(dst, 10), next, nil
}

func (f Format) badNumber(i int) *fault.Error {
	return fault.At(i-1, fault.New(f.String(), fault.ErrKind, "malformed number", "what is marked as a number is not one"))
}

// printableInt is BigInt for a number that will be turned into decimal digits.
func (f Format) printableInt(data []byte, h Head, i int) (*big.Int, int, *fault.Error) {
	n, next, err := f.BigInt(data, h, i)
	if err == nil && n.BitLen() > 8*(maxDigits/2) {
		err = fault.At(i-1, fault.New(f.String(), fault.ErrRange, "a bignum of more than 100,000 digits", "that is the limit"))
	}
	return n, next, err
}

// AppendBigInt appends an integer of any size as CBOR, in a head alone if one can hold it.
func AppendBigInt(dst []byte, n *big.Int) []byte {
	kind := Uint
	if n.Sign() < 0 {
		kind, n = NegInt, new(big.Int).Not(n)
	}
	if n.IsUint64() {
		return CBOR.AppendHead(dst, kind, n.Uint64())
	}
	dst = CBOR.AppendHead(dst, Tag, TagBignum+uint64(kind))
	return CBOR.AppendBytes(dst, n.Bytes())
}

// BigInt reads an integer or a bignum whose head ends at i.
func (f Format) BigInt(data []byte, h Head, i int) (n *big.Int, next int, err *fault.Error) {
	n, next = new(big.Int).SetUint64(h.N), i
	negative := h.Kind == NegInt
	if h.IsBignum() {
		negative = h.N == TagNegBignum
		h, next, err = f.Head(data, i)
		if err == nil && h.Kind != Bytes {
			err = f.badNumber(i)
		}
		var content []byte
		if err == nil {
			content, next, err = f.Content(data, h, next)
		}
		n.SetBytes(content)
	} else if h.Kind > NegInt {
		err = f.badNumber(i)
	}
	if negative {
		n.Not(n)
	}
	return n, next, err
}

// appendDecimal appends as JSON the array of an exponent and digits that follows CBOR's tag 4.
func (f Format) appendDecimal(dst, data []byte, i int) ([]byte, int, *fault.Error) {
	pair, next, err := f.Head(data, i)
	isPair := pair.Kind == Array && (pair.Indefinite || pair.N == 2)
	if err == nil && !isPair {
		err = f.badNumber(i)
	}
	var parts [2]*big.Int
	for k := 0; k < len(parts) && err == nil; k++ {
		var h Head
		if h, next, err = f.Head(data, next); err == nil {
			parts[k], next, err = f.printableInt(data, h, next)
		}
	}
	if err != nil {
		return dst, i, err
	}
	next, more := pair.More(data, next, 2)
	if more || parts[0].BitLen() > 62 {
		return dst, i, f.badNumber(i)
	}
	if parts[1].Sign() < 0 {
		dst = append(dst, '-')
	}
	digits, places := parts[1].Abs(parts[1]).String(), -parts[0].Int64()
	if places == 0 {
		return append(dst, digits...), next, nil
	}
	if places < 0 || places > int64(len(digits))+20 {
		return strconv.AppendInt(append(append(dst, digits...), 'e'), -places, 10), next, nil
	}
	digits = strings.Repeat("0", max(int(places)+1-len(digits), 0)) + digits
	point := len(digits) - int(places)
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...), next, nil
}
