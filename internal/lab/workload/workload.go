// Package workload holds the built-in message types of `yard bench --workload`, and generates
// messages of each. The same seed always gives the same messages, so that runs can be compared.
// The types are also used by tests and benchmarks.
package workload

import (
	"math/rand/v2"
	"reflect"
	"slices"
)

// A Workload is a Go type with messages to measure it on.
type Workload struct {
	Name, About string
	Type        reflect.Type
	// Values returns new messages, each a pointer to Type. The same seed gives the same ones.
	Values func(seed uint64) []any
}

// All returns the workloads, the simplest first.
func All() []Workload {
	return []Workload{
		define("user", "a small flat struct", repeated(2000, newUser)),
		define("order", "a shop's order, with items and an address", func(seed uint64) []Order { return Orders(1000, seed) }),
		define("event", "an analytics event, with a time and a map", repeated(1200, newEvent)),
		define("profile", "23 fields, with maps, pointers, zoned times and custom types", repeated(500, newProfile)),
		define("record-1k", "a record of 1 KB as JSON", repeated(500, recordsOf(1_000))),
		define("record-10k", "a record of 10 KB as JSON", repeated(60, recordsOf(10_000))),
		define("record-100k", "a record of 100 KB as JSON", repeated(8, recordsOf(100_000))),
		define("document", "one message of 5 MB as JSON, with sections 8 levels deep", repeated(1, newDocument)),
	}
}

// Find returns the workload with the name.
func Find(name string) (Workload, bool) {
	all := All()
	i := slices.IndexFunc(all, func(w Workload) bool { return w.Name == name })
	if i < 0 {
		return Workload{}, false
	}
	return all[i], true
}

func define[T any](name, about string, generate func(seed uint64) []T) Workload {
	return Workload{Name: name, About: about, Type: reflect.TypeFor[T](), Values: func(seed uint64) []any {
		values := generate(seed)
		pointers := make([]any, len(values))
		for i := range values {
			pointers[i] = &values[i]
		}
		return pointers
	}}
}

func repeated[T any](n int, generate func(*rand.Rand) T) func(seed uint64) []T {
	return func(seed uint64) []T { return several(rand.New(rand.NewPCG(seed, 0)), n, n, generate) }
}
