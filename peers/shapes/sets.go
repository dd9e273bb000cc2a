package shapes

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/marshalyard/yard/internal/lab/workload"
)

// Orders returns n varied orders.
func Orders(n int) (orders []Order, err error) {
	data, err := json.Marshal(workload.Orders(n, 1))
	if err == nil {
		err = json.Unmarshal(data, &orders)
	}
	return orders, err
}

// Repos reads github_repos.json.
func Repos(name string) (repos []Repo, err error) {
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &repos)
	}
	return repos, err
}

// Records returns n varied records.
func Records(n int) []Record {
	r := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("request handler timed out while reading from upstream /api/v2/orders cache miss retry=3 pool.go:118 0x7f3a connection")
	text := func() string {
		var b strings.Builder
		size := 30 + r.IntN(171)
		for b.Len() < size {
			b.WriteString(words[r.IntN(len(words))] + " ")
		}
		return b.String()[:size]
	}
	records := make([]Record, n)
	for i := range records {
		start := 1_700_000_000_000_000_000 + r.Int64N(1e15)
		x := Record{
			TraceHigh: r.Uint64(), TraceLow: r.Uint64(), Span: int64(r.Uint64()), StartNanos: start, EndNanos: start + r.Int64N(1e9),
			Resource: text(), Message: text(),
		}
		for range 1 + r.IntN(4) {
			x.Frames = append(x.Frames, text())
		}
		for range 4 + r.IntN(28) {
			x.Counters = append(x.Counters, int64(r.Uint64())>>r.IntN(56))
		}
		for range 4 + r.IntN(20) {
			// Half are measured to three decimals, and half computed.
			sample := r.ExpFloat64() * 100
			if r.IntN(2) == 0 {
				sample = math.Round(sample*1000) / 1000
			}
			x.Samples = append(x.Samples, sample)
		}
		for range 8 + r.IntN(8) {
			x.Buckets = append(x.Buckets, r.Uint32()>>r.IntN(32))
		}
		records[i] = x
	}
	return records
}
