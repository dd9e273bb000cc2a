package writetags

import (
	"bytes"
	"errors"
	"go/ast"
	"go/format"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A file is a source file, and the text that is to be inserted into it.
type file struct {
	name       string
	text       []byte
	syntax     *ast.File
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

func (f *file) offset(pos token.Pos) int { return int(pos - f.syntax.FileStart) }

// insert notes a number for the field whose name is at pos.
func (f *file) insert(pos token.Pos, number int) error {
	var declaration *ast.Field
	for node := range ast.Preorder(f.syntax) {
		// The innermost comes last.
		if field, ok := node.(*ast.Field); ok && field.Pos() <= pos && pos < field.End() {
			declaration = field
		}
	}
	if len(declaration.Names) > 1 {
		return errors.New("it shares its line, and so its tag, with another field: declare each apart. No file was changed")
	}
	if declaration.Tag == nil {
		f.insertions = append(f.insertions, insertion{f.offset(declaration.End()), " `yard:\"" + strconv.Itoa(number) + "\"`"})
		return nil
	}
	start := f.offset(declaration.Tag.Pos())
	found, ok := intoTag(string(f.text[start:f.offset(declaration.Tag.End())]), number)
	if !ok {
		return errors.New("its tag is malformed, as go vet will explain. No file was changed")
	}
	f.insertions = append(f.insertions, insertion{start + found.offset, found.text})
	return nil
}

func tagsIn(literal string) reflect.StructTag {
	text, _ := strconv.Unquote(literal)
	return reflect.StructTag(text)
}

// intoTag finds the insertion into a tag's literal. It tries each likely one, and lets
// reflection judge, so that it cannot be misled by escapes or by another key's value.
func intoTag(literal string, number int) (insertion, bool) {
	quote, digits, end := `"`, strconv.Itoa(number), len(literal)-1
	if literal[0] == '"' {
		quote = `\"`
	}
	old, has := tagsIn(literal).Lookup("yard")
	if first, _, _ := strings.Cut(old, ","); strings.TrimSpace(first) != "" {
		digits += ","
	}
	key := "yard:" + quote
	candidates := []insertion{{end, " " + key + digits + quote}}
	if end == 1 || literal[end-1] == ' ' {
		candidates[0].text = candidates[0].text[1:]
	}
	if has {
		candidates = nil
		for i := range literal {
			if strings.HasSuffix(literal[:i], key) {
				candidates = append(candidates, insertion{i, digits})
			}
		}
	}
	for _, c := range candidates {
		if tagsIn(literal[:c.offset]+c.text+literal[c.offset:]).Get("yard") == digits+old {
			return c, true
		}
	}
	return insertion{}, false
}

// wholeTag matches a tag that holds only a number, with the space before it.
var wholeTag = regexp.MustCompile(" +`yard:\"\\d+\"`")

// edited returns the text with its insertions. A new tag starts where gofmt would put it.
func (f *file) edited() []byte {
	slices.SortFunc(f.insertions, func(x, y insertion) int { return x.offset - y.offset })
	text, ends := f.applied()
	neat, err := format.Source(text)
	places, padded := wholeTag.FindAllIndex(text, -1), wholeTag.FindAll(neat, -1)
	if err != nil || len(places) != len(padded) || !formatted(f.text) {
		return text
	}
	for i, place := range places {
		if j := slices.Index(ends, place[1]); j >= 0 {
			f.insertions[j].text = string(padded[i])
		}
	}
	text, _ = f.applied()
	return text
}

// applied also returns where each insertion ends.
func (f *file) applied() (text []byte, ends []int) {
	from := 0
	for _, in := range f.insertions {
		text = append(append(text, f.text[from:in.offset]...), in.text...)
		from, ends = in.offset, append(ends, len(text))
	}
	return append(text, f.text[from:]...), ends
}

func formatted(text []byte) bool {
	neat, err := format.Source(text)
	return err == nil && bytes.Equal(neat, text)
}
