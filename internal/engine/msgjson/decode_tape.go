package msgjson

import (
	"bytes"
	"errors"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// parse makes the tape of the input, and refuses the syntax that protojson does.
func (d *decoder) parse() *fault.Error {
	// A message is at most two levels of JSON: itself, and the list or map that holds it. Inside an Any
	// some messages do not count towards the limit, but there the levels of JSON do.
	levels := 2*min(max(d.limit, fault.MaxDepth), deepest) + 2
	err := d.ParseToDepth(d.entries, d.input, levels)
	if err != nil {
		masked := maskBareExponents(d.input)
		if masked == nil || d.ParseToDepth(d.entries, masked, levels) != nil {
			malformed, _ := errors.AsType[*fault.Error](err)
			return adopt(malformed)
		}
		d.unmask()
	}
	if d.Escaped == 0 {
		return nil
	}
	if at := loneSurrogate(d.input); at >= 0 {
		cause := "invalid escape " + string(d.input[at:at+len(`\ud800`)])
		lone := NewError(fault.ErrSyntax, cause, "it is half of a surrogate pair, and the other half is missing")
		lone.Path = jsonwire.PathAt(d.input, at)
		return fault.Position{}.Advance(d.input[:at]).Mark(lone)
	}
	return nil
}

// loneSurrogate returns the offset in valid JSON of the first escape that is half of a pair, or -1.
func loneSurrogate(text []byte) int {
	const escapeLen = len(`\ud800`)
	for i := 0; ; {
		plain := bytes.IndexByte(text[i:], '\\')
		if plain < 0 {
			return -1
		}
		i += plain
		isSurrogate := text[i+1] == 'u' && text[i+2]|0x20 == 'd' && text[i+3] >= '8'
		switch {
		case !isSurrogate:
			i += 2
		case jsonwire.HasLoneSurrogate(text[i:min(i+2*escapeLen, len(text))]):
			return i
		default:
			i += 2 * escapeLen
		}
	}
}

// maskBareExponents returns a copy of data with digits in place of each number whose exponent has none, as in 1e or 0e+.
// It returns nil if there is no such number. They are not JSON, but protojson skips them, and reads 1e as an integer.
func maskBareExponents(data []byte) (masked []byte) {
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case c == '-' || isDigit(c):
			end := i + 1
			for end < len(data) && strings.IndexByte("0123456789+-.eE", data[end]) >= 0 {
				end++
			}
			isBare := !isDigit(data[end-1]) && end < len(data) && bytes.ContainsAny(data[i:end], "eE")
			if isBare && jsonwire.IsNumber(string(data[i:end])+"0") {
				if masked == nil {
					masked = bytes.Clone(data)
				}
				copy(masked[i:], strings.Repeat("1", end-i))
			}
			i = end - 1
		}
	}
	return masked
}

// unmask points a tape that was made from masked text at the input again.
func (d *decoder) unmask() {
	d.Text, d.hasBareExponents = d.input[d.Lead:][:len(d.Text)], true
	for i := 0; i < len(d.Tape); i = d.step(i) {
		if e := d.Tape[i]; e.Tag() == tape.ShortNumber {
			d.Tape[i] = tape.Make(tape.Number, e.Offset(), e.End()-1-e.Offset())
		}
	}
}

func isDigit(c byte) bool        { return c-'0' <= 9 }
func isString(e tape.Entry) bool { return e.Tag() == tape.String || e.Tag() == tape.Escaped }
func isNumber(e tape.Entry) bool { return e.Tag() == tape.ShortNumber || e.Tag() == tape.Number }
func isTrue(e tape.Entry) bool   { return e.Size() == len("true")-1 }

// skip returns the tape index after the value at i.
func (d *decoder) skip(i int) int {
	if e := d.Tape[i]; e.Wide() {
		return i + e.Size()
	}
	return i + 1
}

// step is skip for a scalar. For a container it returns the index of what is inside.
func (d *decoder) step(i int) int {
	if d.Tape[i].Tag() >= tape.Array {
		return i + tape.ContainerLen
	}
	return d.skip(i)
}

// count returns the number of members or elements of the container at i.
func (d *decoder) count(i int) int { return tape.Detail(d.Tape[i+1]).Count() }

// raw returns the text of the value at i.
func (d *decoder) raw(i int) []byte {
	e := d.Tape[i]
	if e.Wide() {
		return d.Text[e.Offset():tape.Detail(d.Tape[i+1]).End()]
	}
	return d.Text[e.Start():e.End()]
}

// text returns a copy of the value of the string at i.
func (d *decoder) text(i int) string {
	const longestInline = 128 // Past this length the runtime's copy repays its call.
	e := d.Tape[i]
	if e.Tag() != tape.String {
		return d.unescaped(i)
	}
	from, size := e.Offset(), e.Size()
	if uint(size-1) < longestInline && d.memory.CanCopy(size, from+size, len(d.Text)) {
		return mem.String(d.memory.Copy(mem.View(d.Text), from, size))
	}
	return d.memory.Text(d.Text[from : from+size])
}

// unescaped is text for a string that has escapes.
func (d *decoder) unescaped(i int) string {
	raw := d.raw(i)
	raw = raw[1 : len(raw)-1]
	room := d.memory.Take(len(raw))
	value := room[:jsonwire.Unescape(room, raw)]
	if d.memory.IsWasteful(len(room), len(value)) {
		return string(value)
	}
	return mem.String(value)
}

// borrow is text for a caller that does not keep the result.
func (d *decoder) borrow(i int) string {
	if e := d.Tape[i]; e.Tag() == tape.String {
		return mem.String(d.Text[e.Offset():][:e.Size()])
	}
	return d.unescaped(i)
}

// discard is skip for a value that is not decoded. As in protojson, each level of its JSON counts towards the limit.
func (d *decoder) discard(i int) int {
	next := d.skip(i)
	mayBeTooDeep := d.Tape[i].Tag() >= tape.Array && (next-i)/tape.ContainerLen > d.levels
	if mayBeTooDeep && d.height(i) > d.levels {
		return d.tooDeep(i)
	}
	return next
}

// height returns how many levels the container at i has. One pass finds that for all containers,
// since each of many nested Anys asks about all that it holds.
func (d *decoder) height(i int) int {
	if d.heights != nil {
		return int(d.heights[i])
	}
	d.heights = make([]int32, len(d.Tape))
	var open []int
	for at := 0; at < len(d.Tape); {
		if d.Tape[at].Tag() >= tape.Array {
			open = append(open, at)
			d.heights[at] = 1
		}
		at = d.step(at)
		for len(open) > 1 && d.skip(open[len(open)-1]) == at {
			parent, child := open[len(open)-2], open[len(open)-1]
			d.heights[parent] = max(d.heights[parent], d.heights[child]+1)
			open = open[:len(open)-1]
		}
	}
	return int(d.heights[i])
}
