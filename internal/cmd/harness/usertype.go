package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// mainName is the name that an overlay gives to a package main.
const mainName = "yardmain"

// FindType returns the target for a type such as ./internal/order.Order, after running
// a program that surveys it.
func (h *Harness) FindType(ctx context.Context, text string) (*Target, error) {
	spec, err := ParseSpec(text)
	if err != nil {
		return nil, err
	}
	if err := h.Resolve(ctx, spec); err != nil {
		return nil, err
	}
	found, err := h.FindTypes(ctx, []*Spec{spec})
	if err != nil {
		return nil, err
	}
	return found[0].Target, found[0].Err
}

// A Found is the target for a type, or the reason why it has none.
type Found struct {
	Target *Target
	Err    error
}

// FindTypes returns a Found for each of the specs, which are resolved and all different. One program surveys them all.
func (h *Harness) FindTypes(ctx context.Context, specs []*Spec) ([]Found, error) {
	from := ""
	for _, spec := range specs {
		for _, s := range spec.declared() {
			from = cmp.Or(from, s.found.from)
		}
	}
	var site Target
	modules, err := h.joinWorkspace(ctx, &site, from)
	if err != nil {
		return nil, err
	}
	found, all := make([]Found, len(specs)), make([]sought, len(specs))
	for i, spec := range specs {
		t := site
		t.overlay = maps.Clone(site.overlay)
		if err := h.settle(&t, spec, modules[0]); err != nil {
			return nil, err
		}
		found[i].Target, all[i] = &t, sought{Found: &found[i], spec: spec}
	}
	return found, h.survey(ctx, all, from)
}

// A sought is a type that FindTypes is at work on.
type sought struct {
	*Found
	spec *Spec
}

// survey fills in the Survey or the Err of each type. It tries one program for them all, and if that fails, finds the types at fault.
func (h *Harness) survey(ctx context.Context, all []sought, from string) error {
	step, parts := fmt.Sprintf("Compiling %d types", len(all)), make([]part, len(all))
	for i, s := range all {
		parts[i] = s.Target.surveyPart()
	}
	if len(all) == 1 {
		step = "Compiling " + display.Printable(all[0].Target.Name)
	}
	program, err := h.link(ctx, step, parts, runStep)
	if _, ok := errors.AsType[goError](err); ok {
		for i, s := range all {
			s.Err = h.compileAlone(ctx, step, parts[i], s.spec, from)
		}
		switch good := slices.DeleteFunc(slices.Clone(all), func(s sought) bool { return s.Err != nil }); len(good) {
		case 0:
			return ctx.Err()
		case len(all):
			return fmt.Errorf("the types compile, but not into a program:\n  %w", err)
		default:
			return h.survey(ctx, good, from)
		}
	}
	if err != nil {
		return err
	}
	for _, s := range all {
		survey, err := h.output(ctx, program, s.Target.id)
		if err != nil {
			return h.surveyApart(ctx, all, from, err)
		}
		s.Err = json.Unmarshal(survey, &s.Target.Survey)
	}
	return nil
}

// surveyApart follows a survey's program that failed to run. One package's init functions may be
// to blame, so the types of each package get a program of their own.
func (h *Harness) surveyApart(ctx context.Context, all []sought, from string, failure error) error {
	groups := map[string][]sought{}
	for _, s := range all {
		groups[s.spec.packages()] = append(groups[s.spec.packages()], s)
	}
	for packages, group := range groups {
		if len(groups) > 1 {
			if err := h.survey(ctx, group, from); err != nil {
				return err
			}
			continue
		}
		for _, s := range group {
			s.Err = fmt.Errorf("a program that imports %s %w: the package's init functions must work with no setup", packages, failure)
		}
	}
	return ctx.Err()
}

func (t *Target) surveyPart() part {
	const folder = "survey"
	source := t.registration("", fmt.Sprintf("yardbridge.AddStep(%q, yardbridge.SurveyMain[target.%s])", t.id, t.identifier))
	return part{target: t, folder: folder, files: files{folder + "/survey.go": source}}
}

// packages lists the import paths in a type that has been resolved.
func (s *Spec) packages() string {
	var paths []string
	for _, each := range s.declared() {
		paths = append(paths, each.found.ImportPath)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(paths))), " and ")
}

// compileAlone compiles one type's part of the survey, and explains a failure.
func (h *Harness) compileAlone(ctx context.Context, step string, p part, spec *Spec, from string) error {
	t := p.target
	_, err := h.compile(ctx, step, t, t.with(p.files), t.home+"/"+p.folder)
	said, ok := errors.AsType[goError](err)
	if !ok {
		return err
	}
	declared := spec.declared()
	if len(declared) == 0 {
		return fmt.Errorf("%s does not compile: %s", t.Name, said.first())
	}
	if first := declared[0]; len(first.parts) == 0 {
		if _, err := h.list(ctx, from, "-export", first.found.ImportPath); err == nil {
			return fmt.Errorf("%s compiles alone, but not in a workspace with yard's libraries: %s\n"+
				"That bypasses vendor/, so every dependency must be downloadable or at its replace line's folder, and it can raise their versions",
				display.Printable(t.Name), said.first())
		}
	}
	return fmt.Errorf("%s does not compile:\n  %w\nMend that, and check with 'go build %s'", display.Printable(t.Name), said, declared[0].pkg)
}

func within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// canOverlay reports whether files can be added to a package. No overlay can reach into the module
// cache or the standard library, and the workspace bypasses vendor.
func (h *Harness) canOverlay(p listed) bool {
	if p.Module == nil || within(h.goEnv.GOMODCACHE, p.Dir) {
		return false
	}
	return p.Module.Main || !slices.Contains(strings.Split(filepath.ToSlash(p.Dir), "/"), "vendor")
}

// settle names the type, and puts its generated packages below the one of its packages that lies deepest
// in internal folders. From there they may import all the others. If it has none, they go in the module fallback.
func (h *Harness) settle(t *Target, spec *Spec, fallback module) error {
	const idLength = 10
	t.Name, t.id = spec.Short(), files{spec.String(): nil}.digest()[:idLength]
	t.own = map[string]located{}
	parent, parentDir, depth := fallback.Path, fallback.Dir, -2
	t.module = fallback.Path
	for _, s := range spec.declared() {
		p := *s.found
		if !h.canOverlay(p.listed) {
			continue
		}
		if p.Name == "main" {
			p.Name = mainName
			if err := t.renameMain(p.listed); err != nil {
				return err
			}
		}
		t.own[p.ImportPath] = p
		if at := lastInternal(p.ImportPath); at > depth {
			parent, parentDir, depth, t.module = p.ImportPath, p.Dir, at, p.Module.Path
		}
	}
	t.home, t.homeDir = parent+"/"+homeName+t.id, filepath.Join(parentDir, homeName+t.id)

	if spec.pkg != "" && len(spec.parts) == 0 {
		t.pkg, t.identifier = spec.found.ImportPath, t.exported(spec.found.ImportPath, spec.name)
		return nil
	}
	t.pkg, t.identifier = t.home+"/root", "Root"
	t.overlay[filepath.Join(t.homeDir, "root", "root.go")] = t.rootSource(spec)
	return nil
}

// lastInternal returns the index of the slash before an import path's last element named internal, or -1.
func lastInternal(importPath string) int { return strings.LastIndex(importPath+"/", "/internal/") }

// renameMain makes a command a package that can be imported.
func (t *Target) renameMain(p listed) error {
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
		t.overlay[name] = slices.Concat(source[:at], []byte(mainName), bytes.TrimPrefix(source[at:], []byte("main")))
	}
	return nil
}
