package main

import (
	"fmt"
	"log"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/dom"
)

func main() {
	data, err := json.Marshal(struct{ City string }{"Lyon"})
	if err != nil {
		log.Fatal(err)
	}
	address, err := dom.ParseJSON(arena.New(), data)
	if err != nil {
		log.Fatal(err)
	}
	city, err := address.Get("City").Text()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(city)
}
