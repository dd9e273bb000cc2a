package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers is the diagram in docs/architecture.md, from the top. A name that ends in /... includes the folders below it.
var layers = [][]string{
	{"e2e", "examples/...", "internal/testkit/..."},
	{".", "internal/cmd/..."},
	{"internal/worker/..."},
	{"lab", "internal/lab/...", "internal/schema/...", "internal/input"},
	{"transport/...", "rollout/...", "capture/...", "adapter/...", "internal/adapterutil", "internal/capturefile", "internal/trust", "internal/fidelity"},
	{"codec/json", "codec/cbor", "codec/msgpack", "codec/protobuf", "compat/...", "dom/..."},
	{"internal/engine/..."},
	{"codec", "internal/guard", "internal/typeinfo"},
	{"internal/wire/..."},
	{"internal/base/...", "arena"},
}

// layerOf returns the index of a folder's layer, or -1.
func layerOf(folder string) int {
	matches := func(pattern string) bool {
		top, isTree := strings.CutSuffix(pattern, "/...")
		return folder == top || isTree && strings.HasPrefix(folder, top+"/")
	}
	return slices.IndexFunc(layers, func(patterns []string) bool { return slices.ContainsFunc(patterns, matches) })
}

// upwardImports reads lines that each have a package and then its imports.
func upwardImports(listing string) (problems error) {
	const yard = "github.com/marshalyard/yard"
	for line := range strings.Lines(listing) {
		var folders []string
		for _, path := range strings.Fields(line) {
			if rest, ok := strings.CutPrefix(path, yard); ok {
				folders = append(folders, filepath.ToSlash(filepath.Clean("."+rest)))
			}
		}
		importer := folders[0]
		if layerOf(importer) < 0 {
			problems = errors.Join(problems, fmt.Errorf("%s is in no layer", importer))
		}
		for _, imported := range folders[1:] {
			if layerOf(imported) < layerOf(importer) {
				problems = errors.Join(problems, fmt.Errorf("%s imports %s, which is above it", importer, imported))
			}
		}
	}
	return problems
}

func TestImportsPointDown(t *testing.T) {
	listing := run(t, root, []string{"CGO_ENABLED=1"}, "go", "list", "-tags", "zmq", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	if !strings.Contains(listing, "yard/rollout ") {
		t.Fatalf("go list gave %q", listing)
	}
	check(t, upwardImports(listing))
}

func TestAnUpwardImportIsFound(t *testing.T) {
	for _, listing := range []string{
		"github.com/marshalyard/yard/rollout fmt github.com/marshalyard/yard/internal/worker",
		"github.com/marshalyard/yard/codec/json github.com/marshalyard/yard/internal/cmd/report",
		"github.com/marshalyard/yard/internal/stray",
	} {
		if upwardImports(listing) == nil {
			t.Errorf("%q passed", listing)
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	folders, err := os.ReadDir(filepath.Join(root, "internal"))
	check(t, err)
	if len(folders) > 16 {
		t.Errorf("internal has %d folders; group the new one with others", len(folders))
	}
}
