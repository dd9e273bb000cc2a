package workload

import (
	"fmt"
	"math/rand/v2"
)

// An Order is a shop's order: the typical small message of a service.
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

var (
	products = []string{
		"Desk lamp", "USB-C cable, 2 m", `27" monitor`, "Notebook", "Café crème mug", "无线鼠标", "保温杯",
		"Mechanical keyboard with brown switches", "Tea", "Rucksack, 28 l", "ノート", "Standing desk frame",
	}
	statuses = []string{"pending", "paid", "paid", "shipped", "delivered", "cancelled"}
	notes    = []string{"", "", "", "", "", "Leave at the door.", "Gift wrap, please 🎁", "Second floor.\nRing twice."}
	places   = []Address{
		{"广东", "深圳", "科技路%d号", ""},
		{"Bayern", "München", "Gartenstraße %d", ""},
		{"Oregon", "Portland", "%d Market Street", ""},
		{"São Paulo", "Campinas", "Rua das Flores, %d", ""},
		{"Ontario", "Ottawa", "%d Station Road", ""},
	}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// Orders returns n varied orders. The same seed gives the same orders.
func Orders(n int, seed uint64) []Order {
	r, created := rand.New(rand.NewPCG(seed, 0)), int64(1_700_000_000)
	orders := make([]Order, n)
	for i := range orders {
		created += r.Int64N(600)
		o := Order{
			ID: fmt.Sprintf("ORD-%07d", i+1), UserID: fmt.Sprintf("USER-%d", 1+r.IntN(99_999)),
			Status: pick(r, statuses), CreatedAt: created, Address: pick(r, places), Note: pick(r, notes),
		}
		o.Address.Street = fmt.Sprintf(o.Address.Street, 1+r.IntN(400))
		o.Address.Zipcode = fmt.Sprint(10_000 + r.IntN(590_000))
		total := 0
		for range 1 + r.IntN(4) {
			product, quantity, cents := r.IntN(len(products)), 1+r.IntN(5), 99+10*r.IntN(3000)+r.IntN(2)
			o.Items = append(o.Items, Item{fmt.Sprintf("PROD-%03d", product+1), products[product], quantity, float64(cents) / 100})
			total += quantity * cents
		}
		o.TotalPrice = float64(total) / 100
		orders[i] = o
	}
	return orders
}
