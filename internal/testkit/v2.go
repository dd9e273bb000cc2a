//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package testkit

import (
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"strconv"
)

// An Amount has only json/v2's methods, and no field that a codec could see.
type Amount struct{ cents int64 }

// Cents returns an amount.
func Cents(n int64) Amount { return Amount{n} }

// MarshalJSONTo writes the cents.
func (a Amount) MarshalJSONTo(e *jsontext.Encoder) error { return jsonv2.MarshalEncode(e, a.cents) }

// UnmarshalJSONFrom reads the cents.
func (a *Amount) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return jsonv2.UnmarshalDecode(d, &a.cents)
}

// A Password redacts itself.
type Password string

// MarshalJSONTo writes three stars.
func (Password) MarshalJSONTo(e *jsontext.Encoder) error { return e.WriteToken(jsontext.String("***")) }

// A Serial gives its text only by AppendText.
type Serial struct{ n int }

// SerialOf returns a serial number.
func SerialOf(n int) Serial { return Serial{n} }

// AppendText appends the number.
func (s Serial) AppendText(b []byte) ([]byte, error) {
	return strconv.AppendInt(b, int64(s.n), 10), nil
}

// UnmarshalText reads the number.
func (s *Serial) UnmarshalText(text []byte) (err error) {
	s.n, err = strconv.Atoi(string(text))
	return err
}

// An Invoice uses each thing that Go 1.27 has added, but for the Password.
type Invoice struct {
	Total  Amount             `json:"total" yard:"1"`
	Serial Serial             `json:"serial" yard:"2"`
	Paid   bool               `json:"paid,case:strict" yard:"3"`
	Rates  map[float64]string `json:"rates" yard:"4"`
	Buyer  Buyer              `json:",embed" yard:"5"`
	Others map[string]string  `json:",embed" yard:"6"`
}

// A Buyer is part of an Invoice.
type Buyer struct {
	City string `json:"city" yard:"1"`
}

// SampleInvoice has every field set.
var SampleInvoice = Invoice{Cents(1250), SerialOf(7), true, map[float64]string{0.5: "half"}, Buyer{"Oslo"}, map[string]string{"note": "rush"}}
