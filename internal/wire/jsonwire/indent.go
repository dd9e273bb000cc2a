package jsonwire

import "strings"

// AppendIndented appends valid JSON laid out as by encoding/json's Indent, which
// drops the white space before the value and keeps what follows it.
func AppendIndented(dst, data []byte, prefix, indent string) []byte {
	text, lead := trim(data)
	depth := 0
	newLine := func(change int) {
		depth += change
		dst = append(append(dst, '\n'), prefix...)
		for range depth {
			dst = append(dst, indent...)
		}
	}
	for i := 0; i < len(text); i = SkipSpace(text, i) {
		c, end := text[i], i+1
		switch c {
		case '[', '{':
			closer := c + 2 // In ASCII, each closing bracket is two after its opener.
			if next := SkipSpace(text, end); text[next] == closer {
				dst = append(dst, c, closer)
				end = next + 1
			} else {
				dst = append(dst, c)
				newLine(+1)
			}
		case ']', '}':
			newLine(-1)
			dst = append(dst, c)
		case ',':
			dst = append(dst, c)
			newLine(0)
		case ':':
			dst = append(dst, ": "...)
		case '"':
			s := Splitter{End: i}
			s.Advance(text)
			dst = append(dst, text[i:s.End]...)
			end = s.End
		default:
			for end < len(text) && strings.IndexByte(",]} \t\r\n", text[end]) < 0 {
				end++
			}
			dst = append(dst, text[i:end]...)
		}
		i = end
	}
	return append(dst, data[lead+len(text):]...)
}
