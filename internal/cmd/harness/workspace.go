package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

type module struct{ Path, Dir, GoVersion string }

// yardGo is the go line of yard's own module.
const yardGo = "1.26.0"

// joinWorkspace gives the target a private go.work, which joins the user's modules
// with yard's. It returns the user's.
func (h *Harness) joinWorkspace(ctx context.Context, t *Target, from string) ([]module, error) {
	out, err := h.list(ctx, from, "-m", "-json=Path,Dir,GoVersion")
	if err != nil {
		return nil, err
	}
	var modules []module
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		var m module
		if err := in.Decode(&m); err != nil {
			return nil, err
		}
		if m.Dir != "" {
			modules = append(modules, m)
		}
	}
	if len(modules) == 0 {
		return nil, errors.New("--type needs a Go module, and there is no go.mod here or above: run yard inside yours")
	}

	all := slices.Clone(modules)
	yard := slices.IndexFunc(all, func(m module) bool { return m.Path == yardModule })
	if yard < 0 {
		yard, all = len(all), append(all, module{yardModule, h.source, yardGo})
	}
	newest := slices.MaxFunc(all, func(x, y module) int { return version.Compare("go"+x.GoVersion, "go"+y.GoVersion) })
	work := fmt.Appendf(nil, "go %s\n\n", newest.GoVersion)
	for _, m := range all {
		work = fmt.Appendf(work, "use %q\n", m.Dir)
	}
	t.workFile, t.usersDir = h.Temp("go.work"), from
	t.addBridge(all[yard].Dir)
	if t.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	replacements, sums, err := h.usersWorkspace(ctx, from)
	return modules, errors.Join(err, writeFile(t.workFile, append(work, replacements...)), writeFile(t.workFile+".sum", sums))
}

// editWorkspace gives the target a changed copy of its workspace, in a temporary file of the given name.
// The old file stays good, for a caller that finds that the new one does not build.
func (h *Harness) editWorkspace(t *Target, name string, edit func(*modfile.WorkFile) error) error {
	text, err1 := os.ReadFile(t.workFile)
	sums, err2 := os.ReadFile(t.workFile + ".sum")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	work, err := modfile.ParseWork(t.workFile, text, nil)
	if err != nil {
		return err
	}
	if err := edit(work); err != nil {
		return err
	}
	work.Cleanup()
	t.workFile = h.Temp(name)
	return errors.Join(writeFile(t.workFile, modfile.Format(work.Syntax)), writeFile(t.workFile+".sum", sums))
}

// usersWorkspace returns the replace lines and the checksums of the user's own go.work, if there is one.
func (h *Harness) usersWorkspace(ctx context.Context, from string) (replacements, sums []byte, err error) {
	out, err := h.run(ctx, "Finding the type", from, nil, "env", "GOWORK")
	name := strings.TrimSpace(string(out))
	if err != nil || name == "" || name == "off" {
		return nil, nil, err
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, nil, err
	}
	work, err := modfile.ParseWork(name, text, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range work.Replace {
		if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
			r.New.Path = filepath.Join(filepath.Dir(name), r.New.Path)
		}
		if r.Old.Path != yardModule {
			replacements = fmt.Appendf(replacements, "replace %q %s => %q %s\n", r.Old.Path, r.Old.Version, r.New.Path, r.New.Version)
		}
	}
	sums, _ = os.ReadFile(name + ".sum") // The file may not exist.
	return replacements, sums, nil
}
