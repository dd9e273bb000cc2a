package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// A Location is where a user's type is declared.
type Location struct {
	ImportPath string
	// Name is the type's, and Expression is that with any type arguments.
	Name, Expression string
	// From is the folder in which the go command finds the package, and Flags keep it from editing go.mod.
	From  string
	Flags []string

	pattern string // pattern is the package, as the user wrote it.
	listed  listed
}

// A listed is a package, as the go command describes it.
type listed struct {
	Dir, Name, ImportPath                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Module                                       *struct{ Main bool }
	Error                                        *struct{ Err string }
}

// Locate finds a type such as ./internal/order.Order, and compiles nothing.
func (h *Harness) Locate(ctx context.Context, spec string) (at Location, err error) {
	if at.pattern, at.Name, at.Expression, err = parseSpec(spec); err != nil {
		return at, err
	}
	if at.listed, at.From, err = h.findPackage(ctx, at.pattern); err != nil {
		return at, err
	}
	at.ImportPath, at.Flags = at.listed.ImportPath, h.readOnly()
	return at, at.listed.declares(at.Name, at.Name != at.Expression)
}

// parseSpec splits ./pkg.Page[int] into ./pkg, Page and Page[int].
func parseSpec(spec string) (pkg, name, expression string, err error) {
	head, _, _ := strings.Cut(spec, "[")
	dot := strings.LastIndexByte(head, '.')
	pkg, name, expression = cmp.Or(head[:max(dot, 0)], "."), head[dot+1:], spec[dot+1:]
	_, err = parser.ParseExpr(expression)
	flagOrPattern := strings.HasPrefix(pkg, "-") || strings.Contains(pkg, "...") // The go command would read it as one.
	if err != nil || !token.IsIdentifier(name) || flagOrPattern {
		return "", "", "", fmt.Errorf("--type %s names no type: write a package and a name, as in ./internal/order.Order", display.Printable(spec))
	}
	return pkg, name, expression, nil
}

// findPackage also returns the folder whose module or workspace the package is to be built in.
func (h *Harness) findPackage(ctx context.Context, pkg string) (p listed, from string, err error) {
	pattern := pkg
	if folder, err := os.Stat(pkg); err == nil && folder.IsDir() {
		from, pattern = pkg, "."
	}
	out, err := h.list(ctx, from, "-e", "-find", "-json=Dir,Name,ImportPath,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Module,Error", pattern)
	if err == nil {
		err = json.Unmarshal(out, &p)
	}
	if err == nil && p.Error != nil {
		err = goError(p.Error.Err)
	}
	if said, ok := errors.AsType[goError](err); ok {
		return p, "", fmt.Errorf("cannot load the package %s:\n  %w\nRun yard inside your module, and check with 'go build %[1]s'", display.Printable(pkg), said)
	}
	return p, from, err
}

// list runs go list as the user would, except that it may not edit go.mod.
func (h *Harness) list(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return h.run(ctx, "Finding the type", dir, nil, slices.Concat([]string{"list"}, h.readOnly(), args)...)
}

func (h *Harness) readOnly() []string {
	if strings.Contains(h.goEnv.GOFLAGS, "-mod=mod") {
		return []string{"-mod=readonly"}
	}
	return nil
}

// declares returns an error unless the package has the type. It leaves a file that
// cannot be parsed for the compiler to explain.
func (p listed) declares(name string, instantiated bool) error {
	var structs []string
	for _, file := range slices.Concat(p.GoFiles, p.CgoFiles) {
		syntax, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, file), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		for _, declaration := range syntax.Decls {
			group, ok := declaration.(*ast.GenDecl)
			for i := 0; ok && group.Tok == token.TYPE && i < len(group.Specs); i++ {
				switch spec := group.Specs[i].(*ast.TypeSpec); {
				case spec.Name.Name == name && spec.TypeParams != nil && !instantiated:
					return fmt.Errorf("%s is generic: give its type arguments, as in '%[1]s[string]'", name)
				case spec.Name.Name == name:
					return nil
				default:
					if _, isStruct := spec.Type.(*ast.StructType); isStruct {
						structs = append(structs, spec.Name.Name)
					}
				}
			}
		}
	}
	if i := slices.IndexFunc(structs, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		structs = structs[i : i+1]
	}
	if len(structs) == 0 {
		return fmt.Errorf("package %s has no type %s, and no struct at all: name the package that declares it", p.ImportPath, name)
	}
	return fmt.Errorf("package %s has no type %s: choose from %s", p.ImportPath, name, display.Excerpt(strings.Join(slices.Sorted(slices.Values(structs)), ", ")))
}
