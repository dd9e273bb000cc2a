package msgpack_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/testkit"
)

func unhex(s string) []byte {
	data, _ := hex.DecodeString(strings.ReplaceAll(s, "-", ""))
	return data
}

// same reports whether v is the value that a case of the suite describes.
func same(v any, encoding string, c map[string]json.RawMessage) bool {
	switch v := v.(type) {
	case []byte:
		return string(unhex(strings.Trim(string(c["binary"]), `"`))) == string(v)
	case time.Time:
		return strings.Join(strings.Fields(string(c["timestamp"])), "") == fmt.Sprintf("[%d,%d]", v.Unix(), v.Nanosecond())
	case msgpack.RawMessage:
		return c["ext"] != nil && string(v) == string(unhex(encoding))
	}
	text, _ := json.Marshal(v)
	if digits := c["bignum"]; digits != nil {
		return fmt.Sprintf(`"%.0f"`, v) == string(digits) || fmt.Sprintf(`"%d"`, v) == string(digits)
	}
	equal := true
	for kind, value := range c {
		if want, _ := fidelity.Tree(value); kind != "msgpack" {
			got, _ := fidelity.Tree(text)
			fidelity.Trees(want, got, func(d fidelity.Difference) { equal = equal && d.Kind == fidelity.Respelled })
		}
	}
	return equal
}

func TestTheMessagePackTestSuite(t *testing.T) {
	var suite map[string][]map[string]json.RawMessage
	if err := json.Unmarshal(testkit.ReadFile(t, testkit.DataFiles(t, "vectors/msgpack/*.json")[0]), &suite); err != nil || len(suite) == 0 {
		t.Fatal(err)
	}
	for _, group := range suite {
		for _, c := range group {
			var encodings []string
			_ = json.Unmarshal(c["msgpack"], &encodings)
			for _, encoding := range encodings {
				var v any
				if err := msgpack.Unmarshal(unhex(encoding), &v); err != nil || !same(v, encoding, c) {
					t.Errorf("%s decoded as %#v, %v", encoding, v, err)
				}
				typed, _ := msgpack.Marshal(v)
				document, _ := dom.ParseMsgPack(nil, unhex(encoding))
				untyped, _ := document.AppendMsgPack(nil)
				for _, again := range [][]byte{typed, untyped} {
					if !slices.ContainsFunc(encodings, func(e string) bool { return string(unhex(e)) == string(again) }) {
						t.Errorf("%s was encoded again as %x", encoding, again)
					}
				}
			}
		}
	}
}

func TestBytesThatAreNotTextPassThroughAString(t *testing.T) {
	var back string
	if data, err := msgpack.Marshal(new("\xff")); err != nil || msgpack.Unmarshal(data, &back) != nil || back != "\xff" {
		t.Errorf("%q, %v", back, err)
	}
}
