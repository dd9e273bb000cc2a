package cli

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestConvertWritesOneValueForEachInputValue(t *testing.T) {
	const text = "[{\"n\": 9007199254740993, \"s\": \"\\u00e9\"}, {\"n\": 1.0}]\r\n[{\"n\": []}]"
	for args, want := range map[string]string{
		"convert":                        `[{"n":9007199254740993,"s":"\u00e9"},{"n":1.0}]` + "\n" + `[{"n":[]}]` + "\n",
		"convert --get 0.n --from json":  "9007199254740993\n[]\n",
		"convert --split always --get n": "9007199254740993\n1.0\n[]\n",
		"convert --at 0.n -":             "9007199254740993\n",
		"convert --get /0 --pretty":      "{\n  \"n\": 9007199254740993,\n  \"s\": \"\\u00e9\"\n}\n{\n  \"n\": []\n}\n",
	} {
		if status, stdout, stderr := yard(t, text, strings.Fields(args)...); status != 0 || stdout != want {
			t.Errorf("yard %s: status %d, output %q, error %q", args, status, stdout, stderr)
		}
	}
	if _, stdout, _ := yard(t, "[{}, {}]", "convert"); stdout != "[{},{}]\n" {
		t.Errorf("a top-level array became %q", stdout)
	}
}

func TestConvertAnswersEachLineBeforeTheNextArrives(t *testing.T) {
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	done := make(chan int)
	go func() { done <- Run(t.Context(), []string{"convert"}, stdin, stdout, io.Discard) }()
	lines := bufio.NewReader(answers)
	for range 3 {
		_, _ = io.WriteString(feed, "{\"a\": 1}\n")
		if line, _ := lines.ReadString('\n'); line != "{\"a\":1}\n" {
			t.Errorf("got %q", line)
		}
	}
	_ = feed.Close()
	if status := <-done; status != 0 {
		t.Errorf("status %d", status)
	}
}
