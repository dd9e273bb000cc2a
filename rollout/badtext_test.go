package rollout

import (
	stdencoding "encoding"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
)

type (
	asText     struct{ text string }
	hidesText  struct{ Text string }
	onlyReads  struct{ Text string }
	alwaysZero struct{ Text string }
	promoted   struct{ Text string }
	panicsText struct{}
)

func (a asText) MarshalText() ([]byte, error)   { return []byte(a.text), nil }
func (*hidesText) MarshalJSON() ([]byte, error) { return []byte("1"), nil }
func (*onlyReads) UnmarshalJSON([]byte) error   { return nil }
func (alwaysZero) IsZero() bool                 { return true }
func (panicsText) MarshalText() ([]byte, error) { panic("boom") }

func TestInvalidUTF8IsFoundWhereAStrictEncoderRefusesIt(t *testing.T) {
	type record struct {
		*promoted
		Skipped string     `json:"-"`
		Omitted alwaysZero `json:",omitzero"`
		Face    stdencoding.TextMarshaler
		At      time.Time
		private string
	}
	for _, s := range []string{"é", "\xff"} {
		want := s == "\xff"
		for _, v := range []any{
			s, &s, []string{"", s}, [2]string{"", s}, []any{nil, 1, s}, map[string]int{s: 1}, map[int]*string{1: &s, 2: nil},
			asText{s}, map[asText]int{{s}: 1}, onlyReads{s}, record{promoted: &promoted{s}}, &record{Face: asText{s}},
		} {
			_, err := cbor.Marshal(v)
			if got := hasBadText(v); got != want || errors.Is(err, codec.ErrUnsupported) != want {
				t.Errorf("%#v: got %v, and CBOR gave %v", v, got, err)
			}
		}
	}

	const bad = "\xff"
	cycle := []any{nil, nil}
	cycle[0], cycle[1] = cycle, cycle
	for i, v := range []any{
		nil, []byte(bad), hidesText{bad}, record{Skipped: bad, Omitted: alwaysZero{bad}, private: bad},
		cycle, []any{make(chan int), bad}, []any{json.Number("x"), bad}, []any{panicsText{}, bad},
	} {
		if hasBadText(v) {
			t.Errorf("value %d, a %T: got true", i, v)
		}
	}
}

func TestRawJSONThatAStrictCodecRefusesIsBadText(t *testing.T) {
	for text, want := range map[string]bool{
		"\"\xff\"": true, `["\ud800"]`: true, `[{"a":1,"\u0061":2}]`: true, `{`: true,
		`"\ud83d\ude00"`: false, `{"a":{"a":1e300}}`: false, `[1e400]`: true, `123456789012345678901234567890.123456789`: false,
	} {
		if got := hasBadText([]any{json.RawMessage(text)}); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
