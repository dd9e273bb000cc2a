package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A part is one type's share of a program. Its package, in a folder of the target's home, registers
// itself with the bridge when it is imported.
type part struct {
	target *Target
	folder string
	files  files // files are named from the target's home.
}

// These are the functions of the bridge that can be a program's main.
const (
	serve   = "Main"
	runStep = "RunStep"
)

// link compiles one program of the parts, and returns its file.
func (h *Harness) link(ctx context.Context, step string, parts []part, main string) (string, error) {
	var (
		overlay          = files{}
		imports          strings.Builder
		mainPkg, mainDir string
	)
	for i, p := range parts {
		maps.Copy(overlay, p.target.with(p.files))
		importPath, dir := p.expose(overlay)
		fmt.Fprintf(&imports, "import _ %q\n", importPath)
		if i == 0 {
			mainPkg, mainDir = importPath+"/main", filepath.Join(dir, "main")
		}
	}
	overlay[filepath.Join(mainDir, "main.go")] = fmt.Appendf(nil, "package main\n\nimport %q\n%s\nfunc main() { yardbridge.%s() }\n", bridgePackage, &imports, main)
	return h.compile(ctx, step, parts[0].target, overlay, mainPkg)
}

// expose returns a package that any other may import, and that imports the part. No one package may import from two
// unrelated internal folders, so for each such folder above the part it adds a package outside that imports the one inside.
func (p part) expose(overlay files) (importPath, dir string) {
	t := p.target
	importPath, dir = t.home+"/"+p.folder, filepath.Join(t.homeDir, p.folder)
	for at := lastInternal(importPath); at >= len(t.module); at = lastInternal(importPath) {
		inside, outside := importPath, "/"+homeName+t.id+"/"+p.folder
		importPath = inside[:at] + outside
		dir = filepath.Join(strings.TrimSuffix(dir, filepath.FromSlash(inside[at:])), outside)
		overlay[filepath.Join(dir, "relay.go")] = fmt.Appendf(nil, "package part\n\nimport _ %q\n", inside)
	}
	return importPath, dir
}

// compileEach compiles many packages with one go command, and returns a goError for each that failed, by its import path.
func (h *Harness) compileEach(ctx context.Context, step string, t *Target, overlay files, packages []string) (map[string]error, error) {
	folder, _, err := h.writeOverlay(overlay)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"list", "-e", "-export", "-json=ImportPath,Export,Error,DepsErrors"}, h.buildFlags(folder), packages)
	out, err := h.runFor(ctx, step, t, args...)
	if err != nil {
		return nil, err
	}
	failures := map[string]error{}
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		var p struct {
			ImportPath, Export string
			Error              *struct{ Err string }
			DepsErrors         []struct{ Err string }
		}
		if err := in.Decode(&p); err != nil {
			return nil, err
		}
		switch {
		case p.Error != nil:
			failures[p.ImportPath] = goError(p.Error.Err)
		case len(p.DepsErrors) > 0:
			failures[p.ImportPath] = goError(p.DepsErrors[0].Err)
		case p.Export == "":
			failures[p.ImportPath] = goError("")
		}
	}
	return failures, nil
}
