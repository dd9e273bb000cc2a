package adapter_test

import (
	"testing"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/lab/workload"
)

// BenchmarkOrder is the work of `yard bench --workload order` as a plain benchmark,
// against which that command's ratios can be checked.
func BenchmarkOrder(b *testing.B) {
	orders := workload.Orders(1000, 1)
	for _, c := range append(reflective, json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()) {
		encoded := make([][]byte, len(orders))
		for i := range orders {
			encoded[i], _ = c.Marshal(&orders[i])
		}
		var (
			buffer []byte
			target workload.Order
		)
		for task, operation := range map[string]func(i int) error{
			"encode":       func(i int) error { _, err := c.Marshal(&orders[i]); return err },
			"encode-reuse": func(i int) (err error) { buffer, err = c.Append(buffer[:0], &orders[i]); return err },
			"decode":       func(i int) error { target = workload.Order{}; return c.Unmarshal(encoded[i], &target) },
		} {
			b.Run(task+"/"+c.Name(), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					if err := operation(i % len(orders)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
