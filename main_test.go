package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

func output(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	c.Stderr = &stderr
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", c, err, stderr.String())
	}
	return string(out)
}

func TestTheEnginesImportNoThirdPartyPackageButXSys(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./arena", "./dom", "./codec/...")
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(output(t, list))))
	for _, module := range modules {
		if module != "github.com/marshalyard/yard" && module != "golang.org/x/sys" {
			t.Errorf("they import from %s", module)
		}
	}
	if len(modules) == 0 {
		t.Error("go list named no module")
	}
}

func TestTheTagsRemoveAssemblyAndUnsafe(t *testing.T) {
	for tag, want := range map[string]string{"": "asm unsafe", "purego": "unsafe", "nounsafe": ""} {
		list := exec.Command("go", "list", "-deps", "-tags", tag, "-f",
			`{{if and .Module .Module.Main}}{{if .SFiles}}asm {{end}}{{range .Imports}}{{if eq . "unsafe"}}unsafe {{end}}{{end}}{{end}}`, "./dom")
		list.Env = append(os.Environ(), "GOARCH=amd64")
		if got := strings.Join(slices.Sorted(strings.FieldsSeq(output(t, list))), " "); got != want {
			t.Errorf("with -tags %q the packages use %q, want %q", tag, got, want)
		}
	}
}

func TestTheInstalledCommandNeedsNeitherTheCheckoutNorGo(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the command")
	}
	folder := t.TempDir()
	install := exec.Command("go", "install", ".")
	install.Env = append(os.Environ(), "GOBIN="+folder)
	output(t, install)
	if err := os.WriteFile(filepath.Join(folder, "in.ndjson"), testkit.ReadFile(t, "examples/orders.ndjson"), 0o644); err != nil {
		t.Fatal(err)
	}
	bench := exec.Command(filepath.Join(folder, "yard"), "bench", "--mode", "document", "--time", "1ms", "--codecs", "yard", "in.ndjson")
	bench.Dir, bench.Env = folder, []string{"PATH="}
	if out := output(t, bench); !strings.Contains(out, "500 messages") || strings.Contains(out, "failed") {
		t.Errorf("got:\n%s", out)
	}
}
