package json_test

import (
	"bytes"
	std "encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/base/release"
)

// scratchPackage exists only in an overlay. Its name is json, since the tests expect that in the names of their types.
const scratchPackage = "github.com/marshalyard/yard/compat/json/scratch/json"

// privateFiles test or measure encoding/json's own internals, which no other package has.
var privateFiles = []string{"bench_test.go", "v2_bench_test.go", "fold_test.go", "tags_test.go"}

func TestEncodingJSONsOwnTestsPass(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles encoding/json's tests")
	}
	var listed struct {
		Dir                       string
		TestGoFiles, XTestGoFiles []string
	}
	if err := std.Unmarshal(run(t, exec.Command("go", "list", "-json", "encoding/json")), &listed); err != nil {
		t.Fatal(err)
	}
	overlay := newOverlay(t)
	overlay.add("json/shim.go", read(t, "testdata/shim.go.txt"))
	for _, name := range slices.Concat(listed.TestGoFiles, listed.XTestGoFiles) {
		if !slices.Contains(privateFiles, name) {
			overlay.add("json/"+name, adapted(t, read(t, filepath.Join(listed.Dir, name))))
		}
	}
	if release.V2 {
		overlay.add("jsontest/testcase.go", read(t, filepath.Join(listed.Dir, "internal/jsontest/testcase.go")))
	} else {
		overlay.add("json/zeroer.go", []byte("package json; type isZeroer interface{ IsZero() bool }"))
	}

	binary := filepath.Join(t.TempDir(), "json.test")
	run(t, exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay.write(), "-o", binary, scratchPackage))
	events, _ := exec.Command("go", "tool", "test2json", binary, "-test.v=test2json").Output() // It fails if any case does.
	passed, failed := outcomes(t, events)
	t.Logf("%d cases pass, and %d fail", passed, len(failed))
	if passed < 500 {
		t.Errorf("only %d cases have passed", passed)
	}
	for name, output := range failed {
		t.Errorf("%s fails:\n%.2000s", name, output)
	}
}

// adapted makes one of encoding/json's test files use compat/json.
func adapted(t *testing.T, source []byte) []byte {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	type edit struct {
		from, to token.Pos
		text     string
	}
	var edits []edit
	if file.Name.Name == "json" {
		edits = append(edits, edit{file.Name.End(), file.Name.End(), `; import . "github.com/marshalyard/yard/compat/json"`})
		edits = append(edits, edit{file.FileEnd, file.FileEnd, "\nvar _ Number\n"})
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			replacement := map[string]string{
				`"encoding/json"`:                   `"github.com/marshalyard/yard/compat/json"`,
				`"encoding/json/internal/jsontest"`: `"` + scratchPackage + `test"`,
			}[node.Path.Value]
			if replacement != "" {
				edits = append(edits, edit{node.Path.Pos(), node.Path.End(), replacement})
			}
		case *ast.UnaryExpr:
			literal, _ := node.X.(*ast.CompositeLit)
			if literal == nil {
				break
			}
			if name, ok := literal.Type.(*ast.Ident); ok && (name.Name == "SyntaxError" || name.Name == "MarshalerError") {
				edits = append(edits, edit{node.Pos(), name.Pos(), "literal"}, edit{node.End(), node.End(), ".standard()"})
			}
		}
		return true
	})
	slices.SortFunc(edits, func(x, y edit) int { return int(y.from - x.from) })
	for _, e := range edits {
		source = slices.Replace(source, int(e.from-file.FileStart), int(e.to-file.FileStart), []byte(e.text)...)
	}
	return source
}

// outcomes counts the cases that have passed, and returns the output of those that have not. A test with subtests is no case itself.
func outcomes(t *testing.T, events []byte) (passed int, failed map[string]string) {
	results, output := map[string]string{}, map[string]string{}
	for line := range bytes.Lines(events) {
		var event struct{ Action, Test, Output string }
		if err := std.Unmarshal(line, &event); err != nil {
			t.Fatal(err)
		}
		output[event.Test] += event.Output
		if event.Test != "" && slices.Contains([]string{"run", "pass", "fail", "skip"}, event.Action) {
			results[event.Test] = event.Action
		}
	}
	names := slices.Collect(maps.Keys(results))
	failed = map[string]string{}
	for name, result := range results {
		isParent := func(other string) bool { return strings.HasPrefix(other, name+"/") }
		hasFailedChild := slices.ContainsFunc(names, func(other string) bool { return isParent(other) && results[other] == "fail" })
		switch {
		case result == "pass" && !slices.ContainsFunc(names, isParent):
			passed++
		case result == "run" || result == "fail" && !hasFailedChild:
			failed[name] = output[name]
		}
	}
	return passed, failed
}

// An overlay puts files under scratch/ for the go command, without writing into the project.
type overlay struct {
	t       *testing.T
	folder  string
	Replace map[string]string
}

func newOverlay(t *testing.T) *overlay {
	return &overlay{t: t, folder: t.TempDir(), Replace: map[string]string{}}
}

func (o *overlay) add(name string, content []byte) {
	place, err := filepath.Abs(filepath.Join("scratch", name))
	if err != nil {
		o.t.Fatal(err)
	}
	o.Replace[place] = o.save(strings.ReplaceAll(name, "/", "_"), content)
}

func (o *overlay) write() string {
	content, err := std.Marshal(o)
	if err != nil {
		o.t.Fatal(err)
	}
	return o.save("overlay.json", content)
}

func (o *overlay) save(name string, content []byte) string {
	path := filepath.Join(o.folder, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		o.t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func run(t *testing.T, command *exec.Cmd) []byte {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, output, &complaints)
	}
	return output
}
