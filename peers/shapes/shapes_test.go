package shapes

import (
	"reflect"
	"testing"

	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestThePeersCodeComesFromYardsOwnDescription(t *testing.T) {
	file, err := protobuf.Describe(reflect.TypeFor[All](), "peers")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "../pb/shapes.proto", []byte(file))
}
