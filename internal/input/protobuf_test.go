package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBinaryProtobufIsFramedAsItFits(t *testing.T) {
	// To this type, a message that starts with "m" fits, and one with "u" has unknown fields. So has one with a byte of 2.
	fit := func(message []byte) Fit {
		return map[string]Fit{"m": Fits, "u": HasUnknownFields, "\x02": HasUnknownFields}[string(message[:min(len(message), 1)])]
	}
	for _, c := range []struct {
		data    string
		framing Framing
		want    string
	}{
		{"m123", "", `["m123"]`},
		{"\x01m\x03m12", "", `["m" "m12"]`},
		{"\x02m1", "", `["m1"]`},
		{"\x02x1", "", `["\x02x1"]`},
		{"\x02u1", "", "add --framing none or --framing delimited"},
		{"\x02m1", Bare, `["\x02m1"]`},
		{"\x00\x01m", Delimited, `["" "m"]`},
		{"\x05m1234\x05m5678", "", `["m1234" "m5678"]`},
		{"\x01m\x03m", Delimited, "<stdin>: message 2 is cut short, at 1 of 3 bytes"},
		{"\x01m\x80", Delimited, "<stdin>: the length of message 2"},
		{"\xff\xff\xff\xff\x0f", Delimited, "message 1 is larger than 8 B"},
		{"m12345678", Bare, "the message is larger than 8 B"},
		{"", "", "empty input"},
	} {
		var messages []string
		options := ProtobufOptions{Options: Options{Stdin: strings.NewReader(c.data), MaxSize: 8}, Framing: c.framing, Fit: fit}
		summary, err := ReadProtobuf(t.Context(), []string{"-"}, options, func(message []byte) error {
			messages = append(messages, string(message))
			return nil
		})
		got := fmt.Sprintf("%q", messages)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || err == nil && summary.Messages != len(messages) {
			t.Errorf("%q: got %s, in %+v", c.data, got, summary)
		}
	}
}

func TestNamesSayWhetherSamplesAreBinary(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"binary/a.binpb.gz", "mixed/a.pb", "mixed/b.json"} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]bool{"binary": true, "mixed": false, "mixed/a.pb": true, "mixed/b.json": false, "absent.pb": false} {
		if got := LooksLikeProtobuf([]string{filepath.Join(root, name)}); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
