package bench

import (
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestACodecWithNoRivalWinsNothing(t *testing.T) {
	for _, c := range []struct {
		formats []string // These are the runners' formats, and their names too. The baseline's comes first.
		want    [2]string
	}{
		{[]string{"json"}, [2]string{"", ""}},
		{[]string{"json", "cbor"}, [2]string{"", "any"}},
		{[]string{"json", "json"}, [2]string{"same", "any"}},
	} {
		race := &lab.Comparison{Baseline: c.formats[0], SameFormat: "same", AnyFormat: "any"}
		for _, format := range c.formats {
			race.Standings = append(race.Standings, lab.Standing{Codec: format})
			race.Results = append(race.Results, lab.Result{Codec: format, ContentType: format, Task: lab.Encode})
		}
		if sameFormat, anyFormat := winners(race); [2]string{sameFormat, anyFormat} != c.want {
			t.Errorf("%v: got %q and %q", c.formats, sameFormat, anyFormat)
		}
	}
}
