package cli

import (
	"fmt"
	"io"
	"time"
)

// A progress is one line on a terminal that is rewritten in place. Elsewhere it prints nothing.
type progress struct {
	to    io.Writer
	shown time.Time
	what  string
}

const (
	eraseLine        = "\r\x1b[K"
	progressInterval = 200 * time.Millisecond
)

func newProgress(stderr io.Writer) *progress {
	if _, ok := terminal(stderr); !ok {
		stderr = io.Discard
	}
	return &progress{to: stderr}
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
