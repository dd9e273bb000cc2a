package arena_test

import (
	"fmt"
	"log"
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

// The last goroutine to finish with a document returns its memory to the pool.
func ExampleArena_Retain() {
	var pool arena.Pool
	a := pool.Get()
	doc, err := dom.ParseJSON(a, []byte(`{"status":"paid"}`))
	if err != nil {
		log.Fatal(err)
	}

	var audit sync.WaitGroup
	_ = a.Retain()
	audit.Go(func() {
		fmt.Println(doc.Get("status"))
		_ = a.Release()
	})
	_ = a.Release()

	audit.Wait()
	fmt.Println(doc.Get("status").Err())
	// Output:
	// "paid"
	// arena: used after Reset or after the last Release
}
