package harness

import (
	"bytes"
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

	"github.com/marshalyard/yard/internal/fault"
)

// A listed is a package, as the go command describes it.
type listed struct {
	Dir, Name, ImportPath                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Module                                       *struct{ Main bool }
	Error                                        *struct{ Err string }
}

// exportPrefix starts the names by which an overlay exports a package's types.
const exportPrefix = "Yard_"

// FindType returns the target for a type such as ./internal/order.Order, after running
// a program that surveys it.
func (h *Harness) FindType(ctx context.Context, spec string) (*Target, error) {
	pkg, name, expression, err := parseSpec(spec)
	if err != nil {
		return nil, err
	}
	p, from, err := h.findPackage(ctx, pkg)
	if err != nil {
		return nil, err
	}
	if err := p.declares(name, name != expression); err != nil {
		return nil, err
	}
	t := &Target{Name: p.Name + "." + expression, pkg: p.ImportPath, identifier: expression}
	modules, err := h.joinWorkspace(ctx, t, from)
	if err != nil {
		return nil, err
	}
	// No overlay can reach into the module cache or the standard library.
	if within(h.goEnv.GOMODCACHE, p.Dir) || p.Module == nil || !p.Module.Main && slices.Contains(strings.Split(filepath.ToSlash(p.Dir), "/"), "vendor") {
		t.home, t.homeDir = modules[0].Path+"/"+homeName, filepath.Join(modules[0].Dir, homeName)
	} else if err := t.settleIn(p); err != nil {
		return nil, err
	}

	program, err := h.compile(ctx, "Compiling "+fault.Printable(t.Name), t, t.with(files{"survey/main.go": t.program("SurveyMain", "", "")}), t.home+"/survey")
	if said, ok := errors.AsType[goError](err); ok {
		if _, err := h.list(ctx, from, "-export", p.ImportPath); err == nil && name == expression {
			return nil, fmt.Errorf("%s compiles alone, but not in a workspace with yard's libraries: %s\n"+
				"That bypasses vendor/, so every dependency must be downloadable or at its replace line's folder, and it can raise their versions",
				fault.Printable(t.Name), said.first())
		}
		return nil, fmt.Errorf("%s does not compile:\n  %w\nMend that, and check with 'go build %s'", fault.Printable(t.Name), said, pkg)
	} else if err != nil {
		return nil, err
	}
	survey, err := h.output(ctx, program)
	if err != nil {
		return nil, fmt.Errorf("a program that imports %s %w: the package's init functions must work with no setup", p.ImportPath, err)
	}
	return t, json.Unmarshal(survey, &t.Survey)
}

func within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// parseSpec splits ./pkg.Page[int] into ./pkg, Page and Page[int].
func parseSpec(spec string) (pkg, name, expression string, err error) {
	head, _, _ := strings.Cut(spec, "[")
	dot := strings.LastIndexByte(head, '.')
	pkg, name, expression = cmp.Or(head[:max(dot, 0)], "."), head[dot+1:], spec[dot+1:]
	if _, err := parser.ParseExpr(expression); err != nil || !token.IsIdentifier(name) || strings.HasPrefix(pkg, "-") || strings.Contains(pkg, "...") {
		return "", "", "", fmt.Errorf("--type %s names no type: write a package and a name, as in ./internal/order.Order", fault.Printable(spec))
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
		return p, "", fmt.Errorf("cannot load the package %s:\n  %w\nRun yard inside your module, and check with 'go build %[1]s'", fault.Printable(pkg), said)
	}
	return p, from, err
}

// list runs go list as the user would, except that it may not edit go.mod.
func (h *Harness) list(ctx context.Context, dir string, args ...string) ([]byte, error) {
	if strings.Contains(h.goEnv.GOFLAGS, "-mod=mod") {
		args = append([]string{"-mod=readonly"}, args...)
	}
	return h.run(ctx, "Finding the type", dir, nil, append([]string{"list"}, args...)...)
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
	return fmt.Errorf("package %s has no type %s: choose from %s", p.ImportPath, name, fault.Excerpt(strings.Join(slices.Sorted(slices.Values(structs)), ", ")))
}

// settleIn puts the program below the type's package, from where it may import whatever that may.
func (t *Target) settleIn(p listed) error {
	t.home, t.homeDir, t.pkgDir, t.pkgName = p.ImportPath+"/"+homeName, filepath.Join(p.Dir, homeName), p.Dir, p.Name
	if p.Name == "main" {
		if err := t.renameMain(p); err != nil {
			return err
		}
	}
	t.identifier = t.export("Root", t.identifier)
	return nil
}

// export gives a type of the package a name that others can use.
func (t *Target) export(name, expression string) string {
	name = exportPrefix + name
	t.overlay[filepath.Join(t.pkgDir, "yard_"+files{name: nil}.digest()+".go")] = fmt.Appendf(nil, "package %s\n\ntype %s = %s\n", t.pkgName, name, expression)
	return name
}

// renameMain makes a command a package that can be imported.
func (t *Target) renameMain(p listed) error {
	t.pkgName = "yardmain"
	for _, file := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
		t.overlay[filepath.Join(p.Dir, file)] = nil
	}
	for _, file := range slices.Concat(p.GoFiles, p.CgoFiles) {
		name := filepath.Join(p.Dir, file)
		source, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, source, parser.PackageClauseOnly)
		if err != nil {
			return err
		}
		at := syntax.Name.Pos() - syntax.FileStart
		t.overlay[name] = slices.Concat(source[:at], []byte(t.pkgName), bytes.TrimPrefix(source[at:], []byte("main")))
	}
	return nil
}
