package rollout

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A share is a fraction of 2^32.
type share uint64

func shareOf(percent float64) share { return share(percent / 100 * (1 << 32)) }

func (s share) drawn() bool { return s != 0 && share(rand.Uint32()) < s }

// inCanary puts a key in the same place on every machine, and keeps it in the canary as that grows.
func (r *route) inCanary(op operation, key string) bool {
	return r.canary[op] != 0 && share(hash(r.seed, key)>>32) < r.canary[op]
}

// hash must never change, or keys would move during a deployment. It is random for no key.
func hash(seed uint64, key string) uint64 {
	const odd1, odd2 = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93
	fold := func(x, y uint64) uint64 {
		high, low := bits.Mul64(x, y)
		return high ^ low
	}
	h := seed + uint64(len(key))*odd2
	var last uint64
	if len(key) >= 8 {
		last = binary.LittleEndian.Uint64([]byte(key[len(key)-8:]))
		for ; len(key) > 8; key = key[8:] {
			h = fold(h^binary.LittleEndian.Uint64([]byte(key[:8])), odd1)
		}
	} else if key == "" {
		return rand.Uint64()
	} else {
		for i := range len(key) {
			last = last<<8 | uint64(key[i])
		}
	}
	return fold(fold(h^last, odd1), odd2)
}
