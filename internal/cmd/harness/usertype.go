package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// exportPrefix starts the names by which an overlay exports a package's types.
const exportPrefix = "Yard_"

// FindType returns the target for a type such as ./internal/order.Order, after running
// a program that surveys it.
func (h *Harness) FindType(ctx context.Context, spec string) (*Target, error) {
	at, err := h.Locate(ctx, spec)
	if err != nil {
		return nil, err
	}
	p, from := at.listed, at.From
	t := &Target{Name: p.Name + "." + at.Expression, pkg: p.ImportPath, identifier: at.Expression}
	modules, err := h.joinWorkspace(ctx, t, from)
	if err != nil {
		return nil, err
	}
	// No overlay can reach into the module cache or the standard library, and the workspace bypasses vendor.
	standard := p.Module == nil
	vendored := !standard && !p.Module.Main && slices.Contains(strings.Split(filepath.ToSlash(p.Dir), "/"), "vendor")
	if standard || vendored || within(h.goEnv.GOMODCACHE, p.Dir) {
		t.home, t.homeDir = modules[0].Path+"/"+homeName, filepath.Join(modules[0].Dir, homeName)
	} else if err := t.settleIn(p); err != nil {
		return nil, err
	}

	program, err := h.compile(ctx, "Compiling "+display.Printable(t.Name), t, t.with(files{"survey/main.go": t.program("SurveyMain", "", "")}), t.home+"/survey")
	if said, ok := errors.AsType[goError](err); ok {
		if _, err := h.list(ctx, from, "-export", p.ImportPath); err == nil && at.Name == at.Expression {
			return nil, fmt.Errorf("%s compiles alone, but not in a workspace with yard's libraries: %s\n"+
				"That bypasses vendor/, so every dependency must be downloadable or at its replace line's folder, and it can raise their versions",
				display.Printable(t.Name), said.first())
		}
		return nil, fmt.Errorf("%s does not compile:\n  %w\nMend that, and check with 'go build %s'", display.Printable(t.Name), said, at.pattern)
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
