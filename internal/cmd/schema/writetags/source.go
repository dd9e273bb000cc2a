package writetags

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/harness"
)

// A source is the packages of the user's own modules, which are the only ones to be edited.
type source struct {
	at       harness.Location
	set      *token.FileSet
	packages []*packages.Package
	mu       sync.Mutex // Files are parsed in parallel.
	files    map[string]*file
}

const typeChecked = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax

func (s *source) config(ctx context.Context, mode packages.LoadMode) *packages.Config {
	return &packages.Config{Context: ctx, Dir: s.at.From, BuildFlags: s.at.Flags, Mode: mode}
}

// load reads the type's package and those of the user's that it imports, which must compile. It
// also reads those that import any of them, since they may embed or spell out what is to be edited.
func load(ctx context.Context, at harness.Location) (*source, error) {
	s := &source{at: at, set: token.NewFileSet(), files: map[string]*file{}}
	graph, err := packages.Load(s.config(ctx, packages.NeedName|packages.NeedImports|packages.NeedDeps|packages.NeedModule), at.ImportPath, "work")
	if err != nil {
		return nil, err
	}
	isOwn := func(p *packages.Package) bool { return p.Module != nil && p.Module.Main }
	root := slices.IndexFunc(graph, func(p *packages.Package) bool { return p.PkgPath == at.ImportPath && isOwn(p) })
	if root < 0 {
		return nil, fmt.Errorf("the package %s is not in your module, and yard edits no other: run this in its own", at.ImportPath)
	}
	needed, affected := map[string]bool{}, map[string]bool{}
	for p := range packages.Postorder(graph[root : root+1]) {
		needed[p.PkgPath] = isOwn(p)
	}
	var own []string
	for p := range packages.Postorder(graph) {
		affected[p.PkgPath] = needed[p.PkgPath]
		for _, imported := range p.Imports {
			affected[p.PkgPath] = affected[p.PkgPath] || affected[imported.PkgPath] && isOwn(p)
		}
		if affected[p.PkgPath] {
			own = append(own, p.PkgPath)
		}
	}
	config := s.config(ctx, typeChecked)
	config.Fset, config.ParseFile = s.set, s.parse
	if s.packages, err = packages.Load(config, own...); err != nil {
		return nil, err
	}
	if err := firstError(slices.DeleteFunc(slices.Clone(s.packages), func(p *packages.Package) bool { return !needed[p.PkgPath] })); err != nil {
		return nil, fmt.Errorf("%s does not compile: %w", at.ImportPath, err)
	}
	return s, nil
}

func (s *source) parse(set *token.FileSet, name string, text []byte) (*ast.File, error) {
	syntax, err := parser.ParseFile(set, name, text, parser.ParseComments|parser.SkipObjectResolution)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = &file{name: name, text: text, syntax: syntax}
	return syntax, err
}

func firstError(loaded []*packages.Package) error {
	for p := range packages.Postorder(loaded) {
		// The go command's own complaint comes first, and repeats the others in many lines.
		if i := slices.IndexFunc(p.Errors, func(e packages.Error) bool { return e.Kind != packages.ListError }); len(p.Errors) > 0 {
			return errors.New(display.Printable(p.Errors[max(i, 0)].Error()))
		}
	}
	return nil
}

func (s *source) root() (types.Type, error) {
	p := s.packages[slices.IndexFunc(s.packages, func(p *packages.Package) bool { return p.PkgPath == s.at.ImportPath })]
	result, err := types.Eval(s.set, p.Types, token.NoPos, s.at.Expression)
	if err != nil {
		return nil, fmt.Errorf("--type: %w", err)
	}
	return result.Type, nil
}

// declared returns the types at the top of each package.
func (s *source) declared() []*types.TypeName {
	var all []*types.TypeName
	for _, p := range s.packages {
		for _, name := range p.Types.Scope().Names() {
			if t, ok := p.Types.Scope().Lookup(name).(*types.TypeName); ok {
				all = append(all, t)
			}
		}
	}
	return all
}

func (s *source) place(v *types.Var) token.Position {
	place := s.set.Position(v.Pos())
	place.Filename = nearby(place.Filename)
	return place
}

// nearby returns a file's name from the current folder, if it is below that.
func nearby(name string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}

// fileOf returns nil for a field that is declared in another module.
func (s *source) fileOf(v *types.Var) *file {
	if f := s.files[s.set.PositionFor(v.Pos(), false).Filename]; f != nil && f.syntax.FileStart <= v.Pos() && v.Pos() < f.syntax.FileEnd {
		return f
	}
	return nil
}

// obstacle says why a field is not yard's to edit, if it is not.
func (s *source) obstacle(v *types.Var) string {
	switch f := s.fileOf(v); {
	case f == nil:
		return "it is declared in " + v.Pkg().Path() + ", outside your module: number it there, or use a type of your own"
	case ast.IsGenerated(f.syntax):
		return "its file is generated, or uses cgo: number it by hand, or in what it is generated from"
	}
	return ""
}

func (s *source) insert(v *types.Var, number int) error { return s.fileOf(v).insert(v.Pos(), number) }
