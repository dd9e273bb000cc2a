package jsonpath_test

import (
	"fmt"
	"log"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
)

func ExampleQuery_Select() {
	order, err := dom.ParseJSON(nil, []byte(`{"items":[{"name":"mug","price":12.50},{"name":"desk","price":310}]}`))
	if err != nil {
		log.Fatal(err)
	}
	nodes, err := jsonpath.MustParse("$.items[?@.price > 100].name").Select(order)
	if err != nil {
		log.Fatal(err)
	}
	for _, node := range nodes {
		fmt.Println(node.Path(), node.Value)
	}
	// Output: $['items'][1]['name'] "desk"
}

// A log gateway redacts a key at any depth, and applies a merge patch to each line.
func Example_gateway() {
	secrets := jsonpath.MustParse("$..password")
	patch, err := dom.ParseJSON(nil, []byte(`{"region":"eu","debug":null}`))
	if err != nil {
		log.Fatal(err)
	}
	parser := dom.ParseOptions{ReplaceInvalidUTF8: true}
	a := arena.New()

	rewrite := func(dst, line []byte) ([]byte, error) {
		a.Reset()
		event, err := parser.ParseJSON(a, line)
		if err != nil {
			return dst, err
		}
		if _, err := secrets.Replace(event, "[REDACTED]"); err != nil {
			return dst, err
		}
		if err := event.MergePatch(patch); err != nil {
			return dst, err
		}
		return event.AppendJSON(dst)
	}

	out, err := rewrite(nil, []byte(`{"user":{"name":"ada","password":"s3cret"},"debug":true}`))
	fmt.Println(string(out), err)
	// Output: {"user":{"name":"ada","password":"[REDACTED]"},"region":"eu"} <nil>
}
