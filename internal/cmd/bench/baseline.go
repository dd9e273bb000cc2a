package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
)

// migrates reports whether the user named the baseline.
func (r *run) migrates() bool { return r.Baseline.Codec != "" }

// judgeBaseline takes the check of a baseline that the user named. It warns of what that loses, and
// returns an error if it could not carry the messages, since nothing can then be said about its bytes.
func (r *run) judgeBaseline(check lab.Result) error {
	if !r.migrates() {
		return nil
	}
	if check.Status != lab.OK {
		return fmt.Errorf("%w, %s, cannot carry these messages: %s: name the codec that you run, or leave out --baseline",
			staging.ErrBaseline, check.Codec, display.Printable(check.Error))
	}
	var losses []string
	for _, d := range check.Differences {
		if what, isShared := strings.CutSuffix(d.What, lab.SharedLoss); isShared && !slices.Contains(losses, what) {
			losses = append(losses, what)
		}
	}
	if len(losses) > 0 {
		r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("The baseline, %s, changes your data today: it %s. "+
			"A codec that does the same is not counted as lossy.", check.Codec, strings.Join(losses, "; it ")))
	}
	return nil
}

// passes reports whether a codec that the user named is fit to adopt.
func (r *run) passes(result report.Result) bool {
	return result.Faithful() && (!r.migrates() || result.Compatible())
}

// migrationCaveats says what adopting a codec means for the messages that the baseline has written.
func (r *run) migrationCaveats(check, baseline lab.Result) []string {
	exchange := check.Compatibility
	if exchange == nil {
		if r.migrates() && check.ContentType != baseline.ContentType {
			return []string{"has another format, and so cannot read what " + baseline.Codec + " has stored"}
		}
		return nil
	}
	var caveats []string
	if !exchange.ReadsBaseline {
		caveats = append(caveats, "cannot read what "+baseline.Codec+" has stored")
	}
	if !exchange.BaselineReads {
		caveats = append(caveats, "writes what "+baseline.Codec+" cannot read")
	}
	return caveats
}
