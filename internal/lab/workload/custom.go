package workload

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A Tier is a level of service. It is a number in memory and a word in a message.
type Tier uint8

var tierNames = []string{"free", "plus", "team", "enterprise"}

// MarshalText returns the tier's name.
func (t Tier) MarshalText() ([]byte, error) {
	if int(t) >= len(tierNames) {
		return nil, fmt.Errorf("workload: there is no tier %d; use one below %d", t, len(tierNames))
	}
	return []byte(tierNames[t]), nil
}

// UnmarshalText sets the tier from its name.
func (t *Tier) UnmarshalText(text []byte) error {
	i := slices.Index(tierNames, string(text))
	if i < 0 {
		return fmt.Errorf("workload: there is no tier %.40q; use one of %v", text, tierNames)
	}
	*t = Tier(i)
	return nil
}

// Money is an amount in a currency. Only its JSON methods reach its fields, so a library
// that ignores them loses it.
type Money struct {
	cents    int64
	currency string
}

type moneyJSON struct {
	Cents    int64  `json:"cents"`
	Currency string `json:"currency"`
}

// MarshalJSON returns an object with the cents and the currency.
func (m Money) MarshalJSON() ([]byte, error) { return json.Marshal(moneyJSON{m.cents, m.currency}) }

// UnmarshalJSON undoes MarshalJSON.
func (m *Money) UnmarshalJSON(data []byte) error {
	fields := moneyJSON{m.cents, m.currency}
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	*m = Money{fields.Cents, fields.Currency}
	return nil
}
