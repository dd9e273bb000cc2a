package workload

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestTheExampleFileComesFromTheGenerator(t *testing.T) {
	var lines bytes.Buffer
	for _, order := range Orders(500, 1) {
		if err := json.NewEncoder(&lines).Encode(order); err != nil {
			t.Fatal(err)
		}
	}
	testkit.Golden(t, "../../../examples/orders.ndjson", lines.Bytes())
}
