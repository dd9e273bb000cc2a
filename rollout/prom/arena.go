package prom

import (
	"maps"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/marshalyard/yard/arena"
)

var (
	arenaFamily family

	leased  = arenaFamily.add(counter, "arena_leases_total", "Arenas taken from the pool.", "pool")
	inUse   = arenaFamily.add(gauge, "arena_in_use", "Arenas taken and not yet released.", "pool")
	created = arenaFamily.add(counter, "arena_created_total", "Leases that found no memory to reuse.", "pool")
	dropped = arenaFamily.add(counter, "arena_dropped_total", "Arenas that had grown too large to keep.", "pool")
	used    = arenaFamily.add(counter, "arena_used_bytes_total", "Bytes that arenas had handed out when they were released.", "pool")
)

type arenaCollector struct {
	*family
	pools map[string]*arena.Pool
}

// NewArenaCollector returns the collector for pools, by their names.
func NewArenaCollector(pools map[string]*arena.Pool) prometheus.Collector {
	return arenaCollector{&arenaFamily, maps.Clone(pools)}
}

func (c arenaCollector) Collect(out chan<- prometheus.Metric) {
	for name, pool := range c.pools {
		s := pool.Stats()
		for m, n := range map[metric]uint64{leased: s.Leased, inUse: s.InUse, created: s.Created, dropped: s.Dropped, used: s.Bytes} {
			m.send(out, float64(n), name)
		}
	}
}
