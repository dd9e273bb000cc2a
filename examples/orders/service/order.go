package service

import (
	"fmt"
	"iter"
	"math"
	"slices"
)

// An Order is one struct for all four formats. The yard tags are its Protobuf field numbers.
type Order struct {
	ID         string  `json:"id" yard:"1"`
	UserID     string  `json:"user_id" yard:"2"`
	Items      []Item  `json:"items" yard:"3"`
	TotalPrice float64 `json:"total_price" yard:"4"`
	Status     string  `json:"status" yard:"5"`
	CreatedAt  int64   `json:"created_at" yard:"6"`
	Address    Address `json:"address" yard:"7"`
	Note       string  `json:"note,omitempty" yard:"8"`
}

// An Item is one line of an Order.
type Item struct {
	ProductID string  `json:"product_id" yard:"1"`
	Name      string  `json:"name" yard:"2"`
	Quantity  int     `json:"quantity" yard:"3"`
	Price     float64 `json:"price" yard:"4"`
}

// An Address is where an Order goes.
type Address struct {
	Province string `json:"province" yard:"1"`
	City     string `json:"city" yard:"2"`
	Street   string `json:"street" yard:"3"`
	Zipcode  string `json:"zipcode" yard:"4"`
}

// finite reports whether JSON can carry the prices. The binary formats also have NaN and infinities.
func (o *Order) finite() bool {
	bad := func(price float64) bool { return math.IsNaN(price) || math.IsInf(price, 0) }
	return !bad(o.TotalPrice) && !slices.ContainsFunc(o.Items, func(item Item) bool { return bad(item.Price) })
}

// archive makes up n orders, in the place of a database's cursor.
func archive(n int) iter.Seq2[Order, error] {
	return func(yield func(Order, error) bool) {
		for i := range n {
			item := Item{ProductID: fmt.Sprintf("PROD-%03d", i%100), Name: "Notebook", Quantity: 1 + i%4, Price: 2.25}
			order := Order{
				ID: fmt.Sprintf("ORD-%07d", i+1), UserID: fmt.Sprint("USER-", i%1000), Items: []Item{item},
				TotalPrice: float64(item.Quantity) * item.Price, Status: "delivered", CreatedAt: 1_700_000_000 + int64(i),
				Address: Address{Province: "广东", City: "深圳", Street: "科技路88号", Zipcode: "518000"},
			}
			if !yield(order, nil) {
				return
			}
		}
	}
}
