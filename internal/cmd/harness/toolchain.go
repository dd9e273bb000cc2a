package harness

import (
	"context"
	"debug/buildinfo"
	"go/version"
	"strings"
)

// runFor runs the go command where a target's program is built, with the release that builds the user's own code.
// That place is yard's module or a private workspace, where the command would not see the toolchain line
// of the user's go.mod or go.work.
func (h *Harness) runFor(ctx context.Context, step string, t *Target, args ...string) ([]byte, error) {
	out, err := h.run(ctx, step, t.usersDir, nil, "env", "GOVERSION")
	if err != nil {
		return nil, err
	}
	chosen := strings.TrimSpace(string(out))
	release, _, _ := strings.Cut(chosen, " ") // The experiments of its build may follow.

	env := []string{"GOWORK=" + t.workFile}
	// If the user's release is too old for yard, the go command is left to find one that is not.
	if chosen != h.goEnv.GOVERSION && version.Compare(release, "go"+yardGo) >= 0 {
		env = append(env, "GOTOOLCHAIN="+release)
	}
	return h.run(ctx, step, t.workDir, env, args...)
}

// GoRelease returns the release of Go that built the program.
func (p *Program) GoRelease() (string, error) {
	build, err := buildinfo.ReadFile(p.file)
	if err != nil {
		return "", err
	}
	return build.GoVersion, nil
}
