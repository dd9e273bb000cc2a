//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package codec_test

import (
	"bytes"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec/json"
	compat "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/testkit"
)

type decliningTree struct {
	Next *decliningTree `json:"next"`
	Text string         `json:"text"`
}

func (*decliningTree) UnmarshalJSONFrom(*jsontext.Decoder) error { return errors.ErrUnsupported }

// A streamedTree has json/v2's methods, which call that package again.
type streamedTree struct {
	Next  *streamedTree `json:"next"`
	Text  string        `json:"text"`
	Value float64       `json:"value"`
}

type plainStreamedTree streamedTree

func (t *streamedTree) MarshalJSONTo(e *jsontext.Encoder) error {
	return jsonv2.MarshalEncode(e, (*plainStreamedTree)(t))
}

func (t *streamedTree) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return jsonv2.UnmarshalDecode(d, (*plainStreamedTree)(t))
}

func TestANestedUnmarshalJSONFromDoesNotCopyAtEachLevel(t *testing.T) {
	withUseNumber := calls{compat.Marshal, func(data []byte, v any) error {
		d := compat.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		return d.Decode(v)
	}}
	for name, p := range map[string]calls{
		"codec/json":    allPackages["codec/json"],
		"codec/cbor":    allPackages["codec/cbor"],
		"codec/msgpack": allPackages["codec/msgpack"],
		"a Decoder":     withUseNumber,
	} {
		for _, fresh := range []func() any{func() any { return new(decliningTree) }, func() any { return new(streamedTree) }} {
			wantLinear(t, name, 500, func(depth int) int {
				tree := map[string]any{"text": strings.Repeat("x", 100*depth)}
				for range depth {
					tree = map[string]any{"next": tree}
				}
				data := must(p.marshal(tree))
				return allocatedBy(t, func() { must(0, p.unmarshal(data, fresh())) })
			})
		}
	}
}

// A pricedTree recurses through UnmarshalJSON, and has an UnmarshalJSONFrom at each level.
type pricedTree struct {
	Price testkit.Amount
	Next  *pricedTree
}

func (t *pricedTree) UnmarshalJSON(data []byte) error {
	type plain pricedTree
	return json.Unmarshal(data, (*plain)(t))
}

func TestARecursiveUnmarshalerDoesNotCopyForEachUnmarshalJSONFrom(t *testing.T) {
	wantLinear(t, "codec/json", 500, func(depth int) int {
		leaf := `{"Text":"` + strings.Repeat("x", 500*depth) + `"}`
		data := []byte(strings.Repeat(`{"Price":1,"Next":`, depth) + leaf + strings.Repeat("}", depth))
		return allocatedBy(t, func() { must(0, json.Unmarshal(data, new(pricedTree))) })
	})
}

func TestAnErrorUnderNestedMarshalJSONToIsNotDescribedAtEachLevel(t *testing.T) {
	wantLinear(t, "codec/json", 1000, func(depth int) int {
		tree := &streamedTree{Value: math.NaN()}
		for range depth {
			tree = &streamedTree{Next: tree}
		}
		return allocatedBy(t, func() {
			if _, err := json.Marshal(tree); err == nil || !strings.Contains(err.Error(), "NaN") {
				t.Errorf("got %v", err)
			}
		})
	})
}
