package report

import (
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestTheGainWithStreamsIsGivenOnlyIfItIsFarFromTheRankedGain(t *testing.T) {
	for _, c := range []struct {
		decode lab.Estimate
		want   string
	}{
		{lab.Estimate{Median: 3.5, Low: 3.4, High: 3.6}, ""},
		{lab.Estimate{Median: 2, Low: 1, High: 4.5}, ""},
		{lab.Estimate{Median: 2, Low: 1.9, High: 2.1}, "With a new Encoder or Decoder for each message, that is 4.0x and 2.0x."},
		{lab.Estimate{Median: 6, Low: 5, High: 7}, "With a new Encoder or Decoder for each message, that is 4.0x and 6.0x."},
	} {
		encode, decode := timed("fast", lab.EncodeStream, 3000, 1), timed("fast", lab.DecodeStream, 3000, 1)
		encode.OwnStreams, decode.Speedup = true, &c.decode
		r := new(Report)
		r.Add(TypedMode, []lab.Result{encode, decode})
		if got := r.streamGain(Advice{Codec: "fast", EncodeSpeedup: 4, DecodeSpeedup: 4}); got != c.want {
			t.Errorf("%+v: got %q", c.decode, got)
		}
	}
}
