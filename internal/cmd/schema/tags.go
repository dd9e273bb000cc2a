package schema

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/schema/writetags"
)

// WriteTags numbers the fields of options.Type in its source, and lists them. It reports
// whether every field now has a number.
func WriteTags(ctx context.Context, w io.Writer, options Options) (complete bool, err error) {
	if options.Type == "" || len(options.Files) > 0 || options.Workload != "" {
		return false, errors.New("--write-tags edits a Go type, and takes no samples: name one, as in --type ./internal/order.Order")
	}
	h, err := options.open(ctx)
	if err != nil {
		return false, err
	}
	defer h.Close()
	at, err := h.Locate(ctx, options.Type)
	if err != nil {
		return false, err
	}
	options.Progress("Reading the source", -1)
	result, err := writetags.Write(ctx, at)
	if err != nil {
		return false, err
	}
	var out strings.Builder
	complete = true
	for _, c := range result.Changes {
		if c.Obstacle == "" {
			fmt.Fprintf(&out, "%v: %s is %d\n", c.Place, c.Field, c.Number)
		} else {
			fmt.Fprintf(&out, "%v: %s still has no number: %s\n", c.Place, c.Field, c.Obstacle)
			complete = false
		}
	}
	if len(result.Changes) == 0 {
		out.WriteString("Every field has a number already.\n")
	}
	if len(result.Unaligned) > 0 {
		options.Note("Only tags were inserted. To line up what stands beside them, run: gofmt -w " + strings.Join(result.Unaligned, " "))
	}
	_, err = io.WriteString(w, out.String())
	return complete, err
}
