package cmd

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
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
	go func() { done <- Run(t.Context(), nil, []string{"convert"}, stdin, stdout, io.Discard) }()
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

const shopProto = `syntax = "proto3"; package shop;
import "google/protobuf/timestamp.proto";
enum State { NEW = 0; PAID = 1; }
message Row { repeated sint32 wrapped = 1; }
message Order {
  uint64 order_id = 1; optional string note = 2 [json_name = "a note"]; State state = 3; bytes blob = 4;
  google.protobuf.Timestamp at = 5; repeated Row grid = 6; map<int32, float> weights = 7;
}`

func TestConvertGoesThroughAllFourFormats(t *testing.T) {
	schema := filepath.Join(t.TempDir(), "shop.proto")
	if err := os.WriteFile(schema, []byte(shopProto), 0o644); err != nil {
		t.Fatal(err)
	}
	convert := func(stdin, from, to string, more ...string) (int, string, string) {
		if from == "protobuf" || to == "protobuf" {
			more = append(more, "--proto", schema, "--message", "Order")
		}
		return yard(t, stdin, append([]string{"convert", "--from", from, "--to", to}, more...)...)
	}
	const text = `{"order_id":18446744073709551615,"a note":"","state":"PAID","blob":"AQI=","at":"2024-02-29T01:02:03.5Z","grid":[[-1],[]],"weights":{"7":0.5}}` +
		"\n" + `{"order_id":0,"state":"NEW","blob":"","grid":[],"weights":{}}` + "\n"
	data, from := text, "json"
	for _, to := range []string{"cbor", "msgpack", "protobuf", "msgpack", "cbor", "protobuf", "json"} {
		status, stdout, stderr := convert(data, from, to)
		if data, from = stdout, to; status != 0 {
			t.Fatalf("to %s: %s", to, stderr)
		}
	}
	if data != text {
		t.Errorf("got %s", data)
	}
	if _, bare, _ := convert(`{"orderId":"5"}`, "json", "protobuf", "--framing", "none"); bare != "\x08\x05" {
		t.Errorf("a bare message is %q", bare)
	}
	if status, _, stderr := convert(`{"a note":"\ufffd \ud83d\ude00 \\ud800"}`, "json", "protobuf"); status != 0 {
		t.Errorf("a real U+FFFD is refused: %s", stderr)
	}
	for want, c := range map[string][3]string{
		"<stdin>:2:1: unknown field in /extra":         {"{}\n{\"extra\":1}", "json", "protobuf"},
		"-1 in /order_id: the .proto has the type":     {`{"order_id":-1}`, "json", "protobuf"},
		"0.123456789 in /weights/1":                    {`{"weights":{"1":0.123456789}}`, "json", "protobuf"},
		"field 9 is not in shop.Order":                 {"\x02\x48\x01", "protobuf", "json"},
		"add --framing none":                           {"\x08\x05", "protobuf", "json"},
		"<stdin>:1:6: the number 1e999 in /a":          {`{"a":1e999}`, "json", "msgpack"},
		"<stdin>: record 2, offset 1: +Inf in /0":      {"\x01\x81\xf9\x7c\x00", "cbor", "json"},
		"record 1, offset 2: unexpected end of input":  {"\x92\x01", "msgpack", "cbor"},
		"a second value for one field":                 {`{"order_id":0,"order_id":5}`, "json", "protobuf"},
		"half of a surrogate pair in /weights":         {`{"weights":{"\ud800":1}}`, "json", "protobuf"},
		"half of a surrogate pair in /weights/1/0":     {`{"weights":{"1":["\udc00"]}}`, "json", "protobuf"},
		`"\ud800" in /a note: the .proto has the type`: {`{"a note":"\ud800"}`, "json", "protobuf"},
		"2000000000 nanoseconds in /at":                {"\x08\x2a\x06\x10\x80\xa8\xd6\xb9\x07", "protobuf", "json"},
		"the number 99999999999999.999 in /0":          {"[99999999999999.999]", "json", "msgpack"},
		"empty input":                                  {"", "cbor", "json"},
	} {
		if status, _, stderr := convert(c[0], c[1], c[2]); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("status %d, %q; want %s", status, stderr, want)
		}
	}
}

func TestConvertExitsWithOneAfterLeavingOutAMessage(t *testing.T) {
	args := []string{"convert", "--keep-going", "--redact", "$['a','b']", "--redact", "$.c", "--redact-with", "0"}
	const good, want = `{"a":1,"b":2,"c":3}` + "\n", `{"a":0,"b":0,"c":0}` + "\n"
	if status, stdout, stderr := yard(t, good, args...); status != 0 || stdout != want || stderr != "" {
		t.Errorf("status %d, output %q, error %q", status, stdout, stderr)
	}
	status, stdout, stderr := yard(t, good+"{\n"+good, args...)
	if status != 1 || stdout != want+want || !strings.HasPrefix(stderr, "yard: <stdin>:2:") {
		t.Errorf("status %d, output %q, error %q", status, stdout, stderr)
	}
}
