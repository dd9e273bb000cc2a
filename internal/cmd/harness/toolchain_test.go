//go:build unix

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAProgramIsBuiltWithTheUsersToolchain(t *testing.T) {
	write := func(name, content string) string {
		t.Helper()
		if err := writeFile(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
		return filepath.Dir(name)
	}
	// The go command looks for a toolchain on PATH before it downloads one. This one only says its name.
	const newer = "go1.99.1"
	bin := write(filepath.Join(t.TempDir(), newer), "#!/bin/sh\necho "+newer+"\n")
	if err := os.Chmod(filepath.Join(bin, newer), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GOWORK", "")
	env, err := readGoEnv(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	h := &Harness{Options: Options{Progress: func(_, _ string) {}}, goEnv: env, temp: t.TempDir()}

	for _, c := range []struct{ setting, file, content, want string }{
		{"path", "go.mod", "module m\ngo 1.21\ntoolchain " + newer, newer},
		{"path", "go.work", "go 1.21\ntoolchain " + newer, newer},
		{"path", "go.mod", "module m\ngo 1.99.1", newer},
		{"path", "go.mod", "module m\ngo 1.21\ntoolchain go1.21.3", env.GOVERSION},
		{"local", "go.mod", "module m\ngo 1.21\ntoolchain " + newer, env.GOVERSION},
	} {
		t.Setenv("GOTOOLCHAIN", c.setting)
		target := &Target{usersDir: write(filepath.Join(t.TempDir(), c.file), c.content), workDir: t.TempDir(), workFile: "off"}
		out, err := h.runFor(t.Context(), "", target, "env", "GOVERSION")
		if got := strings.TrimSpace(string(out)); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
