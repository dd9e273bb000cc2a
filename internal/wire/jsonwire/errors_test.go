package jsonwire

import (
	"errors"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/base/fault"
)

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for input, want := range map[string]string{
		``:                               `line 1, column 1: empty input`,
		" \n ":                           `empty input`,
		"{\"items\":[1,2,\n  [3,4,]\n]}": `line 2, column 7: trailing comma in /items/2: JSON allows none; remove it`,
		`{"a":1, }`:                      `column 7: trailing comma:`,
		`{"a":1 /* one */}`:              `column 8: comment:`,
		"// hello\n{}":                   `line 1, column 1: comment:`,
		"{}\n# bye":                      `line 2, column 1: comment:`,
		`{'a':1}`:                        `column 2: single quotes:`,
		`{"a":'b'}`:                      `column 6: single quotes in /a:`,
		`{“a”:1}`:                        `column 2: typographic quotes`,
		`{"é":NaN}`:                      `column 6: NaN in /é: JSON has no such number`,
		`[-Infinity]`:                    `column 2: -Infinity in /0: JSON has no such number`,
		`[True]`:                         `unknown literal True in /0`,
		`{a:1}`:                          `column 2: unquoted key a`,
		`{"a" 1}`:                        `column 6: missing colon in /a`,
		`[1 2]`:                          `column 4: missing comma or bracket: expected ',' or ']', found text 2`,
		`[1}`:                            `column 3: unexpected '}': expected ',' or ']'`,
		`[,1]`:                           `column 2: unexpected ',' in /0: expected a value`,
		`{"v":2.0.7}`:                    `column 9: malformed number 2.0.7 in /v`,
		`01`:                             `column 1: malformed number 01: JSON allows no leading zero`,
		`1.`:                             `column 3: malformed number 1.: a digit must follow the point`,
		`-.5`:                            `column 2: malformed number -.5: a digit must follow the minus sign`,
		`[+1]`:                           `column 2: malformed number +1`,
		`[1e+]`:                          `column 5: malformed number 1e+ in /0: the exponent needs a digit`,
		`[]7`:                            `column 3: unexpected text 7 after the value`,
		`{"a/b~":{"c":[1,`:               `column 17: unexpected end of input in /a~1b~0/c/1`,
		`["abc`:                          `column 6: unexpected end of input in /0: the string that begins "abc is not closed`,
		"[\"a\nb\"]":                     `line 1, column 4: line break inside a string in /0`,
		"[\"\x01\"]":                     `control character U+0001 inside a string`,
		`["C:\dir"]`:                     `column 5: unknown escape \d in /0`,
		`["\u12x4"]`:                     `column 3: malformed escape \u12x4 in /0`,
		"[\"caf\xe9\"]":                  `column 6: invalid UTF-8 (byte 0xE9) in /0`,
		"\xef\xbb\xbf{}":                 `column 1: byte-order mark`,
		"[\x00]\x00":                     `this looks like UTF-16`,
		`{"\u001b[2J":x}`:                `unquoted text x in /\x1b[2J`,

		`2024-05-01T10:00:00Z INFO {"a":1}`: `column 1: log prefix "2024-05-01T10:00:00Z INFO" before the JSON`,
		`2024/05/01 10:00:00 {"a":1}`:       `column 1: log prefix`,
		`[INFO] {"a":1}`:                    `column 1: log prefix "[INFO]"`,
		`[2024-05-01 10:00] app[12]: [1]`:   `column 1: log prefix`,
		"listening on :80\n{\"a\":1}":       `column 1: log prefix`,
		`data: {"a":`:                       `column 1: log prefix "data:"`,
		`[1 {"a":1}]`:                       `column 4: missing comma`,
		`{"a":1} {"a":2}`:                   `column 9: unexpected '{' after the value`,
		`[1] [2]`:                           `column 5: unexpected '[' after the value`,
	} {
		err := Validate([]byte(input))
		if !errors.Is(err, fault.ErrSyntax) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", input, err, want)
		}
	}
}

func TestLookingForALogPrefixTakesAFewTries(t *testing.T) {
	data := []byte("s" + strings.Repeat("[", 4000) + "x")
	// Each try allocates a path of up to 4,000 steps.
	if allocs := testing.AllocsPerRun(1, func() { _ = Validate(data) }); allocs > 100_000 {
		t.Errorf("%v allocations", allocs)
	}
}
