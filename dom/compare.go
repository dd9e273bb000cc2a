package dom

import (
	"bytes"
	"cmp"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Equal reports whether v and w hold the same data, however it is spelled. They may belong to
// different documents and formats. An Invalid value equals nothing.
//
// Numbers are compared exactly: 1 equals 1.0 and 10e-1, but two integers that round to the same
// float64 differ. NaN equals NaN. Strings are compared without their escapes, and times by their
// instant. Objects are compared as look-ups see them: order does not count, nor does any repeat of
// a key but the last.
func (v Value) Equal(w Value) bool {
	kind := v.Kind()
	if kind != w.Kind() {
		return false
	}
	switch kind {
	case Null:
		return true
	case Bool:
		return v.e.Size() == w.e.Size()
	case Number:
		if bytes.Equal(v.d.token(v.e), w.d.token(w.e)) {
			return true
		}
		order, ok := CompareNumbers(v, w)
		return ok && order == 0
	case String, Bytes:
		return bytes.Equal(v.d.text(v.e), w.d.text(w.e))
	case Extension:
		return equalExtensions(v, w)
	case Array:
		return equalArrays(v, w)
	case Object:
		return equalObjects(v, w)
	default:
		return false
	}
}

func equalExtensions(v, w Value) bool {
	if bytes.Equal(v.d.payload(v.e), w.d.payload(w.e)) {
		return true
	}
	x, err := v.Time()
	if err != nil {
		return false
	}
	y, err := w.Time()
	return err == nil && x.Equal(y)
}

func equalArrays(v, w Value) bool {
	if v.Len() != w.Len() {
		return false
	}
	left, i := v.d.children(v.e)
	right, j := w.d.children(w.e)
	for i < len(left) {
		v.e, i = child(left, i)
		w.e, j = child(right, j)
		if !v.Equal(w) {
			return false
		}
	}
	return true
}

func equalObjects(v, w Value) bool {
	for key, member := range v.Members() {
		if v.d.isShadowed(v.e, key, member.e) {
			continue
		}
		other := w.d.member(w.e, mem.String(key))
		if other == absent || !member.Equal(w.d.value(other)) {
			return false
		}
	}
	for key := range w.Members() {
		if v.d.member(v.e, mem.String(key)) == absent {
			return false
		}
	}
	return true
}

// isShadowed reports whether a later repeat of the key hides this value of an object's member.
func (d *document) isShadowed(object tape.Entry, key []byte, value tape.Entry) bool {
	return d.member(object, mem.String(key)) != value
}

// CompareNumbers returns -1, 0 or +1 as v is less than, equal to or greater than w. It is exact for
// numbers of any length and any exponent, and takes time linear in their text. If either is NaN, or
// is not a number, ok is false.
func CompareNumbers(v, w Value) (order int, ok bool) {
	if v.Kind() != Number || w.Kind() != Number {
		return 0, false
	}
	x, y := v.d.token(v.e), w.d.token(w.e)
	if string(x) == "NaN" || string(y) == "NaN" {
		return 0, false
	}
	if infinity(x) != 0 || infinity(y) != 0 {
		return cmp.Compare(infinity(x), infinity(y)), true
	}
	a, b := splitNumeral(x), splitNumeral(y)
	if a.sign != b.sign || a.sign == 0 {
		return cmp.Compare(a.sign, b.sign), true
	}
	return a.sign * compareMagnitudes(&a, &b), true
}

// infinity returns the sign of a token that is an infinity, and 0 for any other.
func infinity(token []byte) int {
	switch string(token) {
	case "+Inf":
		return 1
	case "-Inf":
		return -1
	}
	return 0
}

// A numeral is a number in the form sign × 0.digits × 10^(point + exponent).
type numeral struct {
	sign         int    // It is -1, +1, or 0 for zero.
	digits       []byte // They start and end with a digit other than 0, and may have a '.' among them.
	point        int
	exponent     []byte // It has only digits, and may be too long for any integer type.
	exponentSign int64
}

func splitNumeral(token []byte) numeral {
	n := numeral{sign: 1, exponentSign: 1}
	if token[0] == '-' {
		n.sign, token = -1, token[1:]
	}
	first, last, point, end := -1, -1, -1, 0
	for ; end < len(token) && token[end] != 'e' && token[end] != 'E'; end++ {
		switch c := token[end]; {
		case c == '.':
			point = end
		case c != '0' && first < 0:
			first, last = end, end
		case c != '0':
			last = end
		}
	}
	if first < 0 {
		return numeral{}
	}
	if point < 0 {
		point = end
	}
	n.digits, n.point = token[first:last+1], point-first
	if first > point {
		n.point++ // The '.' itself is no digit.
	}
	if end < len(token) {
		n.exponent = bytes.TrimLeft(token[end+1:], "+-")
		if token[end+1] == '-' {
			n.exponentSign = -1
		}
	}
	return n
}

// exponentDigit returns the signed digit of the exponent that stands for 10^place.
func (n *numeral) exponentDigit(place int) int64 {
	if place >= len(n.exponent) {
		return 0
	}
	return n.exponentSign * int64(n.exponent[len(n.exponent)-1-place]-'0')
}

// compareMagnitudes compares two numbers other than zero without their signs.
func compareMagnitudes(a, b *numeral) int {
	// Once the exponents differ by this much, neither later digits nor the points can make up for it.
	const decisive = 16 * MaxSize
	var gap int64
	for place := max(len(a.exponent), len(b.exponent)) - 1; place >= 0; place-- {
		gap = 10*gap + a.exponentDigit(place) - b.exponentDigit(place)
		if gap > decisive || gap < -decisive {
			break
		}
	}
	gap += int64(a.point) - int64(b.point)
	if gap != 0 {
		return cmp.Compare(gap, 0)
	}
	x, y := a.digits, b.digits
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] == '.':
			x = x[1:]
		case y[0] == '.':
			y = y[1:]
		case x[0] != y[0]:
			return cmp.Compare(x[0], y[0])
		default:
			x, y = x[1:], y[1:]
		}
	}
	return cmp.Compare(len(x), len(y))
}
