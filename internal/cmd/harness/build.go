package harness

import (
	"context"
	"errors"
	"fmt"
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
	p := &Program{Missing: map[string]lab.Result{}, harness: h}
	var units []*unit
	for _, c := range contenders {
		switch last := len(units) - 1; {
		case !slices.Contains(names, c.Name):
		case t.IsMessage() && strings.HasSuffix(c.Name, worker.ConvertSuffix):
			p.miss([]Contender{c}, skip("the type is a generated message already"))
		case last >= 0 && units[last].members[0].Package == c.Package:
			units[last].members = append(units[last].members, c)
		default:
			units = append(units, &unit{members: []Contender{c}, files: files{}})
		}
	}
	// keep drops the units for which step fails, unless the fault is not theirs.
	keep := func(step func(*unit) error) (fatal error) {
		units = slices.DeleteFunc(units, func(u *unit) bool {
			if fatal != nil {
				return false
			}
			err := lab.Safely(func() error { return step(u) })
			fatal = ctx.Err()
			if errors.Is(err, errMachine) {
				fatal = err
			}
			if err != nil {
				p.miss(u.members, err)
			}
			return err != nil
		})
		return fatal
	}
	err := keep(func(u *unit) error {
		if tool := u.members[0].Generator; tool != "" {
			h.Progress("Running "+tool, "")
		}
		return h.generate(ctx, t, u)
	})
	if err != nil {
		return nil, err
	}

	p.file, err = h.link(ctx, t, units)
	if _, ok := errors.AsType[goError](err); ok {
		err = keep(func(u *unit) error {
			_, err := h.compile(ctx, compiling, t, t.with(u.files), t.home+"/"+u.folder())
			return err
		})
		if err == nil {
			p.file, err = h.link(ctx, t, units)
		}
	}
	if said, ok := errors.AsType[goError](err); ok {
		return nil, fmt.Errorf("the measuring program does not compile:\n  %w", said)
	}
	return p, err
}

const compiling = "Compiling the contenders"

func (h *Harness) link(ctx context.Context, t *Target, units []*unit) (string, error) {
	var (
		imports, lists strings.Builder
		generated      []files
	)
	for i, u := range units {
		fmt.Fprintf(&imports, "\tunit%d %q\n", i, t.home+"/"+u.folder())
		fmt.Fprintf(&lists, "unit%d.%s, ", i, codecsName)
		generated = append(generated, u.files)
	}
	generated = append(generated, files{"worker/main.go": t.program("Main", imports.String(), lists.String())})
	overlay := t.with(generated...)
	for i, path := range h.Imports {
		overlay[filepath.Join(t.bridgeDir, fmt.Sprint("extension", i, ".go"))] = fmt.Appendf(nil, "package yardbridge\n\nimport _ %q\n", yardModule+"/"+path)
	}
	return h.compile(ctx, compiling, t, overlay, t.home+"/worker")
}
