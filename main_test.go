package main

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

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
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./arena", "./dom", "./codec/...", "./compat/json", "./compat/cbor", "./compat/msgpack", "./rollout")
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

// go mod tidy puts in a user's go.sum whatever the tests of the imported packages need, at any depth and under any tag.
func TestTheJSONPackagesAndTheirTestsNeedNoThirdPartyModuleButXSys(t *testing.T) {
	const module = "github.com/marshalyard/yard"
	// importsOf reads the files itself, since go list leaves out the imports of those that a tag excludes.
	importsOf := func(name string, inTests bool) (imports []string) {
		files, _ := filepath.Glob("." + strings.TrimPrefix(name, module) + "/*.go")
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") != inTests {
				continue
			}
			parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, spec := range parsed.Imports {
				imports = append(imports, strings.Trim(spec.Path.Value, `"`))
			}
		}
		return imports
	}
	seen := map[string]bool{}
	var visit func(name, importer string)
	visit = func(name, importer string) {
		host, _, _ := strings.Cut(name, "/")
		switch {
		case seen[name] || !strings.Contains(host, ".") || strings.HasPrefix(name, "golang.org/x/sys/"):
		case strings.HasPrefix(name, module+"/"):
			seen[name] = true
			for _, imported := range importsOf(name, false) {
				visit(imported, importer+" -> "+name)
			}
		default:
			t.Errorf("%s imports %s: move that test to adapter or peers", importer, name)
		}
	}
	visit(module+"/codec/json", "a program")
	visit(module+"/compat/json", "a program")
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		for _, imported := range importsOf(name, true) {
			visit(imported, "a test of "+name)
		}
	}
	if !seen[module+"/internal/testkit"] {
		t.Error("the search did not reach the tests")
	}
}

func TestTheTagsRemoveAssemblyAndUnsafe(t *testing.T) {
	for tag, want := range map[string]string{"": "asm unsafe", "purego": "unsafe", "nounsafe": ""} {
		list := exec.Command("go", "list", "-deps", "-tags", tag, "-f",
			`{{if and .Module .Module.Main}}{{if .SFiles}}asm {{end}}{{range .Imports}}{{if eq . "unsafe"}}unsafe {{end}}{{end}}{{end}}`, "./dom")
		list.Env = append(os.Environ(), "GOARCH=amd64")
		if got := strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(output(t, list)))), " "); got != want {
			t.Errorf("with -tags %q the packages use %q, want %q", tag, got, want)
		}
	}
}

// install returns the command, in a folder outside the checkout that also has in.ndjson.
func install(t *testing.T) func(args ...string) *exec.Cmd {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the command")
	}
	folder := t.TempDir()
	build := exec.Command("go", "install", ".")
	build.Env = append(os.Environ(), "GOBIN="+folder)
	output(t, build)
	if err := os.WriteFile(filepath.Join(folder, "in.ndjson"), testkit.ReadFile(t, "examples/orders.ndjson"), 0o644); err != nil {
		t.Fatal(err)
	}
	return func(args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(folder, "yard"), args...)
		c.Dir = folder
		return c
	}
}

func TestTheInstalledCommandNeedsNoCheckoutAndGoOnlyForTypes(t *testing.T) {
	yard := install(t)
	documents := yard("bench", "--mode", "document", "--time", "1ms", "--codecs", "yard", "in.ndjson")
	documents.Env = []string{"PATH="}
	both := yard("bench", "--details", "--time", "1ms", "--codecs", "yard,msgp", "in.ndjson")
	both.Env = append(os.Environ(), "YARD_CACHE="+t.TempDir())
	for want, c := range map[string]*exec.Cmd{"Without a Go type: use": documents, "To keep JSON: ": both} {
		if out := output(t, c); !strings.HasPrefix(out, want) || !strings.Contains(out, "500 messages") || strings.Contains(out, "failed") {
			t.Errorf("got:\n%s", out)
		}
	}
}

func TestAnInterruptLeavesNoProcessAndNoFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("finds processes through /proc")
	}
	yard := install(t)
	for name, sign := range map[string]string{"building": "\x00build\x00", "measuring": "yard-worker"} {
		cache, temp := t.TempDir(), t.TempDir()
		children := func(sign string) (n int) {
			commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, file := range commands {
				if line, _ := os.ReadFile(file); strings.Contains(string(line), cache) && strings.Contains(string(line), sign) {
					n++
				}
			}
			return n
		}
		c := yard("bench", "--time", "1h", "--codecs", "yard/json,gob", "in.ndjson")
		c.Env = append(os.Environ(), "YARD_CACHE="+cache, "TMPDIR="+temp)
		if err := c.Start(); err != nil {
			t.Fatal(err)
		}
		enough := map[string]int{"building": 1, "measuring": 6}[name]
		for start := time.Now(); children(sign) < enough && time.Since(start) < 5*time.Minute; {
			time.Sleep(10 * time.Millisecond)
		}
		if err := c.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		_ = c.Wait()
		left, _ := filepath.Glob(filepath.Join(cache, "yard", "running", "*"))
		more, _ := filepath.Glob(filepath.Join(temp, "*"))
		if status := c.ProcessState.ExitCode(); status != 130 || len(left)+len(more) > 0 || children("") > 0 {
			t.Errorf("while %s: status %d, %d processes, files %v %v", name, status, children(""), left, more)
		}
	}
}
