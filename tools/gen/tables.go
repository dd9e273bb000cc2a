package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// tables is the constant data of one package's kernels. It is one symbol, reached through
// one register, and holds only the tables that they use.
type tables struct {
	known   map[string][]byte
	data    []byte
	offsets map[string]int
	base    gpr
}

const tablesSymbol = "·tables"

// smallNumbers is how many numbers have their text in a table, with its length in the top byte.
const smallNumbers = 1000

// The bits of the "class" table.
const (
	endsValue = 1 << iota
	shortEscape
	hexDigit
	decimalDigit
)

func declareTables() *tables {
	t := &tables{known: map[string][]byte{}, offsets: map[string]int{}}
	var iota64 []byte
	for i := range 64 {
		iota64 = append(iota64, byte(i))
	}
	t.add("iota", iota64)
	for _, c := range []byte{2, '\n', ',', '{', '}', 0x0F, 0x1F, ' ', '!', '"', '0', 0x7F, 0x46, 0x5B, '\\', 0x60, 0x70, 'u', 0x80, 0xAA} {
		t.add(string(rune(c)), bytes.Repeat([]byte{c}, 64))
	}
	t.add("8 words", bytes.Repeat([]byte{8, 0}, 32))
	t.add("64 words", bytes.Repeat([]byte{64, 0}, 32))
	t.add("unescaped", unescapes())
	t.add("escapable", escapables())
	t.add("quote and HTML", byLowNibble(`"<>&`))
	t.add("escapes", append(escapes("<>&"), escapes("")...))
	t.add("line separators", append(counted(`\u2028`), counted(`\u2029`)...))
	t.add("space", byLowNibble(" \t\n\r"))
	t.add("punctuation", byLowNibble(",:{}"))
	for i, table := range utf8Tables() {
		t.add(utf8TableNames[i], bytes.Repeat(table[:], 4))
	}
	t.addNumberTables()
	t.add("class", classes())
	t.add("literal", literals())
	t.add("compress", compressions())
	return t
}

func (t *tables) add(name string, data []byte) { t.known[name] = data }

func words(values ...uint64) (data []byte) {
	for _, w := range values {
		data = binary.LittleEndian.AppendUint64(data, w)
	}
	return data
}

func (t *tables) addNumberTables() {
	// These two are indexed by a number's highest set bit.
	var sizeClass, varintLength []byte
	for bit := range 64 {
		sizeClass, varintLength = append(sizeClass, byte(bits.Len(uint(bit/8)))), append(varintLength, byte(bit/7+1))
	}
	continuations := []uint64{0, 0}
	for len(continuations) <= binary.MaxVarintLen64 {
		continuations = append(continuations, continuations[len(continuations)-1]<<8|0x80)
	}
	t.add("size class", sizeClass)
	t.add("varint length", varintLength)
	t.add("continuations", words(continuations...))
	t.add("varint parts", words(1<<56-1, 0x0FFFFFFF<<28, 0x0FFFC0000FFFC000, 0x3F803F803F803F80))
	low, high := varintBits()
	t.add("low varint bits", words(low...))
	t.add("high varint bits", words(high...))
	t.add("digit lanes", words(0x0000007F0000007F, 0x000F000F000F000F))
	step := func(divisor uint64, lane int) uint64 { return 1 - divisor<<lane }
	t.add("digit steps", words(step(10000, 32), step(100, 16), step(10, 8)))
	var small []byte
	for x := range smallNumbers {
		var entry [4]byte
		entry[3] = byte(copy(entry[:], strconv.Itoa(x)))
		small = append(small, entry[:]...)
	}
	t.add("small numbers", small)
	t.add("floats", words(math.Float64bits(1e6), math.Float64bits(0.5), math.Float64bits(1e9)))
	t.add("bools", []byte("false,  true,   "))
}

