package edgecases

import (
	"testing"

	adapter "github.com/marshalyard/yard/adapter/gob"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestAPanicIsACell(t *testing.T) {
	broken := &adapterutil.Codec{MediaType: mediatype.JSON, MarshalFunc: func(any) ([]byte, error) { panic("broken") }}
	if got := Cases()[0].OnCodec(broken); got != (Cell{Panicked, "broken"}) {
		t.Errorf("got %v", got)
	}
}

func TestACodecThatDecodesNothingKeepsNothing(t *testing.T) {
	idle := &adapterutil.Codec{
		MediaType:     mediatype.JSON,
		MarshalFunc:   func(any) ([]byte, error) { return nil, nil },
		UnmarshalFunc: func([]byte, any) error { return nil },
	}
	for _, c := range Cases() {
		if !c.Lethal && c.Name != "nil-slice" && c.OnCodec(idle).Outcome == Kept {
			t.Errorf("%s is kept", c.Name)
		}
	}
}

func TestAForgedGobIsWellFormed(t *testing.T) {
	var m Message
	err := adapter.Codec().Unmarshal(gobForged(struct{ Tree *Node }{}, []byte{1, 1, 1, 0, 0, 0, 0}), &m)
	if got := showDepth(m); err != nil || got != "3 levels" {
		t.Errorf("got %s, %v", got, err)
	}
}
