package matrix

import "runtime/metrics"

// overCap stands in for the system's limit where there is none, or it is not enforced.
// It counts what the runtime has mapped, touched or not, as that limit does.
func overCap() bool {
	total := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(total)
	return total[0].Value.Uint64() > uint64(MemoryCap)
}