func (t *tables) emit() {
	asm.StaticGlobal(tablesSymbol)
	file, _ := asm.Result() // assemble reports the errors
	file.Sections[0].(*ir.Global).Symbol.Static = false
	asm.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := 0; i < len(t.data); i += 8 {
		// Zeros need no line, but the last word sets the symbol's size.
		if word := binary.LittleEndian.Uint64(t.data[i:]); word != 0 || i+8 == len(t.data) {
			asm.AddDatum(i, operand.U64(word))
		}
	}
}

// load must be a function's first instruction: under dynamic linking it overwrites R15.
func (t *tables) load() {
	t.base = address(operand.NewDataAddr(operand.Symbol{Name: tablesSymbol}, 0))
}

func (t *tables) at(name string) mem {
	if _, placed := t.offsets[name]; !placed {
		table, ok := t.known[name]
		if !ok {
			panic("no table " + name)
		}
		// Each table starts on a cache line.
		t.offsets[name] = len(t.data)
		t.data = append(append(t.data, table...), make([]byte, -len(table)&63)...)
	}
	return at(t.base, t.offsets[name])
}

// splat returns 64 copies of c.
func (t *tables) splat(c byte) mem { return t.at(string(rune(c))) }

// class returns the class bits of the character in c.
func (t *tables) class(c gpr) mem { return indexed(t.at("class"), c, 1) }

// byLowNibble returns a VPSHUFB table that maps each of chars to itself.
func byLowNibble(chars string) []byte {
	var table [16]byte
	for _, c := range []byte(chars) {
		table[c&15] = c
	}
	return bytes.Repeat(table[:], 4)
}

func classes() []byte {
	table := make([]byte, 256)
	for bit, chars := range map[byte]string{
		endsValue:    " \t\n\r,]}",
		shortEscape:  `"\/bfnrt`,
		hexDigit:     "0123456789abcdefABCDEF",
		decimalDigit: "0123456789",
	} {
		for _, c := range []byte(chars) {
			table[c] |= bit
		}
	}
	return table
}

// literals maps a literal's first letter to its last four, and any other byte to zero.
func literals() []byte {
	table := make([]byte, 4*256)
	for _, word := range strings.Fields("true false null") {
		copy(table[4*int(word[0]):], word[len(word)-4:])
	}
	return table
}

func escapables() []byte {
	table := [16]byte{0: 1} // so that a zero, which pads a last block, does not match
	for _, c := range []byte("\"\\<>&\xE2") {
		table[(c^(max(c, 0x5B)-0x5B))&15] = c
	}
	return bytes.Repeat(table[:], 4)
}

// escapes maps each byte to how a JSON string has it, with those in extra escaped although JSON allows them.
func escapes(extra string) (table []byte) {
	for c := range 256 {
		written := string([]byte{byte(c)})
		if i := strings.IndexByte("\"\\\b\f\n\r\t", byte(c)); i >= 0 {
			written = `\` + `"\bfnrt`[i:i+1]
		} else if c < ' ' || strings.Contains(extra, written) {
			written = fmt.Sprintf(`\u%04x`, c)
		}
		table = append(table, counted(written)...)
	}
	return table
}

// counted returns eight bytes: the text, and last its length.
func counted(text string) []byte {
	entry := [8]byte{7: byte(len(text))}
	copy(entry[:], text)
	return entry[:]
}

// unescapes maps the low six bits of an escape's letter to its value. The quote and
// the letter b share theirs, so the quote is left out and needs no change anyway.
func unescapes() []byte {
	table := make([]byte, 64)
	for i, letter := range []byte(`\/bfnrt`) {
		table[letter&63] = "\\/\b\f\n\r\t"[i]
	}
	return table
}

// compressions maps each 8-bit mask to the numbers of its set bits, in 8 bytes.
func compressions() []byte {
	table := make([]byte, 8*256)
	for mask := range 256 {
		row := table[8*mask:][:0]
		for bit := range byte(8) {
			if mask>>bit&1 != 0 {
				row = append(row, bit)
			}
		}
	}
	return table
}
