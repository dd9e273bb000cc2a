package jsonpath

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A pattern is a compiled I-Regexp (RFC 9485).
type pattern struct {
	*regexp.Regexp // It is nil if the source is not an I-Regexp.
	// size counts the characters, classes and operators, with each counted repetition written out.
	// Matching takes at most that many steps for each character of a string.
	size int
}

// mostRepeats is package regexp's limit on a counted repetition, and on the product of nested ones.
const mostRepeats = 1000

var (
	errPatternTooLarge = errors.New("pattern too large")

	patternLimits = fmt.Sprintf("the limits are %d repeats, %d nested groups, and a size of %d with the repeats written out",
		mostRepeats, MaxNesting, MaxPatternSize)
)

// compilePattern compiles an I-Regexp of at most the given size, to match a whole string or any part
// of one. It returns errPatternTooLarge, or an error that says why the source is not an I-Regexp.
// With an error, the result is a pattern that matches nothing.
func compilePattern(source string, whole bool, largest int) (*pattern, error) {
	t := translator{rest: source, largest: largest}
	size, err := t.alternatives(0)
	if err == nil && t.rest != "" {
		err = errors.New("it has a ) with no (")
	}
	if err != nil {
		return new(pattern), err
	}
	text := t.out.String()
	if whole {
		text = `\A(?:` + text + `)\z`
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return new(pattern), errPatternTooLarge // The translation is well formed, so only a limit can refuse it.
	}
	return &pattern{compiled, size}, nil
}

// A translator checks an I-Regexp against its grammar, and rewrites it for package regexp. The methods
// that return an int return the size of what they have translated.
type translator struct {
	rest    string
	out     strings.Builder
	largest int
}

func (t *translator) take(token string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, token)
	return found
}

// pass copies token to the output if it comes next.
func (t *translator) pass(token string) bool {
	found := t.take(token)
	if found {
		t.out.WriteString(token)
	}
	return found
}

func (t *translator) takeRune() rune {
	r, length := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[length:]
	return r
}

func (t *translator) writeLiteral(r rune) { fmt.Fprintf(&t.out, `\x{%x}`, r) }

// alternatives translates up to a closing parenthesis or the end.
func (t *translator) alternatives(depth int) (int, error) {
	size := 1
	for t.rest != "" && t.rest[0] != ')' {
		added, err := t.piece(depth)
		if err != nil {
			return 0, err
		}
		size += added
		if size > t.largest {
			return 0, errPatternTooLarge
		}
	}
	return size, nil
}

// piece translates a bar, or an atom and its quantifier.
func (t *translator) piece(depth int) (int, error) {
	if t.pass("|") {
		return 1, nil
	}
	size, err := t.atom(depth)
	switch {
	case err != nil:
		return 0, err
	case t.pass("*") || t.pass("+") || t.pass("?"):
		return size + 1, nil
	case t.take("{"):
		repeats, err := t.restOfRange()
		return size * max(repeats, 1), err
	}
	return size, nil
}

// restOfRange translates a quantifier such as {2,5}, and returns its larger number.
func (t *translator) restOfRange() (int, error) {
	inside, rest, closed := strings.Cut(t.rest, "}")
	t.rest = rest
	first, second, hasComma := strings.Cut(inside, ",")
	if !closed || first == "" || strings.Trim(first+second, "0123456789") != "" {
		return 0, errors.New(`it has a { that does not start {n}, {n,} or {n,m}; write \{ for the character`)
	}
	// A number that is out of range comes back as the largest int.
	least, _ := strconv.Atoi(first)
	most, _ := strconv.Atoi(second)
	switch {
	case max(least, most) > mostRepeats:
		return 0, errPatternTooLarge
	case !hasComma:
		fmt.Fprintf(&t.out, "{%d}", least)
	case second == "":
		fmt.Fprintf(&t.out, "{%d,}", least)
	case most < least:
		return 0, fmt.Errorf("its {%d,%d} is backwards", least, most)
	default:
		fmt.Fprintf(&t.out, "{%d,%d}", least, most)
	}
	return max(least, most), nil
}

