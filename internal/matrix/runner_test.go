package matrix

import (
	"errors"
	"fmt"
	"testing"

	"github.com/marshalyard/yard/internal/awkward"
	"github.com/marshalyard/yard/internal/harness"
)

func TestAProcessesEndingsAreToldApart(t *testing.T) {
	crashed := func(said string) error { return fmt.Errorf("%w: %s", harness.ErrCrashed, said) }
	for err, want := range map[error]awkward.Outcome{
		crashed("fatal error: stack overflow"):                  awkward.StackOverflow,
		crashed("fatal error: runtime: out of memory"):          awkward.OutOfMemory,
		crashed("fatal error: runtime: cannot allocate memory"): awkward.OutOfMemory,
		crashed("SIGSEGV: segmentation violation"):              awkward.Crashed,
		harness.ErrHung:               awkward.Hung,
		errors.New(`no case "other"`): "",
	} {
		if cell, left := ending(err); cell.Outcome != want || (left != nil) != (want == "") {
			t.Errorf("%v: got %v, %v", err, cell, left)
		}
	}
}
