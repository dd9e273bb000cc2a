package input

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

// readSkipping returns the messages and, for each error, its line after an exclamation mark.
func readSkipping(t *testing.T, r io.Reader, options Options) (events string, reports []string) {
	t.Helper()
	var list []string
	options.Stdin = r
	options.Skip = func(err error) {
		reports = append(reports, err.Error())
		list = append(list, "!"+strings.Split(err.Error(), ":")[1])
	}
	_, err := Read([]string{"-"}, options, func(m Message) error {
		list = append(list, strings.Join(strings.Fields(string(m.Data)), ""))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(list, " "), reports
}

func TestSkipLosesOnlyTheBadRecords(t *testing.T) {
	lines, split, at := Options{Split: SplitNever}, Options{Split: SplitAlways}, Options{At: "d", Split: SplitAuto}
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{lines, "", `!1`},
		{lines, "{\"a\":1\n{\"a\":2}\n", `!1 {"a":2}`},
		{lines, "{\"a\":\r\n{\"a\":2}\r\n\r\n{\"a\":3}", `!1 {"a":2} {"a":3}`},
		{lines, "[1,\n[2,\n[3]\n4\n{\"a\":\"cut\n5\n{", `!1 !2 [3] 4 !5 5 !7`},
		{lines, "{\"a\":\"x\\\n{\"a\":2}\n", `!1 {"a":2}`},
		{lines, "1\npanic: oops\n\tat main.go\n\t[2]\n3\n[INFO] {\"a\":1}\n4", `1 !2 3 !6 4`},
		{lines, "{\"a\":1}}\n{\"a\":2},\n{\"a\":\"\xff\"}\n{}{} 7", `!1 !2 !3 {} {} 7`},
		{lines, "  {\"a\":1\n  {\"a\":2}\n", `!1 {"a":2}`},
		{lines, "{\n \"a\": [\n  {\"s\":1}\n  {\"s\":2}\n ]\n}\n{\n \"b\": 1\n}\n", `!4 {"b":1}`},
		{lines, "{\"d\":[\n{\"a\":1},\n{\"a\":2}\n]}\n[\n[]\n]", `{"d":[{"a":1},{"a":2}]} [[]]`},
		{lines, strings.Repeat("[", 20000) + "\n1", `!1 1`},
		{Options{Split: SplitNever, MaxSize: 20}, "1\n[\"" + strings.Repeat("x", 200) + "\"]\n2", `1 !2 2`},
		{Options{Split: SplitNever, AllowInvalidUTF8: true}, "\"\xff\"\n\xff\n", "\"\xff\" !2"},
		{split, "[\n{\"a\":1},\n{\"a\":x},\n{\"a\":3}\n]\n[4", `{"a":1} !3 {"a":3} !6`},
		{Options{Split: SplitAlways, MaxSize: 8}, "[1111,x,3333,4444]", `1111 !1 3333 4444`},
		{at, "{\"d\":[1]}\n{\"e\":[2]}\n{\"d\":[3\n7\n{\"d\":[4 5],\"e\":6}\n{\"d\":[8]}", `1 !2 !3 !4 4 !5 8`},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
			if got, reports := readSkipping(t, r, c.options); got != c.want {
				t.Errorf("%.80q gave %s, want %s\n%s", c.text, got, c.want, strings.Join(reports, "\n"))
			}
		}
	}
}

func TestSkipSaysWhenARecordHasSeveralLines(t *testing.T) {
	_, reports := readSkipping(t, strings.NewReader("x\n{\n  \"a\": x\n}\n1\n"), Options{})
	if len(reports) != 2 || strings.Contains(reports[0], "left out") || !strings.HasSuffix(reports[1], "(lines 2 to 4 are left out)") {
		t.Errorf("got %q", reports)
	}
}

// Each of these lines could start a value that runs on through the others.
func TestSkipReportsEachOfManyUnclosedLines(t *testing.T) {
	const count = 30_000
	for _, line := range []string{"[\n", "{\"a\":\n", "[1\nx\n"} {
		_, reports := readSkipping(t, strings.NewReader(strings.Repeat(line, count)), Options{Split: SplitNever})
		want := count * strings.Count(line, "\n")
		if len(reports) != want || !strings.HasPrefix(reports[want-1], fmt.Sprintf("<stdin>:%d:", want)) {
			t.Errorf("%q gave %d reports", line, len(reports))
		}
	}
}

func TestSkipKeepsEveryWholeLineAmongLinesThatAreCutShort(t *testing.T) {
	const line = `{"a":[{"b":"x\"y"},[1,2]],"c":{"d":"}"},"e":null}`
	random := rand.New(rand.NewPCG(1, 2))
	var (
		text strings.Builder
		want []string
	)
	for number := 1; number <= 5000; number++ {
		if random.IntN(2) == 0 {
			text.WriteString(line + "\n")
			want = append(want, line)
		} else {
			text.WriteString(line[:1+random.IntN(len(line)-1)] + "\n")
			want = append(want, fmt.Sprint("!", number))
		}
	}
	events, _ := readSkipping(t, strings.NewReader(text.String()), Options{Split: SplitNever})
	got := strings.Fields(events)
	for i := range want {
		if i >= len(got) || got[i] != want[i] {
			t.Fatalf("line %d should give %s; from there on, got %.200q", i+1, want[i], strings.Join(got[i:], " "))
		}
	}
}
