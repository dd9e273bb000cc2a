package e2e

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

var (
	// ownGiven is a comment that declares something for the fragments of one page.
	ownGiven   = regexp.MustCompile(`<!-- given: (.*?) -->`)
	importLine = regexp.MustCompile(`(?m)^import (?:\([^)]*\)|.*)`)
	qualifier  = regexp.MustCompile(`(\w+)\.[A-Z]`)
	// forFrameworks matches the packages that only the module peers/frameworks requires.
	forFrameworks = regexp.MustCompile(`^github.com/(gin-gonic|labstack|gofiber|jackc|marshalyard/yard/contrib/(gin|echo))\b`)
)

// A compiler checks Go blocks with go/types, against the compiled packages.
type compiler struct {
	files    *token.FileSet
	importer types.Importer
	paths    map[string]string // by the names that need no import
	given    string
}

func newCompiler(t *testing.T) *compiler {
	t.Helper()
	compiles(t)
	c := &compiler{files: token.NewFileSet(), paths: map[string]string{}, given: string(testkit.ReadFile(t, "testdata/given.go"))}
	for name := range strings.FieldsSeq(run(t, root, nil, "go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")) {
		// A package under compat shares its name with one under codec, so a fragment must import it.
		if !strings.Contains(name, "/internal/") && !strings.Contains(name, "/compat/") {
			c.paths[path.Base(name)] = name
		}
	}
	maps.Copy(c.paths, c.imports(c.given))
	c.importer = importer.ForCompiler(c.files, "gc", func(name string) (io.ReadCloser, error) {
		tags := ""
		if name == c.paths["zmq"] {
			tags = "zmq"
		}
		module := root
		if forFrameworks.MatchString(name) {
			module = filepath.Join(root, "peers", "frameworks")
		}
		return os.Open(run(t, module, nil, "go", "list", "-e", "-tags", tags, "-export", "-f", "{{.Export}}", name))
	})
	return c
}

// imports returns the paths that a text imports, by their names.
func (c *compiler) imports(text string) map[string]string {
	paths := map[string]string{}
	file, _ := parser.ParseFile(c.files, "", "package p\n"+strings.Join(importLine.FindAllString(text, -1), "\n"), parser.ImportsOnly)
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			paths[spec.Name.Name] = imported
		} else {
			paths[path.Base(imported)] = imported
		}
	}
	return paths
}

// parse adds the imports that a file lacks, after its package clause.
func (c *compiler) parse(name, text string) (*ast.File, error) {
	own, added := c.imports(text), ""
	for _, use := range qualifier.FindAllStringSubmatch(text, -1) {
		if imported := c.paths[use[1]]; imported != "" && own[use[1]] == "" {
			own[use[1]], added = imported, added+"; import "+strconv.Quote(imported)
		}
	}
	return parser.ParseFile(c.files, name, strings.Replace(text, "package given\n", "package given"+added+"\n", 1), 0)
}

// problems compiles a block. A whole file stands alone. A fragment is declarations or a
// function's body, may leave things unused, and may have "{ ... }" for a body.
func (c *compiler) problems(p page, b block) (problems error) {
	position := "\n//line " + b.where + "\n"
	config := types.Config{Importer: c.importer, Error: func(err error) { problems = errors.Join(problems, err) }}
	if file, err := parser.ParseFile(c.files, "", position+b.text, 0); err == nil {
		_, _ = config.Check("whole", c.files, []*ast.File{file}, nil)
		return problems
	}

	head := "package given\n" + strings.Join(importLine.FindAllString(b.text, -1), "\n")
	body := position + importLine.ReplaceAllStringFunc(strings.ReplaceAll(b.text, "{ ... }", "{}"), func(lines string) string {
		return strings.Repeat("\n", strings.Count(lines, "\n"))
	})
	var declarations string
	p.find(ownGiven, func(_ string, groups []string) { declarations += groups[1] + "\n" })
	// The inner braces let the fragment declare any name anew.
	fragment, err := c.parse("", head+"\nfunc _() error {\n"+declarations+"{"+body+"}\nreturn nil\n}")
	if err != nil {
		var other error
		if fragment, other = c.parse("", head+body); other != nil {
			return err
		}
	}
	given, err := c.parse("testdata/given.go", c.given)
	if err != nil {
		return err
	}
	report := config.Error
	config.Error = func(err error) {
		if text := err.Error(); !strings.Contains(text, "declared and not used") && !strings.HasSuffix(text, " and not used") {
			report(err)
		}
	}
	_, _ = config.Check("given", c.files, []*ast.File{given, fragment}, nil)
	return problems
}

func TestTheManualsGoCompiles(t *testing.T) {
	c := newCompiler(t)
	for _, p := range manual(t) {
		for _, b := range slices.DeleteFunc(p.blocks, func(b block) bool { return b.language != "go" }) {
			if strings.Contains(b.text, "zmq.") && !hasLibzmq() {
				t.Run(b.where, func(t *testing.T) { t.Skip(noLibzmq) })
			} else if err := c.problems(p, b); err != nil {
				t.Errorf("%v\nWhat a fragment takes for granted is in e2e/testdata/given.go.", err)
			}
		}
	}
}

// inlineName leaves out packages such as json and cbor, whose names other libraries share.
var inlineName = regexp.MustCompile(`(?:^|[^\w./])(arena|codec|dom|lab|rollout|prom|transport|httpx|kafka)\.([A-Z]\w*)`)

func (c *compiler) nameProblems(p page) (problems error) {
	p.find(codeSpan, func(where string, groups []string) {
		for _, name := range inlineName.FindAllStringSubmatch(groups[1], -1) {
			if imported, err := c.importer.Import(c.paths[name[1]]); err != nil || imported.Scope().Lookup(name[2]) == nil {
				problems = errors.Join(problems, err, fmt.Errorf("%s: no %s.%s", where, name[1], name[2]))
			}
		}
	})
	return problems
}

func TestTheManualsGoNamesExist(t *testing.T) {
	c := newCompiler(t)
	for _, p := range manual(t) {
		if err := c.nameProblems(p); err != nil {
			t.Error(err)
		}
	}
	const text = "´codec.Guard(c)´ or ´*codec.Shield´"
	wantProblem(t, text, c.nameProblems(samplePage(t, text)), "docs/sample.md:1: no codec.Shield")
}

func TestFalseGoIsFound(t *testing.T) {
	c := newCompiler(t)
	for code, want := range map[string]string{
		"data, err := cbor.Marshal(&order)":                    "",
		"\ncbor.Encode(&order)":                                "docs/sample.md:3: undefined: cbor.Encode",
		"data = cbor.Marshal(&order)":                          "assignment mismatch",
		"cbor.Marshal(&invoice)":                               "undefined: invoice",
		"cbor.Marshal(&order":                                  "missing ','",
		"import \"encoding/json\"\n\njson.Append(nil, 1)":      "undefined: json.Append",
		"func (o *Order) Key() string { return o.UserID }":     "",
		"func (o *Order) Key() int { return o.UserID }":        "cannot use o.UserID",
		"package main\n\nfunc main() { cbor.Marshal(&order) }": "undefined: cbor",
	} {
		p := samplePage(t, fmt.Sprintf("´´´go\n%s\n´´´", code))
		wantProblem(t, code, c.problems(p, p.blocks[0]), want)
	}
}
