package cmd

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// A progress is one line on a terminal that is rewritten in place. Elsewhere it tells
// only of builds that have something to compile, with a plain line for each.
type progress struct {
	to, log io.Writer
	shown   time.Time
	what    string
	logged  string
}

const (
	eraseLine        = "\r\x1b[K"
	progressInterval = 200 * time.Millisecond
)

func newProgress(stderr io.Writer) *progress {
	if _, ok := terminal(stderr); ok {
		return &progress{to: stderr, log: io.Discard}
	}
	return &progress{to: io.Discard, log: stderr}
}

// building displays a step of a build.
func (p *progress) building(step, detail string) {
	if detail != "" && step != p.logged {
		p.logged = step
		_, _ = fmt.Fprintf(p.log, "yard: %s; later runs use the cache\n", step)
	}
	const widest = 78
	p.show(ansi.Truncate(strings.TrimSuffix(step+": "+detail, ": "), widest, "…"), -1)
}

// show displays what is under way, with the share that is done unless that is negative.
func (p *progress) show(what string, done float64) {
	if what == p.what && time.Since(p.shown) < progressInterval {
		return
	}
	p.shown, p.what = time.Now(), what
	if done >= 0 {
		what = fmt.Sprintf("%3.0f%% %s", 100*done, what)
	}
	_, _ = fmt.Fprint(p.to, eraseLine, what)
}

func (p *progress) clear() { _, _ = fmt.Fprint(p.to, eraseLine) }
