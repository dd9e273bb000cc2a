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
}

// A listed is a package, as the go command describes it.
type listed struct {
	Dir, Name, ImportPath                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Module                                       *struct {
		Path string
		Main bool
	}
	Error *struct{ Err string }
}

// A located is a package that has been found and read.
type located struct {
	listed
	// from is the folder whose module or workspace the package is to be built in.
	from string
	// topLevel has the package's types by name, and is nil if a file could not be parsed.
	topLevel map[string]*declaration
	// local has the names of the types that are declared inside its functions.
	local map[string]bool
}

// A declaration is that of a type, with the imports of its file.
type declaration struct {
	*ast.TypeSpec
	imports []*ast.ImportSpec
}

// Locate finds a type such as ./internal/order.Order, and compiles nothing.
func (h *Harness) Locate(ctx context.Context, text string) (Location, error) {
	spec, err := ParseSpec(text)
	if err != nil {
		return Location{}, err
	}
	if spec.pkg == "" {
		return Location{}, fmt.Errorf("--type %s is not declared in a package: name the struct itself, as in ./internal/order.Order", display.Printable(text))
	}
	if err := h.Resolve(ctx, spec); err != nil {
		return Location{}, err
	}
	var inPackage func(*Spec) string
	inPackage = func(s *Spec) string {
		if s.found.ImportPath == spec.found.ImportPath {
			return s.withArguments(inPackage)
		}
		return s.found.Name + "." + s.withArguments(inPackage)
	}
	return Location{ImportPath: spec.found.ImportPath, Name: spec.name, Expression: spec.spell(inPackage), From: spec.found.from, Flags: h.readOnly()}, nil
}

// Resolve finds the package of each name in spec, and returns an error unless it declares that name.
func (h *Harness) Resolve(ctx context.Context, spec *Spec) (err error) {
	from := ""
	for _, s := range spec.declared() {
		s.found, err = h.findPackage(ctx, s, from)
		if s.isUnknownMain() && (err != nil || s.found.Name != "main") {
			s.found = nil
			return errors.New("the service was built from a list of files, so the capture does not say where its package main is: run yard in that folder")
		}
		if err != nil {
			return err
		}
		if err := s.found.declares(s); err != nil {
			return err
		}
		from = cmp.Or(from, s.found.from)
	}
	return nil
}

// findPackage returns the package of a name. An import path is looked up in the module of the folder from.
func (h *Harness) findPackage(ctx context.Context, s *Spec, from string) (*located, error) {
	pattern := s.pkg
	if folder, err := os.Stat(s.pkg); err == nil && folder.IsDir() && !s.isCaptured {
		from, pattern = s.pkg, "."
	}
	key := [2]string{from, pattern}
	if p, ok := h.packages[key]; ok {
		return p, nil
	}
	p := &located{from: from}
	out, err := h.list(ctx, from, "-e", "-find", "-json=Dir,Name,ImportPath,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Module,Error", pattern)
	if err == nil {
		err = json.Unmarshal(out, &p.listed)
	}
	if err == nil && p.Error != nil {
		err = goError(p.Error.Err)
	}
	said, isRefused := errors.AsType[goError](err)
	switch {
	case isRefused && s.isCaptured:
		return nil, fmt.Errorf("its package cannot be loaded (%s): run yard inside the service's module", said.first())
	case isRefused:
		return nil, fmt.Errorf("cannot load the package %s:\n  %w\nRun yard inside your module, and check with 'go build %[1]s'", display.Printable(s.pkg), said)
	case err != nil:
		return nil, err
	}
	p.readTypes()
	h.packages[key] = p
	return p, nil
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

// readTypes fills in topLevel and local. It leaves a file that cannot be parsed for the compiler to explain.
func (p *located) readTypes() {
	topLevel, local := map[string]*declaration{}, map[string]bool{}
	for _, file := range slices.Concat(p.GoFiles, p.CgoFiles) {
		syntax, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, file), nil, parser.SkipObjectResolution)
		if err != nil {
			return
		}
		ast.PreorderStack(syntax, nil, func(node ast.Node, parents []ast.Node) bool {
			const topDepth = 2 // Such a type has only its file and its declaration around it.
			if spec, ok := node.(*ast.TypeSpec); ok && len(parents) == topDepth {
				topLevel[spec.Name.Name] = &declaration{TypeSpec: spec, imports: syntax.Imports}
			} else if ok && !spec.Assign.IsValid() {
				local[spec.Name.Name] = true
			}
			return true
		})
	}
	p.topLevel, p.local = topLevel, local
}

// declares returns an error unless the package has the named type at its top level.
func (p *located) declares(s *Spec) error {
	name, found := s.name, p.topLevel[s.name]
	switch {
	case p.topLevel == nil:
		return nil
	case found == nil && p.local[name]:
		return fmt.Errorf("%s is declared inside a function, where no other program can refer to it: declare it at the top level", name)
	case s.isCaptured && p.local[name]:
		return fmt.Errorf("%s is declared both at the top level and inside a function, and a capture does not say which it saw: rename one", name)
	case found == nil && s.isCaptured:
		return fmt.Errorf("package %s has no type %s: if it was renamed or moved, capture again", p.ImportPath, name)
	case found == nil:
		return p.lacks(name)
	case found.TypeParams != nil && len(s.parts) == 0:
		return fmt.Errorf("%s is generic: give its type arguments, as in '%[1]s[string]'", name)
	case found.TypeParams.NumFields() != len(s.parts):
		return fmt.Errorf("the type arguments of %s do not fit: it takes %d, and was given %d", name, found.TypeParams.NumFields(), len(s.parts))
	}
	return nil
}

// lacks returns the error for a name that the package does not declare, with the names that the user may have meant.
func (p *located) lacks(name string) error {
	var structs []string
	for other, found := range p.topLevel {
		if _, isStruct := found.Type.(*ast.StructType); isStruct {
			structs = append(structs, other)
		}
	}
	slices.Sort(structs)
	if i := slices.IndexFunc(structs, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		structs = structs[i : i+1]
	}
	if len(structs) == 0 {
		return fmt.Errorf("package %s has no type %s, and no struct at all: name the package that declares it", p.ImportPath, name)
	}
	return fmt.Errorf("package %s has no type %s: choose from %s", p.ImportPath, name, display.Excerpt(strings.Join(structs, ", ")))
}
