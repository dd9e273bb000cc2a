package rollout

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A share is a fraction of all calls or keys, in units of 2^-32.
type share uint64

func shareOf(percent float64) share { return share(percent / 100 * (1 << 32)) }

// drawn reports at random whether a call falls within the share.
func (s share) drawn() bool { return s != 0 && share(rand.Uint32()) < s }

// inCanary reports whether the candidate serves a key. If so, r.trial is not nil. A key
// falls on the same side on every machine, and stays in the canary as that grows.
func (r *route) inCanary(op operation, key string) bool {
	return r.canary[op] != 0 && share(hash(r.seed, key)>>32) < r.canary[op]
}

// hash returns a key's hash, or a random number for the empty key.
// The function must never change, or keys would change sides during a deployment.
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
