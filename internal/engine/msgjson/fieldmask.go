package msgjson

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// fieldMask writes paths as one string, with commas between them and each in lowerCamelCase.
func (e *encoder) fieldMask(paths []string, n int) int {
	out := append(e.Buffer[:n], '"')
	for i, path := range paths {
		if i > 0 {
			out = append(out, ',')
		}
		var isReversible bool
		out, isReversible = appendCamelCase(out, path)
		if !isReversible || !protoreflect.FullName(path).IsValid() {
			cause := "google.protobuf.FieldMask has the invalid path " + quoted(path)
			return e.refuse(cause, "a path is names in lower case with dots between them, and a letter must follow each underscore")
		}
	}
	return e.Keep(append(out, `",`...))
}

// appendCamelCase also reports whether snakeCase would give the path back.
func appendCamelCase(dst []byte, path string) ([]byte, bool) {
	for i := 0; i < len(path); i++ {
		c := path[i]
		if isUpper(c) {
			return dst, false
		}
		if c == '_' {
			i++
			if i == len(path) || !isLower(path[i]) {
				return dst, false
			}
			c = path[i] - 'a' + 'A'
		}
		dst = append(dst, c)
	}
	return dst, true
}

// fieldMask reads the paths of a FieldMask. If the value at i is not one, it fails the decode.
func (d *decoder) fieldMask(i int) (paths []string, next int) {
	const name, needs = "google.protobuf.FieldMask", `a string of paths in lowerCamelCase, such as "user.displayName,photo"`
	if !isString(d.Tape[i]) {
		return nil, d.mismatch(i, name, needs)
	}
	text := strings.TrimSpace(d.borrow(i))
	if text == "" {
		return nil, d.skip(i)
	}
	paths = strings.Split(snakeCase(text), ",")
	for _, path := range paths {
		if !protoreflect.FullName(path).IsValid() {
			return nil, d.mismatch(i, name, needs)
		}
	}
	if strings.Contains(text, "_") {
		return nil, d.mismatch(i, name, needs)
	}
	return paths, d.skip(i)
}

// snakeCase returns a copy of text with an underscore and a small letter for each capital.
func snakeCase(text string) string {
	var snake strings.Builder
	snake.Grow(len(text) + len(text)/4)
	for i := range len(text) {
		c := text[i]
		if isUpper(c) {
			snake.WriteByte('_')
			c += 'a' - 'A'
		}
		snake.WriteByte(c)
	}
	return snake.String()
}

func isUpper(c byte) bool { return c-'A' <= 'Z'-'A' }
func isLower(c byte) bool { return c-'a' <= 'z'-'a' }
