package gate

import (
	"slices"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

// A pool that a collection has emptied, or a map with another seed, changes the allocations a little from run to run.
// To count, a rise must pass both a step and a share of the old figure.
const (
	allocationStep  = 0.5
	allocationShare = 0.01
	byteStep        = 32
	byteShare       = 0.1
)

// compareSubjects compares what two reports hold about one type.
func (c *comparison) compareSubjects(old, now subject) {
	for _, loss := range c.newLosses(old.losses, now.losses) {
		c.add(report.Regression{What: report.BecameLossy, Type: now.name, Why: "the type " + describe(loss)})
	}
	for _, codec := range old.codecs() {
		before, after := old.judged(codec), now.judged(codec)
		switch {
		case !slices.ContainsFunc(before, ran):
		case len(after) == 0:
			c.absent = appendOnce(c.absent, codec)
		default:
			c.Codecs = appendOnce(c.Codecs, codec)
			for _, x := range c.compareCodec(before, after) {
				x.Type, x.Codec = now.name, codec
				c.add(x)
			}
		}
	}
}

// compareCodec compares one codec's results on one type, and returns what got worse.
func (c *comparison) compareCodec(before, after []lab.Result) (worse []report.Regression) {
	failed := func(r lab.Result) bool { return r.Status == lab.Failed }
	if i := slices.IndexFunc(after, failed); i >= 0 && !slices.ContainsFunc(before, failed) {
		return []report.Regression{{What: report.Fails, Why: after[i].Error}}
	}
	if !slices.ContainsFunc(after, ran) {
		return []report.Regression{{What: report.Fails, Why: "it no longer runs: " + after[0].Error}}
	}
	for _, why := range c.compareFidelity(before, after) {
		worse = append(worse, report.Regression{What: report.BecameLossy, Why: why})
	}
	if was, is := wireSize(before), wireSize(after); was > 0 && is > was {
		worse = append(worse, report.Regression{What: report.Grew, Old: float64(was), New: float64(is)})
	}
	for _, old := range before {
		i := slices.IndexFunc(after, func(r lab.Result) bool { return r.Task == old.Task })
		if i < 0 || old.Timing == nil || after[i].Timing == nil {
			continue
		}
		for _, x := range c.compareTimings(old.Timing, after[i].Timing) {
			x.Task = old.Task
			worse = append(worse, x)
		}
	}
	return worse
}

// wireSize returns the size of a codec's mean message, or 0 if there is none that can be compared.
func wireSize(results []lab.Result) int {
	for _, r := range results {
		// protojson adds spaces at random, in a way that changes from one build to the next.
		if r.Size != nil && r.Codec != harness.ProtoJSON {
			return r.Wire
		}
	}
	return 0
}

// compareTimings compares one codec's allocations and time at one task.
func (c *comparison) compareTimings(old, now *lab.Timing) (worse []report.Regression) {
	if rose(old.AllocsPerOp, now.AllocsPerOp, allocationStep, allocationShare) {
		worse = append(worse, report.Regression{What: report.Allocates, Old: old.AllocsPerOp, New: now.AllocsPerOp})
	} else if rose(old.BytesPerOp, now.BytesPerOp, byteStep, byteShare) {
		worse = append(worse, report.Regression{What: report.AllocatesBytes, Old: old.BytesPerOp, New: now.BytesPerOp})
	}
	if c.threshold == 0 {
		return worse
	}
	if min(len(old.Yardsticks), len(now.Yardsticks)) < lab.FewestRounds {
		c.limit("Some times were not compared, since they had too few rounds for an interval. Raise --time.")
		return worse
	}
	c.Threshold = c.threshold // The verdict states it only if a time was held to it.
	if time := timeRatio(old, now); time.Low > 1+c.threshold/100 {
		worse = append(worse, report.Regression{What: report.Slower, Time: &time})
	}
	return worse
}

func rose(old, now, step, share float64) bool { return now-old > max(step, share*old) }

// timeRatio returns the new time divided by the old, each in yardsticks. Its interval pairs each end of one with the far end of the other.
func timeRatio(old, now *lab.Timing) lab.Estimate {
	was, is := old.InYardsticks(), now.InYardsticks()
	return lab.Estimate{Median: is.Median / was.Median, Low: is.Low / was.High, High: is.High / was.Low}
}
