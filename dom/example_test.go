package dom_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

func Example() {
	a := arena.New()
	var out []byte
	for _, message := range []string{
		`{"id": 9007199254740993, "items": [{"price": 99.90}], "status": "new"}`,
		`{"id": 9007199254740995, "items": [{"price": 5}]}`,
	} {
		a.Reset()
		order, err := dom.ParseJSON(a, []byte(message))
		if err != nil {
			log.Fatal(err)
		}
		price, err := order.Get("items.0.price").Float64()
		if err != nil {
			log.Fatal(err)
		}
		if err := order.SetString("status", "paid"); err != nil {
			log.Fatal(err)
		}
		if out, err = order.AppendJSON(out[:0]); err != nil {
			log.Fatal(err)
		}
		fmt.Println(price, string(out))
	}
	// Output:
	// 99.9 {"id":9007199254740993,"items":[{"price":99.90}],"status":"paid"}
	// 5 {"id":9007199254740995,"items":[{"price":5}],"status":"paid"}
}

func ExampleValue_Members() {
	v, err := dom.ParseJSON(arena.New(), []byte(`{"b": [1, 2], "a": null}`))
	if err != nil {
		log.Fatal(err)
	}
	for key, member := range v.Members() {
		fmt.Printf("%s: %v of length %d\n", key, member.Kind(), member.Len())
	}
	// Output:
	// b: array of length 2
	// a: null of length 0
}

func ExampleNewObject() {
	v := dom.NewObject(arena.New())
	err := errors.Join(
		v.SetString("address.city", "深圳"),
		v.Set("tags", []string{"gift"}),
		v.Append("tags", "fragile"),
	)
	if err != nil {
		log.Fatal(err)
	}
	out, _ := v.AppendIndentedJSON(nil, "  ")
	fmt.Println(string(out))
	// Output:
	// {
	//   "address": {
	//     "city": "深圳"
	//   },
	//   "tags": [
	//     "gift",
	//     "fragile"
	//   ]
	// }
}

func ExampleValidateJSON() {
	fmt.Println(dom.ValidateJSON([]byte(`{"items": [1, 2,]}`)))
	// Output: json: line 1, column 16: trailing comma in /items: JSON allows none; remove it
}

func ExampleValue_Patch() {
	order, _ := dom.ParseJSON(nil, []byte(`{"revision": 7, "items": ["tea"]}`))
	operations, _ := dom.ParseJSON(nil, []byte(`[
		{"op": "add", "path": "/items/-", "value": "milk"},
		{"op": "test", "path": "/revision", "value": 7},
		{"op": "replace", "path": "/revision", "value": 8}
	]`))
	for range 2 {
		err := order.Patch(operations)
		fmt.Println(order, err)
	}
	// Output:
	// {"revision":8,"items":["tea","milk"]} <nil>
	// {"revision":8,"items":["tea","milk"]} dom: operation at index 1 (test "/revision"): found 8 in /revision: expected 7
}

func ExampleValue_Walk() {
	event, _ := dom.ParseJSON(nil, []byte(`{"users": [{"name": "root", "password": "hunter2"}]}`))
	for at := range event.Walk() {
		if string(at.Key()) == "password" {
			fmt.Println(at.Path(), at.Set("***"))
		}
	}
	fmt.Println(event)
	// Output:
	// /users/0/password <nil>
	// {"users":[{"name":"root","password":"***"}]}
}

func ExamplePicker() {
	picker, err := dom.NewPicker(dom.PickOptions{}, "action", "sender.login", "label")
	if err != nil {
		log.Fatal(err)
	}
	values, err := picker.Pick(arena.New(), []byte(`{"action":"opened","sender":{"id":7,"login":"octocat"}}`), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(values[0], values[1], values[2].Exists())
	// Output: "opened" "octocat" false
}
