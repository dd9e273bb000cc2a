package lab

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	yardjson "github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/adapterutil"
)

type memo struct {
	Owners []map[string]*string
	Body   string
}

const ownerLength = 16 // It is the length of a memo's one owner.

func memos() []any {
	var all []any
	for i := range 300 {
		owner := fmt.Sprintf("%0*d", ownerLength, i)
		all = append(all, &memo{Owners: []map[string]*string{{"id": &owner}}, Body: strings.Repeat("x", 950)})
	}
	return all
}

func weigh(c codec.Codec, values ...any) *KeptString {
	scale := NewStringScale(c)
	for _, v := range values {
		scale.Add(v)
	}
	return scale.Weigh()
}

// near allows for what the runtime and the test's own goroutines free meanwhile.
func near(got, want int) bool { return got >= want*3/4 && got <= want+want/4+64 }

func TestAKeptStringHoldsWhatItPointsInto(t *testing.T) {
	aliasing := &adapterutil.Codec{ID: "aliasing", MarshalFunc: json.Marshal, UnmarshalFunc: func(data []byte, v any) error {
		whole := string(data)
		_, rest, _ := strings.Cut(whole, `"id":"`)
		v.(*memo).Owners = []map[string]*string{{"id": new(rest[:ownerLength])}}
		return nil
	}}
	copied, aliased := weigh(stdjson.Codec(), memos()...), weigh(aliasing, memos()...)
	if copied.Length != ownerLength || !near(copied.FromEach, ownerLength) || !near(copied.FromFew, ownerLength) {
		t.Errorf("encoding/json: got %+v", copied)
	}
	if !near(aliased.FromEach, 1024) || !near(aliased.FromFew, 1024) {
		t.Errorf("a codec that points into a copy of its input: got %+v", aliased)
	}
	if !aliased.FarAbove(copied) || copied.FarAbove(aliased) || aliased.FarAbove(aliased) || aliased.FarAbove(nil) {
		t.Errorf("FarAbove is wrong about %+v and %+v", aliased, copied)
	}
}

func TestAStringKeptFromFewMessagesHoldsItsWholeBlock(t *testing.T) {
	var block string
	cutting := &adapterutil.Codec{ID: "cutting", MarshalFunc: json.Marshal, UnmarshalFunc: func(_ []byte, v any) error {
		if block == "" {
			block = strings.Repeat("x", 64*ownerLength)
		}
		*v.(*string), block = block[:ownerLength], block[ownerLength:]
		return nil
	}}
	got := weigh(cutting, new(strings.Repeat("x", ownerLength)))
	if !near(got.FromEach, ownerLength) || !near(got.FromFew, 64*ownerLength) {
		t.Errorf("got %+v", got)
	}
}

func TestYardsOwnMemoryHoldsOnlyTheString(t *testing.T) {
	own, err := yardjson.New(codec.Options{OwnMemory: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := weigh(own, memos()...); !near(got.Most(), ownerLength) {
		t.Errorf("got %+v", got)
	}
}

func TestAStringIsFoundInAGeneratedMessage(t *testing.T) {
	message, err := structpb.NewStruct(map[string]any{"items": []any{1.5, strings.Repeat("x", 24)}})
	if err != nil {
		t.Fatal(err)
	}
	if got := weigh(protobufgo.Codec(), message); got == nil || got.Length != 24 || !near(got.FromEach, 24) {
		t.Errorf("got %+v", got)
	}
}

func TestTheStringToKeepIsOneThatTheCodecDecodes(t *testing.T) {
	type node struct {
		Name   string
		Parent *node
	}
	cyclic := &node{Name: "its own parent"}
	cyclic.Parent = cyclic
	for want, v := range map[string]any{
		"nearest sixteen": []string{"short", "nearest sixteen", strings.Repeat("long", 9)},
		"aa":              map[string]any{"a key of 16 long": []any{"bb", "aa", "cc"}},
		"only a key":      map[string]int{"only a key": 1},
		"its own parent":  cyclic,
	} {
		if got := stringToKeep(v); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATypeWithoutStringsHasNoFigure(t *testing.T) {
	type sample struct {
		Values   []float64
		Number   json.Number
		Currency currency
		Address  netip.Addr
		Withheld string `json:"-"`
	}
	v := &sample{[]float64{1}, "1234", "EUR", netip.MustParseAddr("fe80::1%zone"), "secret"}
	if got := weigh(stdjson.Codec(), v); got != nil {
		t.Errorf("got %+v", got)
	}
}
