//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package guardtest

import (
	"encoding/json/jsontext"
	"errors"
	"testing"

	"github.com/marshalyard/yard/adapter/jsoniter"
	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
)

// A loop is a cycle for a library that does not call MarshalJSONTo.
type loop struct{ Next *loop }

func (*loop) MarshalJSONTo(e *jsontext.Encoder) error { return e.WriteToken(jsontext.Null) }

func TestTheGuardKnowsWhichLibrariesCallTheNewMethods(t *testing.T) {
	v := new(loop)
	v.Next = v
	if data, err := codec.Guard(stdjson.Codec(), codec.Limits{}).Marshal(v); string(data) != "null" {
		t.Errorf("encoding/json: got %s and %v", data, err)
	}
	if _, err := codec.Guard(jsoniter.Compatible(), codec.Limits{}).Marshal(v); !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("jsoniter: got %v", err)
	}
}

func TestTheGuardLooksIntoAStructThatYardRefuses(t *testing.T) {
	type formatted struct {
		Data []byte `json:"data,format:hex"`
		Next *formatted
	}
	v := new(formatted)
	v.Next = v
	if _, err := codec.Guard(jsoniter.Compatible(), codec.Limits{}).Marshal(v); !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}
