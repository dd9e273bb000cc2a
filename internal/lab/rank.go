package lab

import (
	"cmp"
	"math"
	"slices"
)

// A Goal is what a ranking minimises.
type Goal string

// The goals.
const (
	LeastCPU  Goal = "cpu"
	LeastSize Goal = "size" // Size is taken before compression; CPU decides between sizes within 1%.
)

// A Mix says that Encode messages are encoded for every Decode that are decoded. The zero value is one for one.
type Mix struct {
	Encode float64 `json:"encode"`
	Decode float64 `json:"decode"`
}

// A Ranking says what makes a codec better.
type Ranking struct {
	Goal Goal `json:"goal,omitempty"` // An empty Goal means LeastCPU.
	Mix  Mix  `json:"mix,omitzero"`
}

// A Standing is a codec's place in the ranking, which weighs the tasks Encode and Decode by the Mix.
type Standing struct {
	Codec string `json:"codec"`
	// Rank counts from 1. The codecs that tie with the first holder of a rank share that rank.
	// It is 0 for a lossy codec.
	Rank    int     `json:"rank"`
	NsPerOp float64 `json:"ns_per_op"`
	// Speedup is over the baseline, and nil if that was not measured.
	Speedup *Estimate `json:"speedup,omitempty"`
	// Ties names every faithful codec that this one cannot be told from.
	Ties []string `json:"ties,omitempty"`
	// DropIn is whether a peer that keeps the baseline can read and write the same messages.
	DropIn bool `json:"drop_in"`
}

// Standing returns a codec's standing, or the zero value.
func (c *Comparison) Standing(codec string) Standing {
	if i := slices.IndexFunc(c.Standings, func(s Standing) bool { return s.Codec == codec }); i >= 0 {
		return c.Standings[i]
	}
	return Standing{}
}

// mixedTiming returns a codec's time for an average operation of the mix, or nil if a task failed.
func (c *Comparison) mixedTiming(codec string, mix Mix) *Timing {
	encode, decode := c.Result(codec, Encode).Timing, c.Result(codec, Decode).Timing
	if encode == nil || decode == nil || c.Result(codec, EncodeReuse).Status == Failed {
		return nil
	}
	share := 0.5
	if mix != (Mix{}) {
		share = mix.Encode / (mix.Encode + mix.Decode)
	}
	mixed := func(encoding, decoding float64) float64 { return share*encoding + (1-share)*decoding }
	t := &Timing{NsPerOp: mixed(encode.NsPerOp, decode.NsPerOp)}
	encodes, decodes := encode.steadied(), decode.steadied()
	for i := range min(len(encodes), len(decodes)) {
		ns := mixed(encode.Rounds[i], decode.Rounds[i])
		t.Rounds = append(t.Rounds, ns)
		t.Yardsticks = append(t.Yardsticks, ns/mixed(encodes[i], decodes[i]))
	}
	return t
}

// A rival is a codec while it is being ranked.
type rival struct {
	Standing
	timing         *Timing
	size           float64
	faithful       bool
	needsGenerator bool
	caveats        int
}

// sameSize reports whether size does not decide between x and y, which is always so unless the goal is LeastSize.
func (r Ranking) sameSize(x, y *rival) bool {
	const tolerance = 0.01
	return r.Goal != LeastSize || math.Abs(x.size-y.size) <= tolerance*min(x.size, y.size)
}

// rankMargin is the least difference in speed that decides a rank. The ratio of two different codecs moves by up
// to a tenth from one run to the next, which is far more than its interval within a run shows.
const rankMargin = 1.15

// tie reports whether neither size nor speed decides between x and y. The median is held to rankMargin,
// since the width of the interval changes with the noise of the run.
func (r Ranking) tie(x, y *rival) bool {
	ratio := x.timing.SpeedupOver(y.timing)
	isClose := max(ratio.Median, 1/ratio.Median) <= rankMargin
	return r.sameSize(x, y) && (isClose || ratio.Tie())
}

// rank fills in Standings, SameFormat and AnyFormat.
func (c *Comparison) rank(by Ranking) {
	rivals := c.rivals(by)
	var leader *rival // The leader is the first holder of the latest rank.
	place := 0
	for _, r := range rivals {
		for _, other := range rivals {
			if other != r && other.faithful && by.tie(r, other) {
				r.Ties = append(r.Ties, other.Codec)
			}
		}
		if r.faithful {
			place++
			if leader == nil || !by.tie(r, leader) {
				leader = r
				leader.Rank = place
			}
			r.Rank = leader.Rank
		}
		c.Standings = append(c.Standings, r.Standing)
	}
	if !c.Void {
		c.choose(rivals, by)
	}
}

// rivals returns the measured codecs, best first. It includes the lossy ones.
func (c *Comparison) rivals(by Ranking) []*rival {
	var rivals []*rival
	base := c.mixedTiming(c.Baseline, by.Mix)
	for _, r := range c.Results {
		if t := c.mixedTiming(r.Codec, by.Mix); r.Task == Encode && t != nil {
			bytesMatch := r.BytesMatch == SameBytes || r.BytesMatch == SameMeaning
			s := Standing{Codec: r.Codec, NsPerOp: t.NsPerOp, DropIn: bytesMatch && r.Compatible()}
			if base != nil {
				s.Speedup = new(t.SpeedupOver(base))
			}
			rivals = append(rivals, &rival{
				Standing: s, timing: t, size: float64(r.Wire), faithful: r.Faithful(), needsGenerator: r.NeedsGenerator, caveats: len(r.Caveats),
			})
		}
	}
	byCPU := func(x, y *rival) int {
		if base != nil {
			return cmp.Compare(y.Speedup.Median, x.Speedup.Median)
		}
		return cmp.Compare(x.NsPerOp, y.NsPerOp)
	}
	if by.Goal == LeastSize {
		slices.SortStableFunc(rivals, func(x, y *rival) int { return cmp.Compare(x.size, y.size) })
	}
	// Each run of codecs with the same size is sorted by CPU. For LeastCPU, they are all one run.
	for rest := rivals; len(rest) > 0; {
		n := 1
		for n < len(rest) && by.sameSize(rest[0], rest[n]) {
			n++
		}
		slices.SortStableFunc(rest[:n], byCPU)
		rest = rest[n:]
	}
	return rivals
}
