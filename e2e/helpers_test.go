package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	root       = ".."
	modulePath = "github.com/marshalyard/yard"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compiles(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds programs")
	}
}

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed; `make test` runs this test", program)
	}
}

func hasLibzmq() bool {
	cgo, _ := exec.Command("go", "env", "CGO_ENABLED").Output()
	return string(cgo) == "1\n" && exec.Command("pkg-config", "--exists", "libzmq").Run() == nil
}

const noLibzmq = "needs cgo and libzmq, which `make test` installs"

// run returns what a command prints in a folder, with env added to the environment.
func run(t *testing.T, folder string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	c := exec.Command(program, args...)
	c.Dir, c.Stderr = folder, &stderr
	c.Env = append(c.Environ(), env...)
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", c, err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, name string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, content, 0o644))
}

// copyCheckout returns a folder with the working tree, less git's files and what make
// fetches. Reading it here also tells `go test` that a cached result depends on it.
func copyCheckout(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		left := slices.Contains([]string{".git", ".bin", "node_modules", "go.work", "go.work.sum"}, filepath.Base(name)) || name == "yard"
		switch {
		case err != nil:
			return err
		case entry.IsDir() && left:
			return fs.SkipDir
		case entry.IsDir() || left:
			return nil
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		write(t, filepath.Join(folder, name), content)
		return err
	}))
	return folder
}

// trimmed makes the go command's cache hold for a package wherever it was copied to.
const trimmed = "GOFLAGS=-trimpath"
