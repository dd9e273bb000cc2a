package docbench

import (
	"math"
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

// Recommend returns the contender that is fastest over the tasks, by geometric mean,
// among those that did them all, changed no data and refused malformed input.
// It returns "" if there is none.
func Recommend(results []lab.Result) string {
	var (
		best  string
		least = math.Inf(1)
	)
	for _, name := range Names() {
		cost, tasks := 0.0, 0
		for _, r := range results {
			if r.Codec != name || !anyoneDid(results, r.Task) {
				continue
			}
			if !r.Faithful() || slices.Contains(r.Caveats, SkipsValidation) {
				tasks = 0
				break
			}
			cost += math.Log(r.NsPerOp)
			tasks++
		}
		if tasks > 0 && cost < least {
			best, least = name, cost
		}
	}
	return best
}

// anyoneDid reports whether any contender did the task. One that none could do counts against none.
func anyoneDid(results []lab.Result, task string) bool {
	return slices.ContainsFunc(results, func(r lab.Result) bool { return r.Task == task && r.Status == lab.OK })
}
