package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/marshalyard/yard/internal/lab"
)

// streaming returns the table of the tasks with a new Encoder or Decoder for each message.
func (r *Report) streaming(race Race) table {
	t := table{
		Title:   race.title("A new Encoder or Decoder for each message"),
		Columns: columns("<codec", "encode", "time", "allocs", "memory", "decode", "time", "allocs", "memory"),
	}
	footnote := ""
	for _, encode := range r.timed(lab.EncodeStream) {
		if !race.has(encode.Codec) {
			continue
		}
		name := encode.Codec
		if !encode.OwnStreams {
			name += "*"
			footnote = " A codec with a star has no Encoder or Decoder for a bare message, and uses Marshal and Write, or io.ReadAll and Unmarshal."
		}
		t.add(slices.Concat(
			[]string{name, r.speedAt(encode.Codec, lab.EncodeStream)}, cost(encode.Timing),
			[]string{r.speedAt(encode.Codec, lab.DecodeStream)}, cost(r.typed(encode.Codec, lab.DecodeStream).Timing),
		)...)
	}
	t.Note = "This is how a handler writes a response and reads a request. It does not count in the ranking." + footnote
	return t
}

// streamGain returns a sentence on a codec's gain with a new Encoder and Decoder for each message, or "" if that is near its ranked gain.
func (r *Report) streamGain(a Advice) string {
	encode, decode := r.typed(a.Codec, lab.EncodeStream), r.typed(a.Codec, lab.DecodeStream)
	if encode.Timing == nil || decode.Timing == nil || encode.Speedup == nil || decode.Speedup == nil {
		return ""
	}
	if !isFarFrom(*encode.Speedup, a.EncodeSpeedup) && !isFarFrom(*decode.Speedup, a.DecodeSpeedup) {
		return ""
	}
	way := "With a new Encoder or Decoder for each message"
	if !encode.OwnStreams {
		way = "On an io.Writer or io.Reader"
	}
	return fmt.Sprintf("%s, that is %sx and %sx.", way, ratio(encode.Speedup.Median), ratio(decode.Speedup.Median))
}

// isFarFrom reports whether an estimate is a quarter away from a figure, and that is more than its noise.
func isFarFrom(e lab.Estimate, figure float64) bool {
	const far = 1.25
	return e.Median > figure*far && e.Low > figure || e.Median < figure/far && e.High < figure
}

// keeping returns the table of the memory that one kept string holds. It has no rows for a type without strings.
func (r *Report) keeping(race Race) table {
	t := table{Title: race.title("Memory that one kept string holds"), Columns: columns("<codec", "from each message", "from one in 100")}
	checks := slices.DeleteFunc(r.results(TypedMode, lab.Encode), func(check lab.Result) bool {
		return check.KeptString == nil || !race.has(check.Codec)
	})
	slices.SortStableFunc(checks, func(x, y lab.Result) int { return cmp.Compare(x.KeptString.Most(), y.KeptString.Most()) })
	for _, check := range checks {
		kept := check.KeptString
		t.add(check.Codec, memory(float64(kept.FromEach)), memory(float64(kept.FromFew)))
		t.Note = fmt.Sprintf("A string of about %s is kept, and the rest of its message and the input are dropped. "+
			"It holds more if it points into a copy of the input, or into a block of strings. Keep a strings.Clone of it to avoid that.", memory(float64(kept.Length)))
	}
	return t
}
