package matrix

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab/docbench"
	"github.com/marshalyard/yard/internal/lab/edgecases"
)

// documentPackages has what a user of each document library imports, outside the standard library.
var documentPackages = map[string][]string{
	docbench.Yard:      {"github.com/marshalyard/yard/dom"},
	docbench.GjsonMap:  {"github.com/tidwall/gjson"},
	docbench.GjsonEdit: {"github.com/tidwall/gjson", "github.com/tidwall/sjson"},
	docbench.Fastjson:  {"github.com/valyala/fastjson"},
	docbench.Simdjson:  {"github.com/minio/simdjson-go"},
	docbench.Sonic:     {"github.com/bytedance/sonic"},
	docbench.Goccy:     {"github.com/goccy/go-json"},
}

var protobufRuntime = []string{"google.golang.org/protobuf/proto", "google.golang.org/protobuf/runtime/protoimpl"}

// typedPackages has what a user or generated code imports, for the modules where that is not their root.
var typedPackages = map[string][]string{
	"github.com/segmentio/encoding":     {"github.com/segmentio/encoding/json"},
	"github.com/tinylib/msgp":           {"github.com/tinylib/msgp/msgp"},
	"google.golang.org/protobuf":        protobufRuntime,
	"github.com/planetscale/vtprotobuf": append([]string{"github.com/planetscale/vtprotobuf/protohelpers"}, protobufRuntime...),
}

// packages returns the library's own, and not its adapter, which would bring in yard's.
func (r row) packages() []string {
	if r.mode == report.DocumentMode {
		return documentPackages[r.name]
	}
	switch c := harness.Lookup(r.contender()); {
	case c.IsYards():
		return []string{c.Import()}
	case c.Module == "":
		return nil
	case typedPackages[c.Module] != nil:
		return typedPackages[c.Module]
	default:
		return []string{c.Module}
	}
}

// A node is a package outside the standard library, as it is built for this platform.
type node struct {
	ImportPath, Dir           string
	Standard                  bool
	GoFiles, CgoFiles, SFiles []string
	Imports, Deps             []string
	Module                    struct{ Path, Version string }

	linknames, assembles bool
}

const nodeFields = "ImportPath,Dir,Standard,GoFiles,CgoFiles,SFiles,Imports,Deps,Module"

// A graph has nodes by their import paths.
type graph map[string]node

func readGraph(ctx context.Context, h *harness.Harness, rows []row) (graph, error) {
	var roots []string
	for _, row := range rows {
		roots = append(roots, row.packages()...)
	}
	g := graph{}
	if len(roots) == 0 {
		return g, nil
	}
	listing, err := h.ListDeps(ctx, nodeFields, roots)
	for in := json.NewDecoder(bytes.NewReader(listing)); err == nil && in.More(); {
		var n node
		err = in.Decode(&n)
		if err == nil && !n.Standard {
			if n.linknames, err = n.search(slices.Concat(n.GoFiles, n.CgoFiles), linkname); err == nil {
				n.assembles, err = n.search(n.SFiles, assembly)
			}
			g[n.ImportPath] = n
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the libraries' import graph: %w", err)
	}
	return g, nil
}

var (
	linkname = regexp.MustCompile(`\n[ \t]*//go:linkname[ \t]`)
	// A package may have an empty assembly file, only so that Go lets it declare functions without bodies.
	assembly = regexp.MustCompile(`\n[ \t]*TEXT[ \t]`)
)

// search reports whether any of the package's files has a line that starts with the pattern.
func (n node) search(files []string, pattern *regexp.Regexp) (bool, error) {
	for _, name := range files {
		source, err := os.ReadFile(filepath.Join(n.Dir, name))
		if err != nil {
			return false, err
		}
		if pattern.Match(append([]byte("\n"), source...)) {
			return true, nil
		}
	}
	return false, nil
}

// versions returns those of the modules, less yard's own, which has none.
func (g graph) versions() map[string]string {
	versions := map[string]string{}
	for _, n := range g {
		if n.Module.Version != "" {
			versions[n.Module.Path] = n.Module.Version
		}
	}
	return versions
}

// uses are the ways around Go's safety.
var uses = []struct {
	name string
	by   func(node) bool
}{
	{"unsafe", func(n node) bool { return slices.Contains(n.Imports, "unsafe") }},
	{"assembly", func(n node) bool { return n.assembles }},
	{"linkname", func(n node) bool { return n.linknames }},
}

func useCases() (cases []edgecases.Case) {
	for _, use := range uses {
		cases = append(cases, edgecases.Case{Name: use.name, Topic: "What the library and its imports use"})
	}
	return cases
}

func (g graph) results(r row) (results []report.MatrixResult) {
	var reached []string
	for _, root := range r.packages() {
		reached = append(append(reached, root), g[root].Deps...)
	}
	reached = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(reached))), func(path string) bool { return g[path].Dir == "" })
	for _, use := range uses {
		found := slices.DeleteFunc(slices.Clone(reached), func(path string) bool { return !use.by(g[path]) })
		cell := edgecases.Cell{Outcome: edgecases.No, Detail: fmt.Sprintf("in %d of %d packages outside the standard library", len(found), len(reached))}
		if len(reached) == 0 {
			cell = edgecases.Cell{Outcome: edgecases.NotApplicable, Detail: "it is part of the standard library"}
		} else if len(found) > 0 {
			cell.Outcome = edgecases.Yes
		}
		result := r.with(edgecases.Case{Name: use.name}, cell)
		result.Packages = found
		results = append(results, result)
	}
	return results
}
