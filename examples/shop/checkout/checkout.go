// Package checkout turns a customer's cart into an order.
package checkout

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/marshalyard/yard/examples/shop/catalog"
)

// A Cart is what a customer asks for.
type Cart struct {
	Email    string  `json:"email" binding:"required,email"`
	Items    []Item  `json:"items" binding:"required,min=1,max=50,dive"`
	Shipping Address `json:"shipping"`
	Note     string  `json:"note,omitempty" binding:"max=500"`
}

// An Item is one product in a cart.
type Item struct {
	ProductID string `json:"product_id" binding:"required"`
	Quantity  int    `json:"quantity" binding:"min=1,max=99"`
}

// An Address says where an order goes.
type Address struct {
	Name     string `json:"name" binding:"required"`
	Street   string `json:"street" binding:"required"`
	City     string `json:"city" binding:"required"`
	Postcode string `json:"postcode" binding:"required"`
	Country  string `json:"country" binding:"len=2"`
}

// An Order is a cart with its prices.
type Order struct {
	ID       string        `json:"id"`
	Status   string        `json:"status"`
	Email    string        `json:"email"`
	Lines    []Line        `json:"lines"`
	Total    catalog.Money `json:"total"`
	Shipping Address       `json:"shipping"`
	Note     string        `json:"note,omitempty"`
	PlacedAt time.Time     `json:"placed_at"`
}

// A Line is an item with its price.
type Line struct {
	Item
	Name  string        `json:"name"`
	Price catalog.Money `json:"price"`
}

// Place prices a cart. It fails if the cart has a product that is not among those given.
func Place(cart Cart, products map[string]*catalog.Product) (*Order, error) {
	order := &Order{ID: rand.Text(), Status: "placed", Email: cart.Email, Shipping: cart.Shipping, Note: cart.Note, PlacedAt: time.Now().UTC()}
	for _, item := range cart.Items {
		product := products[item.ProductID]
		if product == nil {
			return nil, fmt.Errorf("there is no product %q", item.ProductID)
		}
		order.Lines = append(order.Lines, Line{item, product.Name, product.Price})
		order.Total.Cents += product.Price.Cents * int64(item.Quantity)
		order.Total.Currency = product.Price.Currency
	}
	return order, nil
}
