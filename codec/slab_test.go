package codec_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/engine"
)

// New memory is usually zero, which would hide a decoder that counts on it.
func TestWhatASlabHeldReachesNoValue(t *testing.T) {
	type point struct {
		X int64 `json:"x,omitempty" yard:"1"`
		Y bool  `json:"y,omitempty" yard:"2"`
	}
	type message struct {
		Points []point   `json:"points" yard:"1"`
		Counts []int32   `json:"counts" yard:"2"`
		Flags  []bool    `json:"flags" yard:"3"`
		Floats []float64 `json:"floats" yard:"4"`
		Text   string    `json:"text" yard:"5"`
	}
	want := message{[]point{{}, {X: 1}, {Y: true}}, []int32{0, -1, 300}, []bool{false, true}, []float64{0, 1.5}, "text"}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		data := must(c.Marshal(&want))
		for used := range 64 { // at each alignment, and often enough for a pool that drops some
			slab := engine.GetSlab(false)
			slab.Chunk, slab.Used = bytes.Repeat([]byte{0xA5}, engine.ChunkSize), used
			slab.Release()
			var got message
			if err := c.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v", got, err)
			}
		}
	})
}
