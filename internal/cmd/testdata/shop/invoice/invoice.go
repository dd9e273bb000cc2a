//go:build go1.27

// Package invoice uses what Go 1.27 has added to encoding/json.
package invoice

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
)

type Amount struct{ cents int64 }

func (a Amount) MarshalJSONTo(e *jsontext.Encoder) error { return json.MarshalEncode(e, a.cents) }

func (a *Amount) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return json.UnmarshalDecode(d, &a.cents)
}

type Buyer struct {
	City string `json:"city" yard:"1"`
}

type Invoice struct {
	Total  Amount            `json:"total" yard:"1"`
	Buyer  Buyer             `json:",embed" yard:"2"`
	Others map[string]string `json:",embed" yard:"3"`
}
