package codec_test

import (
	"fmt"
	"log"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
)

func Example() {
	type Payment struct {
		ID     string    `json:"id" yard:"1,required"`
		Cents  int64     `json:"cents" yard:"2"`
		At     time.Time `json:"at" yard:"3,unix"`
		Secret string    `json:"-"`
	}
	sent := Payment{ID: "p-1", Cents: 1990, At: time.Unix(1700000000, 0), Secret: "stays here"}
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()} {
		data, err := c.Marshal(&sent)
		var got Payment
		if err == nil {
			err = c.Unmarshal(data, &got)
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(c.Name(), len(data), got)
	}
	// Output:
	// yard/json 41 {p-1 1990 2023-11-14 22:13:20 +0000 UTC }
	// yard/cbor 25 {p-1 1990 2023-11-14 22:13:20 +0000 UTC }
	// yard/msgpack 25 {p-1 1990 2023-11-14 22:13:20 +0000 UTC }
	// yard/protobuf 14 {p-1 1990 2023-11-14 22:13:20 +0000 UTC }
}