func (t *translator) atom(depth int) (int, error) {
	switch c := t.rest[0]; {
	case t.take("("):
		return t.restOfGroup(depth + 1)
	case t.pass("["):
		return t.restOfClass()
	case t.take("."):
		t.out.WriteString(`[^\n\r]`)
	case c == '^' || c == '$':
		// The grammar has these as ordinary characters. But RFC 9485's mapping to other engines leaves
		// them anchors, and the JSONPath compliance suite requires that.
		fmt.Fprintf(&t.out, "(?:%c)", t.takeRune())
	case t.atCategory():
		return categorySize, t.category()
	default:
		r, err := t.character("*+?{}]")
		t.writeLiteral(r)
		return 1, err
	}
	return 1, nil
}

func (t *translator) restOfGroup(depth int) (int, error) {
	if depth > MaxNesting {
		return 0, errPatternTooLarge
	}
	t.out.WriteString("(?:")
	size, err := t.alternatives(depth)
	if err == nil && !t.pass(")") {
		err = errors.New("it has a ( with no )")
	}
	return size, err
}

// restOfClass translates what follows a [. A hyphen stands for itself only at the start or the end.
func (t *translator) restOfClass() (int, error) {
	t.pass("^")
	for size := 0; size <= t.largest; size++ {
		var err error
		switch {
		case size > 0 && t.pass("]"):
			return size, nil
		case (size == 0 || strings.HasPrefix(t.rest, "-]")) && t.take("-"):
			t.writeLiteral('-')
		case t.atCategory():
			size += categorySize - 1
			err = t.category()
		default:
			err = t.characterOrRange()
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, errPatternTooLarge
}

func (t *translator) characterOrRange() error {
	const reserved = "-[]"
	low, err := t.character(reserved)
	t.writeLiteral(low)
	if err != nil || strings.HasPrefix(t.rest, "-]") || !t.pass("-") {
		return err
	}
	high, err := t.character(reserved)
	t.writeLiteral(high)
	if err == nil && high < low {
		err = fmt.Errorf("its range from %q to %q is backwards", low, high)
	}
	return err
}

// character consumes one character, or the escape for one. Those in reserved need an escape here.
func (t *translator) character(reserved string) (rune, error) {
	escaped := t.take(`\`)
	if t.rest == "" {
		return 0, errors.New("it ends inside a class or an escape")
	}
	r := t.takeRune()
	if !escaped {
		if strings.ContainsRune(reserved, r) {
			return 0, fmt.Errorf("its %q is out of place; I-Regexp has no flags, lazy quantifiers or special groups, and the character itself needs a backslash", r)
		}
		return r, nil
	}
	if i := strings.IndexRune("nrt", r); i >= 0 {
		return rune("\n\r\t"[i]), nil
	}
	if !strings.ContainsRune(`()*+-.?[\]^{|}`, r) {
		return 0, fmt.Errorf(`I-Regexp has no escape for %q; write a class, such as [0-9] or \p{L}`, r)
	}
	return r, nil
}

// categorySize is the size of a Unicode category. Its hundreds of ranges make it slow to compile.
const categorySize = 8

var categories = strings.Fields(`L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps Z Zl Zp Zs S Sc Sk Sm So C Cc Cf Cn Co`)

func (t *translator) atCategory() bool {
	return strings.HasPrefix(t.rest, `\p{`) || strings.HasPrefix(t.rest, `\P{`)
}

func (t *translator) category() error {
	escape, rest, closed := strings.Cut(t.rest, "}")
	if !closed || !slices.Contains(categories, escape[len(`\p{`):]) {
		return errors.New(`its \p{...} does not name a general category of Unicode, such as L or Nd`)
	}
	t.rest = rest
	t.out.WriteString(escape + "}")
	return nil
}
