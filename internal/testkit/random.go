package testkit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Source makes JSON that crowds the awkward cases together. It draws straight
// from a seed, which is far faster than rapid where volume matters more than shrinking.
type Source struct {
	*rand.Rand
	spaced bool
}

// NewSource returns a Source whose output depends only on seed.
func NewSource(seed uint64) *Source { return &Source{Rand: rand.New(rand.NewPCG(seed, 7))} }

// Cases returns n, or a tenth of it under -short.
func Cases(n int) int {
	if testing.Short() {
		return max(n/10, 1)
	}
	return n
}

func (s *Source) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

// Document returns valid JSON of about the given number of values.
func (s *Source) Document(values int) []byte {
	s.spaced = s.IntN(2) == 0
	return s.space(s.value(s.space(nil), values))
}

func (s *Source) space(b []byte) []byte {
	if !s.spaced || s.IntN(2) == 0 {
		return b
	}
	return append(append(b, s.pick(" ", "\n", "\t", "\r\n")...), strings.Repeat(" ", s.length())...)
}

// length is mostly small, and now and then longer than a block.
func (s *Source) length() int { return s.IntN(1 + []int{0, 3, 3, 10, 10, 30, 150}[s.IntN(7)]) }

func (s *Source) value(b []byte, values int) []byte {
	if values <= 1 {
		return append(b, s.Scalar()...)
	}
	brackets := s.pick("[]", "{}")
	b = s.space(append(b, brackets[0]))
	for left := values - 1; left > 0; {
		if left < values-1 {
			b = s.space(append(b, ','))
		}
		if brackets == "{}" {
			key := s.pick(`"a"`, `"b"`, `"\u0061"`, `""`, `"0"`, s.Quoted(), s.Quoted(), s.Quoted())
			b = s.space(append(s.space(append(b, key...)), ':'))
		}
		n := 1
		if s.IntN(4) == 0 {
			n += s.IntN(left)
		}
		b, left = s.space(s.value(b, n)), left-n
	}
	return append(b, brackets[1])
}

// Scalar returns a value without children.
func (s *Source) Scalar() string {
	switch s.IntN(5) {
	case 0:
		return s.pick("true", "false", "null", "[]", "{}")
	case 1, 2:
		return s.Number()
	}
	return s.Quoted()
}

// Quoted returns a string.
func (s *Source) Quoted() string {
	var b strings.Builder
	for range s.IntN(4) {
		piece := s.pick("x", "x", "key", " ", "[", "}", ",", ":", "1", "\x7f", "é", "商", "\uFFFD", "😀", "\U0010FFFF")
		if s.IntN(4) == 0 {
			piece = s.pick(`\\`, `\"`, `\/`, `\n`, `\b\f\r\t`, `\u0000`, `\u00E9`, `\u5546`, `\ud83d\ude00`, `\ud800`, `\uDC00`)
		}
		b.WriteString(strings.Repeat(piece, 1+s.length()))
	}
	return `"` + b.String() + `"`
}

// Number returns a number.
func (s *Source) Number() string {
	digits := func(most int) string {
		b := make([]byte, 1+s.IntN(most))
		for i := range b {
			b[i] = "0123456789009"[s.IntN(13)]
		}
		return string(b)
	}
	most := []int{2, 5, 10, 21, 45}[s.IntN(5)]
	whole := strings.TrimLeft(digits(most), "0")
	if whole == "" || s.IntN(8) == 0 {
		whole = "0"
	}
	text := s.pick("", "-") + whole
	switch s.IntN(8) {
	case 0:
		if f := math.Float64frombits(s.Uint64()); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return strconv.FormatFloat(f, 'e', s.IntN(20)-1, 64)
		}
	case 1:
		return strconv.FormatFloat(s.NormFloat64()*100, 'f', s.IntN(20)-1, 64)
	case 2, 3:
		text += "." + digits(most)
	case 4:
		text += s.pick("", "."+digits(most)) + fmt.Sprint(s.pick("e", "E", "e+", "e-", "E-0"), s.IntN(350))
	}
	return text
}

// Damage returns a copy of data with a small change, which usually makes it invalid.
func (s *Source) Damage(data []byte) []byte {
	data, at := slices.Clone(data), s.IntN(len(data))
	piece := s.pick(`"`, `\`, ",", ":", "[", "]", "{", "}", "0", "-", "+", ".", "e", " ", "\n", "t", "f", "n", "u", "\x00", "\x0c",
		"\x1a", "\x1f", "\x80", "\xc0\x80", "\xc3", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff", string([]byte{byte(s.IntN(256))}))
	switch s.IntN(5) {
	case 0:
		return slices.Insert(data, at, []byte(piece)...)
	case 1:
		return slices.Delete(data, at, at+1)
	case 2:
		return append(data[:at], s.pick("", "]", "}")...)
	}
	copy(data[at:], piece)
	return data
}
