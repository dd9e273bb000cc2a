package workload

import "math/rand/v2"

// A User is an account: a flat struct, so small that the cost of a call shows.
type User struct {
	ID      int64   `json:"id" yard:"1"`
	Handle  string  `json:"handle" yard:"2"`
	Email   string  `json:"email" yard:"3"`
	Age     int     `json:"age" yard:"4"`
	Active  bool    `json:"active" yard:"5"`
	Balance float64 `json:"balance" yard:"6"`
	Locale  string  `json:"locale" yard:"7"`
}

func newUser(r *rand.Rand) User {
	name := handle(r)
	return User{
		ID: 1 + r.Int64N(50_000_000), Handle: name, Email: name + "@example.com", Age: between(r, 18, 85),
		Active: !oneIn(r, 5), Balance: hundredths(r, -50, 5000), Locale: pick(r, locales),
	}
}
