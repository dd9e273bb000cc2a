package lab

import (
	"slices"
	"testing"
	"time"
)

// steady returns a faithful entry whose tasks each take the given microseconds.
func steady(name string, match Match, micros int) Entry {
	check := Result{Codec: name, Status: OK, Fidelity: Exact, BytesMatch: match, NeedsGenerator: name == "easyjson"}
	size := 100
	switch name {
	case "yard/small":
		size = 50
	case "careless":
		check.Caveats = []string{"drops time offsets"}
	}
	return Entry{Check: check, Subject: &scripted{encode: micros, decode: micros, size: size}}
}

func TestATieIsBrokenTheSameWhoeverLeads(t *testing.T) {
	const otherFormat = Match("")
	for _, test := range []struct {
		tied       map[string]Match
		same, best string
	}{
		{map[string]Match{"yard/json": SameBytes, "zap": SameBytes}, "zap", "zap"},
		{map[string]Match{"yard/json": SameBytes, "sonic": SameBytes, "goccy": SameMeaning}, "goccy", "goccy"},
		{map[string]Match{"easyjson": SameBytes, "sonic": SameBytes}, "sonic", "sonic"},
		{map[string]Match{"careless": SameBytes, "sonic": SameBytes}, "sonic", "sonic"},
		{map[string]Match{"cbor": otherFormat, "yard/small": otherFormat}, "base", "yard/small"},
		{map[string]Match{"yard/json": SameBytes, "yard/small": otherFormat, "cbor": otherFormat}, "yard/json", "yard/json"},
		{map[string]Match{"yard/msgpack": otherFormat, "yard/cbor": otherFormat}, "base", "yard/cbor"},
	} {
		for leader := range test.tied {
			entries := []Entry{steady("base", SameBytes, 300)}
			for name, match := range test.tied {
				micros := 112
				if name == leader {
					micros = 100
				}
				entries = append(entries, steady(name, match, micros))
			}
			c, err := Measure(t.Context(), entries, nil, MeasureOptions{Time: time.Millisecond})
			if err != nil || c.SameFormat != test.same || c.AnyFormat != test.best {
				t.Errorf("with %s ahead of %v: got %s and %s, %v", leader, test.tied, c.SameFormat, c.AnyFormat, err)
			}
		}
	}
}

func TestAClearLeadIsNoTie(t *testing.T) {
	entries := []Entry{steady("base", SameBytes, 300), steady("easyjson", SameBytes, 100), steady("sonic", SameBytes, 118)}
	c, err := Measure(t.Context(), entries, nil, MeasureOptions{Time: time.Millisecond})
	if err != nil || c.SameFormat != "easyjson" || c.Standing("sonic").Rank != 2 {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestTheBaselineWinsATie(t *testing.T) {
	c, err := Measure(t.Context(), []Entry{steady("yard/json", SameBytes, 104), steady("goccy", SameBytes, 100)}, nil, MeasureOptions{Time: time.Millisecond})
	if err != nil || c.SameFormat != "yard/json" || c.AnyFormat != "yard/json" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestTheFinalIsForThoseThatCouldStillWin(t *testing.T) {
	lossy := steady("lossy", SameBytes, 10)
	lossy.Check.Fidelity = Lossy
	c, err := Measure(t.Context(), []Entry{
		steady("base", SameBytes, 900), steady("best json", SameBytes, 200), steady("close json", SameBytes, 240), steady("far json", SameBytes, 300),
		steady("best", "", 100), steady("close", "", 120), steady("far", "", 150), lossy,
	}, nil, MeasureOptions{Time: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	var final []string
	for i, stays := range c.finalists(c.Results, Ranking{}) {
		if stays {
			final = append(final, c.Results[i].Codec)
		}
	}
	if want := []string{"base", "best json", "close json", "best", "close"}; !slices.Equal(slices.Compact(final), want) {
		t.Errorf("the final has %q", final)
	}
}
