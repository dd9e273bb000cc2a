// Package order has the kinds of field that generators find hard.
package order

import (
	"encoding/json"
	"fmt"
	"time"

	"example.com/ledger"
	"example.com/shop/internal/kit"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

func init() { fmt.Print("an init function that prints") }

type Order struct {
	ledger.Audit
	ID      uuid.UUID       `json:"id"`
	Total   decimal.Decimal `json:"total"`
	Created time.Time       `json:"created"`
	Lines   kit.Page[Line]  `json:"lines"`
	Gift    *bool           `json:"gift,omitempty"`
	Card    string          `json:"-"`
}

type Line struct {
	SKU    string  `json:"sku"`
	Weight float64 `json:"weight"`
}

type Everything struct {
	*Extras
	Count    int64                 `json:"count,string"`
	Level    level                 `json:"level"`
	Discount kit.Maybe[Line]       `json:"discount"`
	ByID     map[uuid.UUID]*Line   `json:"by_id"`
	ByRank   map[int8][]string     `json:"by_rank"`
	Hash     [4]byte               `json:"hash"`
	Grid     [2][]float32          `json:"grid"`
	Blob     *[]byte               `json:"blob"`
	Raw      json.RawMessage       `json:"raw,omitempty"`
	Number   json.Number           `json:"number,omitempty"`
	Any      any                   `json:"any"`
	Wait     time.Duration         `json:"wait" yard:"1"`
	Days     []time.Time           `json:"days" yard:",rfc3339"`
	Parent   *Everything           `json:"parent,omitempty"`
	Inline   struct{ Msgsize int } `json:"inline"`
}

type Extras struct {
	Note string
	Tags []string
}

// msgp writes code that does not compile for a Couple.
type Couple struct{ *Pair }

type Pair struct{ Both [2]int }

type level int

func (l level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "L%d", int(l)), nil }

func (l *level) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "L%d", (*int)(l))
	return err
}

// A Mine has marshalers that only some libraries call.
type Mine struct{ N int }

func (Mine) MarshalCBOR() ([]byte, error) {
	go panic("a goroutine that nobody recovers")
	select {}
}

func (Mine) MarshalMsgpack() ([]byte, error) {
	for {
	}
}

// A Sieve leaks when it is written as CBOR.
type Sieve struct{ N int }

var kept [][]byte

func (Sieve) MarshalCBOR() ([]byte, error) {
	kept = append(kept, make([]byte, 1024))
	return []byte{0xA0}, nil
}
