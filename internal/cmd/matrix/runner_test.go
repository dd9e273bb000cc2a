package matrix

import (
	"errors"
	"fmt"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/lab/edgecases"
)

func TestAProcessesEndingsAreToldApart(t *testing.T) {
	crashed := func(said string) error { return fmt.Errorf("%w: %s", harness.ErrCrashed, said) }
	for err, want := range map[error]edgecases.Outcome{
		crashed("fatal error: stack overflow"):                  edgecases.StackOverflow,
		crashed("fatal error: runtime: out of memory"):          edgecases.OutOfMemory,
		crashed("fatal error: runtime: cannot allocate memory"): edgecases.OutOfMemory,
		crashed("SIGSEGV: segmentation violation"):              edgecases.Crashed,
		harness.ErrHung:               edgecases.Hung,
		errors.New(`no case "other"`): "",
	} {
		if cell, left := ending(err); cell.Outcome != want || (left != nil) != (want == "") {
			t.Errorf("%v: got %v, %v", err, cell, left)
		}
	}
}
