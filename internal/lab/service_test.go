package lab

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"
)

// A priced is a subject that reports a fixed cost for each of its ten messages.
type priced struct {
	Subject
	encode, decode time.Duration
	size           int
}

func (p priced) Prepare() (Work, error) {
	return Work{Messages: 10, Bytes: 10 * p.size, Size: Size{Wire: p.size}}, nil
}

func (priced) Waits(string) (bool, error) { return false, nil }

func (p priced) Time(task string, runs int) (Cost, error) {
	each := p.encode
	if strings.HasPrefix(task, Decode) {
		each = p.decode
	}
	if each == 0 {
		return Cost{}, errors.New("worn out")
	}
	took := each * 10 * time.Duration(runs)
	return Cost{Wall: took, CPU: took, Allocs: uint64(20 * runs), Yardstick: time.Millisecond}, nil
}

func kept(codec string) Result {
	return Result{Codec: codec, Status: OK, Fidelity: Exact, BytesMatch: SameBytes}
}

func pricedEntry(codec string, subjects ...Subject) ServiceEntry {
	return ServiceEntry{Checks: []Result{kept(codec), kept(codec)}, Subjects: subjects}
}

func within1Percent(got, want float64) bool { return math.Abs(got-want) <= want/100 }

func TestAServicesTypesAreWeighedByTheirCalls(t *testing.T) {
	const us = time.Microsecond
	parts := []Part{{Name: "small", Calls: Mix{Encode: 900, Decode: 0}}, {Name: "large", Calls: Mix{Encode: 50, Decode: 50}}}
	base := pricedEntry("base", priced{encode: us, decode: 500 * us, size: 100}, priced{encode: 20 * us, decode: 62 * us, size: 2000})
	lossy := pricedEntry("lossy", priced{encode: us / 10, decode: us, size: 1}, priced{encode: us, decode: us, size: 1})
	lossy.Checks[0].Fidelity = Lossy
	foreign := pricedEntry("foreign", priced{encode: us / 5, decode: us, size: 1}, priced{encode: 4 * us, decode: 4 * us, size: 1})
	foreign.Checks[1].BytesMatch, foreign.Checks[1].Mismatch = OtherBytes, "other keys"
	skipped := pricedEntry("skipped", nil, nil)
	skipped.Checks[1] = Result{Codec: "skipped", Status: Skipped, Error: "no generator"}
	entries := []ServiceEntry{
		base, lossy, foreign, skipped,
		pricedEntry("good at small", priced{encode: us / 10, decode: us, size: 100}, base.Subjects[1]),
		pricedEntry("good at large", base.Subjects[0], priced{encode: 10 * us, decode: 22 * us, size: 2000}),
		pricedEntry("fails", base.Subjects[0], priced{encode: us, size: 1}),
	}
	c, outcomes, err := MeasureService(t.Context(), parts, entries, base.Subjects, MeasureOptions{Time: 1, Ranking: Ranking{Mix: Mix{Encode: 950, Decode: 50}}})
	if err != nil {
		t.Fatal(err)
	}
	if c.SameFormat != "good at large" || c.AnyFormat != "foreign" || !within1Percent(c.Standing("good at large").Speedup.Median, 2) {
		t.Errorf("%s and %s, from %+v", c.SameFormat, c.AnyFormat, c.Standings)
	}
	encode := c.Result("base", Encode)
	if !within1Percent(c.Standing("base").NsPerOp, 5000) || encode.Wire != 290 || !within1Percent(encode.AllocsPerOp, 2) || !within1Percent(encode.MBPerSecond, 100) {
		t.Errorf("an average call: %+v, %+v", encode.Timing, encode.Size)
	}
	small, large := outcomes[0], outcomes[1]
	if !within1Percent(small.CPUShare, 0.18) || !within1Percent(small.Speedups["good at small"].Median, 10) || !within1Percent(large.Speedups["good at small"].Median, 1) {
		t.Errorf("small has %v of the CPU; speeds %v and %v", small.CPUShare, small.Speedups, large.Speedups)
	}
	own := Comparison{Results: small.Results}
	if decode := own.Result("base", Decode); !within1Percent(decode.NsPerOp, 500_000) || len(decode.Rounds) != len(encode.Rounds) || own.Result("skipped", "").Status != OK {
		t.Errorf("a task that the service never does: %+v", decode.Timing)
	}
	for got, want := range map[string]string{
		c.Result("fails", Decode).Error:      "for large, worn out",
		c.Result("skipped", Decode).Error:    "for large, no generator",
		c.Result("foreign", Encode).Mismatch: "for large, other keys",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACollectionIsChargedToThePartsThatAllocated(t *testing.T) {
	turn := []partTurn{{Cost: Cost{CPU: 100, Bytes: 30}}, {Cost: Cost{CPU: 50, GC: 40, Bytes: 10}}}
	shareCollections(turn)
	if turn[0].Cost != (Cost{CPU: 130, GC: 30, Bytes: 30}) || turn[1].Cost != (Cost{CPU: 20, GC: 10, Bytes: 10}) {
		t.Errorf("got %+v", turn)
	}
}

func TestAServiceIsOnlyAsCompatibleAsItsWorstType(t *testing.T) {
	first, second := kept("c"), kept("c")
	first.Compatibility = &Compatibility{ReadsBaseline: true, BaselineReads: true}
	first.Fidelity, first.Differences = Equivalent, []Difference{{What: "respells"}}
	second.Compatibility = &Compatibility{BaselineReads: true, ReadFailure: "no such key"}
	second.Fidelity, second.Differences = Lossy, []Difference{{What: "cuts", Lossy: true}}
	whole := CombineChecks([]Part{{Name: "A"}, {Name: "B"}}, []Result{first, second})
	if whole.Compatible() || whole.Compatibility.ReadFailure != "for B, no such key" || whole.Faithful() || whole.Differences[0].Type != "B" {
		t.Errorf("got %+v, %+v", whole, whole.Compatibility)
	}
	if !first.Compatible() || second.Differences[0].Type != "" {
		t.Error("the types' own checks changed")
	}
}
