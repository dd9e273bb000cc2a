package json_test

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/testkit"
)

type decoder interface {
	Decode(any) error
	Token() (std.Token, error)
	More() bool
	InputOffset() int64
	Buffered() io.Reader
	UseNumber()
	DisallowUnknownFields()
}

var errBroken = errors.New("the connection broke")

// transcript makes random calls, also after errors, and returns all that they have shown.
func transcript(open func(io.Reader) decoder, data []byte, seed uint64) (lines []string) {
	source := testkit.NewSource(seed)
	rest := bytes.NewReader(data)
	var from io.Reader = rest
	if source.IntN(4) == 0 {
		from = io.MultiReader(from, strings.NewReader(" "), iotest.ErrReader(errBroken))
	}
	if source.IntN(2) == 0 {
		from = iotest.OneByteReader(from)
	}
	d := open(from)
	if source.IntN(2) == 0 {
		d.UseNumber()
		d.DisallowUnknownFields()
	}
	for failures := 0; failures < 4 && len(lines) < 100; {
		var got any
		var err error
		call := []string{"More", "Decode", "Decode a struct", "Token", "Token", "Token", "Token"}[source.IntN(7)]
		switch call {
		case "More":
			got = d.More()
		case "Decode":
			err = d.Decode(&got)
		case "Decode a struct":
			var target struct{ A, B int }
			err = d.Decode(&target)
			got = target
		default:
			got, err = d.Token()
		}
		if err != nil {
			failures++
		}
		if strings.HasPrefix(fmt.Sprint(err), "invalid escape sequence") {
			err = errors.New("invalid escape") // Go 1.27 quotes as much of it as it happens to have read.
		}
		buffered, _ := io.ReadAll(d.Buffered())
		unread := min(len(buffered)+rest.Len(), len(data)-int(d.InputOffset()))
		lines = append(lines, fmt.Sprintf("%s: %#v, %s; at %d with %d unread", call, got, described(err), d.InputOffset(), unread))
	}
	return lines
}

func streamsAlike(t *testing.T, data []byte, seed uint64) {
	t.Helper()
	got := transcript(func(r io.Reader) decoder { return json.NewDecoder(r) }, data, seed)
	want := transcript(func(r io.Reader) decoder { return std.NewDecoder(r) }, data, seed)
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%q, after\n%s\n got %s\nwant %s", data, strings.Join(want[:i], "\n"), got[i], want[i])
		}
	}
}

func TestRandomCallsOnADecoderGiveTheSame(t *testing.T) {
	source := testkit.NewSource(4)
	for range testkit.Cases(2000) {
		data := append(source.Document(1+source.IntN(8)), source.Document(1+source.IntN(3))...)
		streamsAlike(t, data, source.Uint64())
		streamsAlike(t, source.Damage(data), source.Uint64())
		streamsAlike(t, data[:source.IntN(len(data))], source.Uint64())
	}
}

func TestInputOffsetLeavesOutTheSpaceAtTheEnd(t *testing.T) {
	d := json.NewDecoder(strings.NewReader("1  "))
	if _, err := d.Token(); err != nil || d.More() || d.InputOffset() != 1 {
		t.Errorf("the offset is %d, after %v", d.InputOffset(), err)
	}
}

// A waitingReader fails the test in the place of a connection that stays open and sends no more.
type waitingReader struct{ t *testing.T }

func (r waitingReader) Read([]byte) (int, error) {
	r.t.Error("the decoder waits for more")
	return 0, io.EOF
}

func TestAMalformedStartIsReportedWithoutWaitingForTheRest(t *testing.T) {
	for _, text := range []string{`{"a":x`, `[1,]`, `{"a" 1`, `["\q`, `[tx`, `[1 2`, fmt.Sprintf("%-4096s", `{"a":x`)} {
		err := json.NewDecoder(io.MultiReader(strings.NewReader(text), waitingReader{t})).Decode(new(any))
		if want := std.NewDecoder(strings.NewReader(text)).Decode(new(any)); described(err) != described(want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestTextThatAnUnmarshalerKeepsIsNotOverwrittenByAnotherStream(t *testing.T) {
	var first, second keepsItsText
	err := errors.Join(json.NewDecoder(strings.NewReader(`"first"`)).Decode(&first), json.NewDecoder(strings.NewReader(`"other"`)).Decode(&second))
	if err != nil || string(first) != `"first"` {
		t.Errorf("got %s, %v", first, err)
	}
}

func TestAMistakeFarIntoAValueIsReportedWithoutWaitingForTheRest(t *testing.T) {
	for _, length := range []int{1000, 200_000} {
		for _, start := range []string{`{"a":"` + strings.Repeat("a", length) + `",`, "[" + strings.Repeat(`{"a":[1]},`, length/10)} {
			from := io.MultiReader(strings.NewReader(start), strings.NewReader("x"), waitingReader{t})
			err := json.NewDecoder(from).Decode(new(any))
			if want := std.NewDecoder(strings.NewReader(start + "x")).Decode(new(any)); described(err) != described(want) {
				t.Errorf("%.20s: got %v, want %v", start, err, want)
			}
		}
	}
}

func TestDroppedWhiteSpaceCountsInAnErrorsOffset(t *testing.T) {
	space := strings.Repeat(" ", 200_000)
	text := space + `"x"` + space + "?"
	outcome := func(d decoder) string { return described(d.Decode(new(int))) + described(d.Decode(new(int))) }
	got, want := outcome(json.NewDecoder(strings.NewReader(text))), outcome(std.NewDecoder(strings.NewReader(text)))
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// A script is a reader that gives one of its results for each read.
type script []result

type result struct {
	text string
	err  error
}

func (s *script) Read(p []byte) (int, error) {
	if len(*s) == 0 {
		return 0, io.EOF
	}
	next := (*s)[0]
	*s = (*s)[1:]
	return copy(p, next.text), next.err
}

func TestAReadersErrorsAndIdleReadsAreTreatedAlike(t *testing.T) {
	for i, results := range []script{
		{{`{"a":1}`, errBroken}, {` 2 `, nil}},
		{{`{"a":`, errBroken}, {`1} 2 `, nil}},
		{{`12`, errBroken}, {`3 `, nil}},
		{{`1 `, io.EOF}, {`2 `, nil}},
		append(make(script, 300), result{`[1] `, nil}),
	} {
		for _, calls := range []string{"DDD", "TTTTTT", "MDMDMD"} {
			outcome := func(d decoder) (log string) {
				for _, call := range calls {
					var got any
					var err error
					switch call {
					case 'D':
						err = d.Decode(&got)
					case 'T':
						got, err = d.Token()
					default:
						got = d.More()
					}
					log += fmt.Sprintln(got, described(err))
				}
				return log
			}
			if got, want := outcome(json.NewDecoder(new(results))), outcome(std.NewDecoder(new(results))); got != want {
				t.Errorf("script %d, %s: got\n%swant\n%s", i, calls, got, want)
			}
		}
	}
}

func TestAnErrorThatComesWithAScalarIsNotLost(t *testing.T) {
	if release.V2 {
		t.Skip("Go 1.27 ignores an error that comes with bytes")
	}
	d := json.NewDecoder(&script{{`"a"`, errBroken}})
	if err := errors.Join(d.Decode(new(any)), d.Decode(new(any))); !errors.Is(err, errBroken) {
		t.Errorf("got %v", err)
	}
}

func TestAZeroDecoderTakesSettings(*testing.T) {
	new(json.Decoder).UseNumber()
	new(json.Decoder).DisallowUnknownFields()
}
