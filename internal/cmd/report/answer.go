package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/lab"
)

// An answer is one recommendation in plain words.
type answer struct {
	Headline, Detail, Code string
}

func (r *Report) answers() []answer {
	rec := r.Recommendation
	switch {
	case r.Gate != nil:
		return []answer{r.Gate.answer()}
	case r.Mode == PipelineMode:
		return r.pipelineAnswers()
	case r.Mode == SoakMode:
		return []answer{r.soakAnswer()}
	case rec == nil:
		return slices.Concat(r.migrationAnswers(), []answer{r.verdict()}, r.schemaAnswers(), r.serviceAnswers())
	}
	var answers []answer
	if r.Typed != nil {
		for _, race := range r.races() {
			answers = append(answers, r.raceAnswers(race)...)
		}
	}
	if r.Mode != TypedMode {
		answers = append(answers, r.documentAnswer())
	}
	return append(answers, r.serviceAnswers()...)
}

func (r *Report) advise(when, codec, baseline string) answer {
	var advice Advice
	for _, a := range r.Recommendation.Advice {
		if a.Codec == codec {
			advice = a
		}
	}
	switch {
	case codec == "":
		return answer{Headline: when + ": no codec qualifies.", Detail: "Each failed or changed your data, as the findings show."}
	case codec == baseline && len(advice.Ties) > 0:
		return answer{Headline: fmt.Sprintf("%s: stay with %s.", when, codec), Detail: "It ties with " + list(advice.Ties) + "."}
	case codec == baseline:
		return answer{Headline: fmt.Sprintf("%s: stay with %s.", when, codec), Detail: "Of the codecs that ran, none that qualifies is better."}
	}
	a := answer{Headline: fmt.Sprintf("%s: use %s.", when, codec), Code: advice.Code}
	var details []string
	if advice.Speedup > 0 {
		a.Headline = fmt.Sprintf("%s: use %s, %sx as fast as %s%s.", when, codec, ratio(advice.Speedup), baseline, sizeChange(advice.SizeRatio))
		details = append(details, fmt.Sprintf("It encodes %sx and decodes %sx as fast.", ratio(advice.EncodeSpeedup), ratio(advice.DecodeSpeedup)))
		details = append(details, r.streamGain(advice))
	}
	details = append(details, map[lab.Match]string{
		lab.SameBytes: "Its bytes are the same.", lab.SameMeaning: "Its bytes differ only in order or spelling.",
	}[r.typed(codec, lab.Encode).BytesMatch])
	if share, saving := cmp.Or(advice.CPUShare, r.Options.CPUShare), advice.ServiceSaving; saving != 0 {
		details = append(details, fmt.Sprintf("At %v%% of your service's CPU today, that %s %s of the whole.",
			share, map[bool]string{true: "saves", false: "adds"}[saving > 0], percent(math.Abs(saving)/100)))
	}
	if len(advice.Ties) > 0 {
		details = append(details, "It ties with "+list(advice.Ties)+".")
	}
	if len(advice.Caveats) > 0 {
		details = append(details, "Caveats: "+strings.Join(advice.Caveats, "; ")+".")
	}
	a.Detail = strings.Join(strings.Fields(strings.Join(details, " ")), " ")
	return a
}

func sizeChange(ratio float64) string {
	switch {
	case ratio < 0.99:
		return " and " + percent(1-ratio) + " smaller"
	case ratio > 1.01:
		return " and " + percent(ratio-1) + " larger"
	}
	return ""
}

func (r *Report) documentAnswer() answer {
	const when, baseline = "Without a Go type: ", "encoding/json"
	best := r.Recommendation.Document
	if runners := r.DocumentRunners(); best == "" && len(runners) < FewestRunners {
		return noVerdict(strings.TrimSuffix(when, ": "), runners)
	}
	if best == "" {
		return answer{Headline: when + "no library qualifies.", Detail: "Each failed a task, changed your data or accepts malformed JSON."}
	}
	a := answer{Headline: when + "use " + best + ".", Detail: "It is the fastest that keeps your data and refuses malformed JSON."}
	logs, tasks := 0.0, 0
	for _, result := range r.Results {
		hasRatio := result.Timing != nil && result.Speedup != nil
		if result.Mode == DocumentMode && result.Codec == best && hasRatio {
			logs += math.Log(result.Speedup.Median)
			tasks++
		}
	}
	if best != baseline && tasks > 0 {
		a.Headline = fmt.Sprintf("%suse %s, %sx as fast as %s.", when, best, ratio(math.Exp(logs/float64(tasks))), baseline)
	}
	return a
}

// verdict is the answer of a check.
func (r *Report) verdict() answer {
	var faithful, lossy, failed, skipped []string
	for _, result := range r.checks() {
		switch {
		case result.Faithful():
			faithful = append(faithful, result.Codec)
		case result.Status == lab.OK:
			lossy = append(lossy, result.Codec)
		case result.Status == lab.Failed:
			failed = append(failed, result.Codec)
		default:
			skipped = append(skipped, result.Codec)
		}
	}
	a := answer{Headline: fmt.Sprintf("%d of %s kept your data.", len(faithful), counted(len(faithful)+len(lossy)+len(failed), "codec"))}
	if len(lossy) > 0 {
		a.Detail = "Lossy: " + list(lossy) + ". "
	}
	if len(failed) > 0 {
		a.Detail += "Failed: " + list(failed) + ". "
	}
	if len(skipped) > 0 {
		a.Detail += "Not checked: " + list(skipped) + "."
	}
	return a
}
