package bench

import (
	"slices"
	"testing"

	"github.com/marshalyard/yard/internal/lab"
)

func TestAKeptStringIsACaveatOnlyIfItHoldsFarMoreThanTheBaselines(t *testing.T) {
	baseline := lab.Result{KeptString: &lab.KeptString{FromEach: 16, FromFew: 16}}
	for kept, want := range map[*lab.KeptString][]string{
		nil:                            nil,
		{FromEach: 128, FromFew: 128}:  nil,
		{FromEach: 100, FromFew: 2048}: {"a string that you keep can hold 2 KiB, not 16 B, unless you clone it"},
	} {
		if got := keptStringCaveats(lab.Result{KeptString: kept}, baseline); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q", kept, got)
		}
	}
}
