package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/testkit"
)

func readAll(names []string, options Options) ([]string, Summary, error) {
	var messages []string
	if options.Split == "" {
		options.Split = SplitAuto
	}
	summary, err := Read(names, options, func(m Message) error {
		var compact bytes.Buffer
		err := json.Compact(&compact, m.Data)
		messages = append(messages, compact.String())
		return err
	})
	return messages, summary, err
}

// read checks that the result is the same when the text arrives one byte at a time.
func read(t *testing.T, text string, options Options) ([]string, Summary, error) {
	t.Helper()
	options.Stdin = iotest.OneByteReader(strings.NewReader(text))
	slow, slowSummary, slowErr := readAll([]string{"-"}, options)
	options.Stdin = strings.NewReader(text)
	messages, summary, err := readAll([]string{"-"}, options)
	if !slices.Equal(slow, messages) || (err == nil) != (slowErr == nil) || err != nil && err.Error() != slowErr.Error() ||
		err == nil && summary.Files[0].Layout != slowSummary.Files[0].Layout {
		t.Errorf("%.100q: at once %.100q, %v, %v; byte by byte %.100q, %v, %v", text, messages, summary, err, slow, slowSummary, slowErr)
	}
	return messages, summary, err
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func zstandard(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

func asUTF16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestEveryWayOfSavingGivesTheSameMessages(t *testing.T) {
	want := []string{`{"a":"é😀\"]"}`, `[1,{}]`}
	lines := want[0] + "\n" + want[1] + "\n"
	for name, text := range map[string]string{
		"clean":             lines,
		"no final newline":  strings.TrimSpace(lines),
		"CRLF, blank lines": "\r\n" + want[0] + "\r\n\r\n \r\n" + want[1] + "\r\n",
		"touching":          want[0] + want[1],
		"array":             "[\n" + want[0] + " ,\n" + want[1] + "\n]\n",
		"mark":              utf8BOM + lines,
		"joined marks":      utf8BOM + want[0] + "\n" + utf8BOM + want[1],
		"UTF-16LE":          asUTF16(lines, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          asUTF16(lines, unicode.BigEndian, unicode.UseBOM),
		"unmarked UTF-16":   asUTF16(lines, unicode.LittleEndian, unicode.IgnoreBOM),
		"gzip":              gzipped(lines),
		"joined gzip":       gzipped(want[0]) + gzipped("\n"+want[1]),
		"zstd":              zstandard(lines),
		"layers":            gzipped(zstandard(asUTF16(lines, unicode.BigEndian, unicode.UseBOM))),
	} {
		if got, summary, err := read(t, text, Options{}); err != nil || !slices.Equal(got, want) || summary.Messages != 2 {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestTheLayoutDecidesTheMessages(t *testing.T) {
	for _, c := range []struct {
		text             string
		options          Options
		messages, layout string
	}{
		{`{"a":[{},{}]}`, Options{}, `{"a":[{},{}]}`, "one document"},
		{`[{},[1]]`, Options{}, `{} [1]`, "a top-level array"},
		{`[{},[1]]`, Options{Split: SplitNever}, `[{},[1]]`, "one document"},
		{`[{},{}]`, Options{ListDepth: 1}, `[{},{}]`, "one document"},
		{`[ [{}],[]]`, Options{ListDepth: 1}, `[{}] []`, "a top-level array"},
		{`[[1],[2]]`, Options{ListDepth: 2}, `[[1],[2]]`, "one document"},
		{`{"data":[1,2]}`, Options{At: "/data", ListDepth: 1}, `[1,2]`, "the value at /data in one document"},
		{`[{},null]`, Options{}, `[{},null]`, "one document"},
		{`[]`, Options{}, `[]`, "one document"},
		{`[1,"x"]`, Options{Split: SplitAlways}, `1 "x"`, "a top-level array"},
		{"[{}]\n[{},{}]\n", Options{}, `[{}] [{},{}]`, "JSON Lines"},
		{"1\nnull\n\"x\"", Options{}, `1 null "x"`, "JSON Lines"},
		{"{\n}\n{\n}", Options{}, `{} {}`, "concatenated values"},
		{`{} 7`, Options{}, `{} 7`, "concatenated values"},
		{`{"n":2,"data":{"a.b":[1,{}]},"next":null}`, Options{At: `data.a\.b`}, `1 {}`, `the array at data.a\.b in one document`},
		{`{"data":[1,2]}`, Options{At: "/data", Split: SplitNever}, `[1,2]`, "the value at /data in one document"},
		{"[0,{\"\\u0061\":{}}]\n[0,{\"a\":1}]", Options{At: "1.a"}, `{} 1`, "the value at 1.a in JSON Lines"},
	} {
		got, summary, err := read(t, c.text, c.options)
		if err != nil || strings.Join(got, " ") != c.messages || summary.Files[0].Layout != c.layout {
			t.Errorf("%q: %q, %+v, %v", c.text, got, summary.Files, err)
		}
	}
}

func TestRandomStreamsAreCutAtTheRightPlaces(t *testing.T) {
	source := testkit.NewSource(1)
	for range testkit.Cases(100) {
		var want, texts []string
		for range 1 + source.IntN(30) {
			text := source.Document(1 + source.IntN(30))
			var compact bytes.Buffer
			_ = json.Compact(&compact, text)
			want, texts = append(want, compact.String()), append(texts, string(text))
		}
		lines, _, err1 := read(t, strings.Join(texts, "\n"), Options{Split: SplitNever})
		array, _, err2 := read(t, `{"x":[`+strings.Join(texts, ",")+"]}", Options{At: "x"})
		if !slices.Equal(lines, want) || !slices.Equal(array, want) {
			t.Fatalf("%q: %v, %v", texts, err1, err2)
		}
		// Damage gives an error with a position, or else valid messages, which readAll checks.
		if _, _, err := read(t, string(source.Damage([]byte("["+strings.Join(texts, ",")+"]"))), Options{Split: SplitAlways}); err != nil {
			if e, ok := errors.AsType[*fault.Error](err); !ok || e.Line < 1 {
				t.Fatal(err)
			}
		}
	}
}

func TestBadInputIsNamedWithItsPlace(t *testing.T) {
	many := strings.Repeat("{\"é\":1}\n", 20_000)
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"", Options{}, "<stdin>:1:1: empty input"},
		{utf8BOM + "\r\n", Options{}, "<stdin>:2:1: empty input"},
		{gzipped(""), Options{}, "empty input"},
		{many + `{"é":[1,]}`, Options{}, "<stdin>:20001:8: trailing comma in /é:"},
		{"[{},\n{\"a\":NaN}]", Options{}, "<stdin>:2:6: NaN in /1/a:"},
		{"[{},{} ,\n]", Options{}, "<stdin>:1:8: trailing comma:"},
		{"[{} {}]", Options{}, "1:5: missing comma"},
		{"[{}, // two\n{}]", Options{}, "1:6: comment"},
		{"[{},{}", Options{}, "1:7: unexpected end of input"},
		{"[{},", Options{}, "1:5: unexpected end of input in /1"},
		{"{},\n{},\n", Options{}, "1:3: trailing comma after a top-level value"},
		{"{}\n// end", Options{}, "2:1: comment"},
		{"{'a':1}", Options{}, "1:2: single quotes"},
		{"[]7", Options{}, "1:3: unexpected text 7"},
		{"{}}", Options{}, "1:3: unexpected '}'"},
		{"{\"a\":1\n" + many, Options{}, "2:1: missing comma or bracket"},
		{"{\"a\":1\n" + many, Options{MaxSize: 1000}, "2:1: missing comma or bracket"},
		{"{\"a\":\"b}\n" + many, Options{}, "1:9: line break inside a string in /a"},
		{"{}\n2024-05-01T10:00:00Z INFO {\"a\":1}\n", Options{}, `2:1: log prefix "2024-05-01T10:00:00Z INFO"`},
		{"[INFO] {\"a\":1}\n", Options{}, `1:1: log prefix "[INFO]"`},
		{"May 1 10:00:00 host app[7]: {\"a\":1}\n", Options{}, `1:1: log prefix`},
		{"12:00:01.123 {\"a\":1}\n", Options{}, `1:1: log prefix "12:00:01.123" before the JSON: remove the text before the JSON; if each line`},
		{"\x1b[32mINFO\x1b[0m {\"a\":1}\n", Options{}, `1:1: log prefix "\x1b[32mINFO`},
		{"[INFO] {\"a\":[1]}\n", Options{At: "a"}, `1:1: log prefix "[INFO]"`},
		{"```json\n{}\n```", Options{}, "1:1: Markdown code fence"},
		{`{"a":1,"b":{"c":2}}`, Options{At: "b.x"}, `--at b.x finds no "x" in /b: its keys are c`},
		{`{"a":1}`, Options{At: "a.x"}, `1:6: --at a.x finds no "x" in /a: it is not an object`},
		{`{"a":[],"a":[]}`, Options{At: "a"}, "1:13: repeated key in /a"},
		{`{"a":[],"b":tru}`, Options{At: "a"}, "1:13: unquoted text tru in /b"},
		{`{"a" []}`, Options{At: "a"}, "1:6: missing colon in /a"},
		{`{}`, Options{At: "/~"}, "--at: dom: malformed path"},
		{strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001), Options{}, "1:10001: nesting deeper than 10000 levels"},
		{gzipped(strings.Repeat("[", 1e6)), Options{Split: SplitNever}, "1:10001: nesting deeper"},
		{`{} "` + strings.Repeat("x", 999) + `"`, Options{MaxSize: 1000}, "1:4: document larger than 1000 B"},
		{gzipped(many)[:150], Options{}, "the gzip data is cut short"},
		{gzipped("{}\n") + "not gzip data", Options{}, "cannot decompress the gzip data"},
		{zstandard(many)[:20], Options{}, "the zstd data is cut short"},
		{"\xff\xfe[\x00\"\x00\x00\xd8\"\x00]\x00", Options{}, "1:3: invalid UTF-16: half of a surrogate pair"},
		{"\xff\xfe1\x00\n", Options{}, "invalid UTF-16: the text ends inside a character"},
		{"PK\x03\x04", Options{}, "this is a zip archive"},
	} {
		if _, _, err := read(t, c.text, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q:\n got %.300v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestANumberThatAReadErrorCutsIsNotAMessage(t *testing.T) {
	failure := errors.New("disk failure")
	got, _, err := readAll([]string{"-"}, Options{Stdin: io.MultiReader(strings.NewReader("1234\n12"), iotest.ErrReader(failure))})
	if !errors.Is(err, failure) || !slices.Equal(got, []string{"1234"}) {
		t.Errorf("%q, %v", got, err)
	}
}

// endless repeats a text for ever, and counts the bytes that it gives.
type endless struct {
	text string
	read int
}

func (e *endless) Read(b []byte) (int, error) {
	for i := range b {
		b[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(b)
	return len(b), nil
}

func TestAnEndlessDocumentIsRefusedAtItsLimit(t *testing.T) {
	for start, text := range map[string]string{"[": "1,", `"`: "x", "1": "0", "{": " "} {
		rest := &endless{text: text}
		_, _, err := readAll([]string{"-"}, Options{MaxSize: 1 << 20, Split: SplitNever, Stdin: io.MultiReader(strings.NewReader(start), rest)})
		if !errors.Is(err, fault.ErrTooLarge) || rest.read > 2<<20 {
			t.Errorf("%s: %v after %d bytes", start, err, rest.read)
		}
	}
}

func TestAnEndlessArrayIsReadInBoundedMemory(t *testing.T) {
	enough, largest := errors.New("enough"), 0
	rest := &endless{text: `{"a":"` + strings.Repeat("x", 1000) + `"},`}
	_, err := Read([]string{"-"}, Options{Split: SplitAuto, Stdin: io.MultiReader(strings.NewReader("["), rest)}, func(m Message) error {
		if largest = max(largest, cap(m.reader.buffer)); rest.read > 6*splitLookahead {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || largest > 3*splitLookahead {
		t.Errorf("%v; the buffer grew to %d", err, largest)
	}
}

func TestAFolderIsSearchedForJSONFiles(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"b.JSON": "2", "a.ndjson.gz": gzipped("0\n1"), "sub/c.jsonl": "3", "notes.txt": "x", ".git/d.json": "x", "._b.json": "x", "empty/x.md": "",
	} {
		name = filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	got, summary, err := readAll([]string{folder, "-"}, Options{Stdin: strings.NewReader("4")})
	if err != nil || strings.Join(got, "") != "01234" || len(summary.Files) != 4 || len(summary.Ignored) != 2 {
		t.Errorf("%q, %+v, %v", got, summary, err)
	}
	for name, want := range map[string]string{"empty": "no JSON files", "absent.json": "absent.json: ", "notes.txt": "notes.txt:1:1: unquoted text x"} {
		if _, _, err := readAll([]string{filepath.Join(folder, name)}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
