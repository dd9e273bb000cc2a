package jsonpath

import "testing"

func TestAPatternMatchesAsIRegexpDefines(t *testing.T) {
	for source, c := range map[string]struct{ matches, fails string }{
		`a|bc`: {"bc", "abc"}, `.`: {"\u2028", "\r"}, `[^a]`: {"\n", "a"}, `a{02}`: {"aa", "a{02}"},
		`(a|){2,}b`: {"b", "ba"}, `[-a]+`: {"-a", "b"}, `[a-]`: {"-", "b"}, `[--]`: {"-", "."}, `[\[:a:\]]`: {":", "b"},
		`[a^]`: {"^", "b"}, `\p{Cn}`: {"\u0378", "a"}, `[\P{L}x]`: {"1", "y"}, `\n\^[$]`: {"\n^$", "n^$"}, ``: {"", "\n"},
	} {
		p, err := compilePattern(source, true, MaxPatternSize)
		if err != nil || !p.MatchString(c.matches) || p.MatchString(c.fails) {
			t.Errorf("%s became %v, %v", source, p.Regexp, err)
		}
	}
}

func TestOtherEnginesSyntaxIsNoIRegexp(t *testing.T) {
	for _, source := range []string{
		`\d`, `\w`, `\b`, `\1`, `\$`, `(?i)a`, `(?:a)`, `a*?`, `a**`, `a{,2}`, `a{2,1}`, `a{1,2,3}`, `a{`, `{`, `a]`, `(a`, `a)`, `\`,
		`[]`, `[^]`, `[a`, `[z-a]`, `[a-b-c]`, `[[:alpha:]]`, `[a-\p{L}]`, `\p{Greek}`, `\p{Cs}`, `\pL`, `\p{`,
	} {
		if p, err := compilePattern(source, false, MaxPatternSize); err == nil || err == errPatternTooLarge { //nolint:errorlint // It is never wrapped.
			t.Errorf("%s became %v, %v", source, p.Regexp, err)
		}
	}
}

func TestEveryCategoryCompiles(t *testing.T) {
	for _, name := range categories {
		if _, err := compilePattern(`\p{`+name+`}`, true, MaxPatternSize); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
