// This program uses each codec on a type that has a method which nothing calls.
package main

import (
	"fmt"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compatjson "github.com/marshalyard/yard/compat/json"
)

type order struct {
	ID int `yard:"1"`
}

func (order) Called() string { return "text of the method that is called" }

func (order) NeverCalled() string { return "text of the method that is never called" }

func main() {
	var o order
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()} {
		data, err := c.Marshal(o)
		fmt.Println(err, c.Unmarshal(data, &o))
	}
	data, err := compatjson.Marshal(o)
	fmt.Println(err, compatjson.Unmarshal(data, &o), o.Called())
}
