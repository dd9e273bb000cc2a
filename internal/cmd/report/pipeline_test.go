package report

import (
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestAPipelinesWinnerIsGivenWithTheRatioThatChoseIt(t *testing.T) {
	r := Report{Baseline: "encoding/json", Options: Options{Transport: "http"}, Tasks: []Task{{Name: "send"}}}
	for codec, figures := range map[string]struct{ ratio, rate float64 }{"encoding/json": {1, 100}, "steady": {3, 290}, "lucky": {2.5, 310}} {
		result := timed(codec, "send", 1e9/figures.rate, 0)
		result.Speedup = &lab.Estimate{Median: figures.ratio, Low: figures.ratio, High: figures.ratio}
		r.Results = append(r.Results, Result{Result: result, Delivery: &Delivery{PerSecond: figures.rate}})
	}
	const want = "Over HTTP, steady was the fastest: 3.0x encoding/json, at 290 messages a second."
	if got := r.pipelineAnswers()[0].Headline; got != want {
		t.Errorf("got %q", got)
	}
}
