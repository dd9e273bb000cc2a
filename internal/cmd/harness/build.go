package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Program is a compiled measuring program. It is good until its harness is closed.
type Program struct {
	// Missing has a failed or skipped result for each contender that is not in it.
	Missing map[string]lab.Result

	harness *Harness
	file    string
	typeID  string // typeID picks the type, since one file may serve several.
}

func (p *Program) miss(members []Contender, err error) {
	status := lab.Failed
	if _, ok := errors.AsType[skip](err); ok {
		status = lab.Skipped
	}
	if said, ok := errors.AsType[goError](err); ok {
		err = errors.New("does not compile: " + said.first())
	}
	for _, c := range members {
		p.Missing[c.Name] = lab.Result{Codec: c.Name, Status: status, ReadOnly: c.IsReadOnly(), Error: display.Printable(err.Error())}
	}
}

// Build generates and compiles the program for the named contenders.
func (h *Harness) Build(ctx context.Context, t *Target, names []string) (*Program, error) {
	programs, err := h.BuildAll(ctx, []*Target{t}, names)
	if err != nil {
		return nil, err
	}
	return programs[0], nil
}

// A build is the state of BuildAll.
type build struct {
	*Harness
	targets  []*Target
	programs []*Program // programs has one for each target.
	units    []*unit
}

// BuildAll returns a program for each of the targets, which come from one call of FindTypes.
// They are all one file, since linking is the slow step.
func (h *Harness) BuildAll(ctx context.Context, targets []*Target, names []string) ([]*Program, error) {
	b := &build{Harness: h, targets: targets}
	for _, t := range targets {
		b.add(t, names)
	}
	err := b.keep(ctx, func(u *unit) error {
		if tool := u.members[0].Generator; tool != "" {
			h.Progress("Running "+tool, "")
		}
		err := h.generate(ctx, u.target, u)
		for _, t := range targets {
			t.workFile = u.target.workFile // A generator may have added a module.
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := b.runEasyJSON(ctx); err != nil {
		return nil, err
	}
	err = b.linkWhatCompiles(ctx, func(*unit) bool { return true }, func(units []*unit) error { return b.linkWorker(ctx, units) })
	if said, ok := errors.AsType[goError](err); ok {
		return nil, fmt.Errorf("the measuring program does not compile:\n  %w", said)
	}
	return b.programs, err
}

// add gives a target its program and its units. The first target also holds the units that need no code for a type.
func (b *build) add(t *Target, names []string) {
	p := &Program{Missing: map[string]lab.Result{}, harness: b.Harness, typeID: t.id}
	b.programs = append(b.programs, p)
	var units []*unit
	for _, c := range contenders {
		isShared := c.Generator == "" && c.Name != Hyperpb
		switch last := len(units) - 1; {
		case !slices.Contains(names, c.Name), isShared && t != b.targets[0]:
		case t.IsMessage() && strings.HasSuffix(c.Name, worker.ConvertSuffix):
			p.miss([]Contender{c}, skip("the type is a generated message already"))
		case last >= 0 && units[last].members[0].Package == c.Package:
			units[last].members = append(units[last].members, c)
		default:
			units = append(units, &unit{members: []Contender{c}, files: files{}, target: t, isShared: isShared})
		}
	}
	b.units = append(b.units, units...)
}

// keep drops the units for which step fails, unless the fault is not theirs.
func (b *build) keep(ctx context.Context, step func(*unit) error) (fatal error) {
	b.units = slices.DeleteFunc(b.units, func(u *unit) bool {
		if fatal != nil {
			return false
		}
		err := lab.Safely(func() error { return step(u) })
		fatal = ctx.Err()
		if errors.Is(err, errMachine) {
			fatal = err
		}
		for i, t := range b.targets {
			if err != nil && (u.isShared || u.target == t) {
				b.programs[i].miss(u.members, err)
			}
		}
		return err != nil
	})
	return fatal
}

// linkWhatCompiles calls link with the wanted units. If they do not compile, it drops those at fault and calls it again.
func (b *build) linkWhatCompiles(ctx context.Context, isWanted func(*unit) bool, link func([]*unit) error) error {
	wanted := func() []*unit {
		return slices.DeleteFunc(slices.Clone(b.units), func(u *unit) bool { return !isWanted(u) })
	}
	err := link(wanted())
	if _, ok := errors.AsType[goError](err); !ok {
		return err
	}
	var (
		overlay  = files{}
		packages []string
	)
	for _, u := range wanted() {
		maps.Copy(overlay, u.target.with(u.files))
		packages = append(packages, u.importPath())
	}
	if len(packages) == 0 {
		return err
	}
	failures, err := b.compileEach(ctx, compiling, b.targets[0], overlay, packages)
	if err != nil {
		return err
	}
	if err := b.keep(ctx, func(u *unit) error { return failures[u.importPath()] }); err != nil {
		return err
	}
	return link(wanted())
}

func (u *unit) importPath() string { return u.target.home + "/" + u.folder() }

const compiling = "Compiling the contenders"

// linkWorker links the measuring program, in which each type has a package that registers it with its own units.
func (b *build) linkWorker(ctx context.Context, units []*unit) error {
	const folder = "register"
	parts := make([]part, len(b.targets))
	for i, t := range b.targets {
		parts[i] = part{target: t, folder: folder, files: files{}}
		var imports, own, shared strings.Builder
		for n, u := range units {
			if u.target != t {
				continue
			}
			maps.Copy(parts[i].files, u.files)
			fmt.Fprintf(&imports, "\tunit%d %q\n", n, u.importPath())
			if u.isShared {
				fmt.Fprintf(&shared, "unit%d.%s, ", n, codecsName)
			} else {
				fmt.Fprintf(&own, "unit%d.%s, ", n, codecsName)
			}
		}
		statements := fmt.Sprintf("yardbridge.Share(%s); yardbridge.Register[target.%s](%q, %s)", &shared, t.identifier, t.id, &own)
		parts[i].files[folder+"/register.go"] = t.registration(imports.String(), statements)
	}
	first := b.targets[0]
	for i, path := range b.Imports {
		first.overlay[filepath.Join(first.bridgeDir, fmt.Sprint("extension", i, ".go"))] = fmt.Appendf(nil, "package yardbridge\n\nimport _ %q\n", yardModule+"/"+path)
	}
	file, err := b.link(ctx, compiling, parts, serve)
	for _, p := range b.programs {
		p.file = file
	}
	return err
}
