package inputs

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// Nobody publishes their logs or payments, so these two inputs are drawn from a fixed seed.

const generatedCount = 200

var firstDay = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func logLines(string) ([][]byte, error) {
	r := rand.New(rand.NewPCG(1, 1))
	lines := make([]LogLine, generatedCount)
	for i := range lines {
		path := fmt.Sprintf("/v1/%s/%d", pick(r, "orders", "users", "shipping-labels"), r.IntN(1e7))
		lines[i] = LogLine{
			// The times are whole seconds, since fxamacker/cbor's defaults keep no more.
			Time:    firstDay.Add(time.Duration(r.IntN(1e6)) * time.Second),
			Level:   pick(r, "info", "info", "warn", "error"),
			Message: pick(r, "request served", "upstream timed out, retrying", `no route for "`+path+`"`),
			Labels: map[string]string{
				"app":    pick(r, "checkout", "gateway", "search-indexer"),
				"env":    pick(r, "production", "staging"),
				"region": pick(r, "eu-west-1", "us-east-2", "ap-southeast-1"),
				"pod":    fmt.Sprintf("web-%x", r.Uint32()),
			},
			Fields: map[string]any{
				"method":   pick(r, "GET", "POST", "DELETE"),
				"path":     path,
				"status":   200 + 100*r.IntN(4),
				"cached":   r.IntN(2) == 0,
				"trace_id": fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()),
			},
			Timings: map[string]float64{
				"db_ms":    float64(r.IntN(50_000)) / 1000,
				"total_ms": float64(r.IntN(900_000)) / 1000,
			},
		}
	}
	return marshalEach(lines)
}

func payments(string) ([][]byte, error) {
	source := rand.NewChaCha8([32]byte{1})
	r := rand.New(source)
	all := make([]Payment, generatedCount)
	for i := range all {
		all[i] = Payment{
			ID:        uuid.Must(uuid.NewRandomFromReader(source)),
			Account:   uuid.Must(uuid.NewRandomFromReader(source)),
			Amount:    decimal.New(r.Int64N(1e6), -2),
			Currency:  pick(r, "EUR", "USD", "JPY"),
			Reference: pick(r, "", fmt.Sprint("invoice ", r.IntN(1e5))),
			Attempts:  uint8(1 + r.IntN(3)),
			Sequence:  r.Int64(),
			CreatedAt: firstDay.Add(time.Duration(r.Int64N(1e12)) * time.Microsecond),
		}
		if r.IntN(4) > 0 {
			all[i].SettledAt = new(all[i].CreatedAt.Add(time.Duration(r.IntN(1e5)) * time.Second))
		}
	}
	return marshalEach(all)
}
