package bench

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// keptStringCaveats warns of a codec whose decoded strings hold far more memory than the baseline's.
func keptStringCaveats(check, baseline lab.Result) []string {
	if !check.KeptString.FarAbove(baseline.KeptString) {
		return nil
	}
	return []string{fmt.Sprintf("a string that you keep can hold %s, not %s, unless you clone it",
		display.Size(int64(check.KeptString.Most())), display.Size(int64(baseline.KeptString.Most())))}
}
