// Package catalog has the shop's products.
package catalog

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A Product is what the shop sells.
type Product struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Tags        []string          `json:"tags"`
	Attributes  map[string]string `json:"attributes,omitempty"`
	Price       Money             `json:"price"`
	ListPrice   *Money            `json:"list_price,omitempty"`
	Rating      float64           `json:"rating"`
	Reviews     int               `json:"reviews"`
	InStock     bool              `json:"in_stock"`
	Images      []Image           `json:"images"`
	UpdatedAt   time.Time         `json:"updated_at"`
}

// Money is an amount in a currency's smallest unit.
type Money struct {
	Cents    int64  `json:"cents"`
	Currency string `json:"currency"`
}

// An Image is a picture of a product.
type Image struct {
	URL    string `json:"url"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Size is the number of products.
const Size = 500

// ID returns the ID of the product with an index below Size.
func ID(index int) string { return fmt.Sprintf("SKU-%05d", index) }

var words = strings.Fields(`oak linen steel ceramic wool lamp chair kettle blanket shelf small large folding
	handmade washable crème naïve größe 27" black & white for the with and of kitchen garden office`)

// Products makes up the catalog. It is the same on every call.
func Products() []Product {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return words[random.IntN(len(words))] }
	several := func(n int) (list []string) {
		for range n {
			list = append(list, word())
		}
		return list
	}
	products := make([]Product, Size)
	for i := range products {
		p := Product{
			ID:          ID(i),
			Name:        strings.Join(several(3), " "),
			Description: strings.Join(several(10+random.IntN(30)), " "),
			Tags:        several(1 + random.IntN(4)),
			Attributes:  map[string]string{"color": word(), "material": word(), "room": word()},
			Price:       Money{199 + random.Int64N(20000), "EUR"},
			Rating:      float64(10+random.IntN(41)) / 10,
			Reviews:     random.IntN(2000),
			InStock:     random.IntN(10) > 0,
			UpdatedAt:   time.Date(2026, 1, 1, 0, 0, random.IntN(1e7), 0, time.UTC),
		}
		if random.IntN(4) == 0 {
			p.ListPrice = &Money{p.Price.Cents * 5 / 4, "EUR"}
		}
		for n := range 1 + random.IntN(3) {
			p.Images = append(p.Images, Image{fmt.Sprintf("https://images.example.com/%s/%d.jpg?w=800&q=75", p.ID, n), 800, 600})
		}
		products[i] = p
	}
	return products
}
