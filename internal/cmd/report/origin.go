package report

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
)

// An Origin says when a report was made, and from which of the user's code.
type Origin struct {
	Date time.Time `json:"date,omitzero"`
	// Commit is the one that is checked out in the working folder. It is empty outside a git repository.
	Commit string `json:"commit,omitempty"`
	// Modified is whether a tracked file differed from the commit.
	Modified bool `json:"modified,omitempty"`
}

// ThisOrigin returns the origin of a report that is made now, in the working folder.
func ThisOrigin(ctx context.Context) Origin {
	origin := Origin{Date: time.Now().UTC().Truncate(time.Second)}
	// This fails without git or outside a repository, and then there is no commit to give.
	status, _ := exec.CommandContext(ctx, "git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no").Output()
	for line := range strings.Lines(string(status)) {
		commit, isCommit := strings.CutPrefix(strings.TrimSpace(line), "# branch.oid ")
		if isCommit && commit != "(initial)" {
			origin.Commit = commit
		}
		if !strings.HasPrefix(line, "#") {
			origin.Modified = true
		}
	}
	return origin
}

// when returns words such as "on 2026-03-01 at commit 0123456789ab", or "" if the origin is unknown.
func (o Origin) when() string {
	var words []string
	if !o.Date.IsZero() {
		words = append(words, "on "+o.Date.Format(time.DateOnly))
	}
	if o.Commit != "" {
		const shortCommit = 12
		words = append(words, "at commit "+display.Printable(o.Commit[:min(len(o.Commit), shortCommit)]))
	}
	if o.Commit != "" && o.Modified {
		words = append(words, "with changes")
	}
	return strings.Join(words, " ")
}
