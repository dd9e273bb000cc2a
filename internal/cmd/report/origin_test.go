package report

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAnOriginHasTheCommitOfTheWorkingFolder(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(args string) string {
		out, err := exec.CommandContext(t.Context(), "git", strings.Fields(args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	save := func(text string) {
		if err := os.WriteFile("file", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	if o := ThisOrigin(t.Context()); o.Commit != "" || o.Date.IsZero() {
		t.Errorf("before any commit: %+v", o)
	}
	save("one")
	git("add file")
	git("-c user.name=test -c user.email=test@example.com commit -m one")
	if o := ThisOrigin(t.Context()); o.Commit != git("rev-parse HEAD") || o.Modified {
		t.Errorf("after a commit: %+v", o)
	}
	save("changed")
	if o := ThisOrigin(t.Context()); !o.Modified {
		t.Errorf("after a change: %+v", o)
	}
}
