package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/internal/worker"
)

// vtKnown has the packages of well-known types that vtprotobuf's generator leaves alone. Its module has their methods, on types of its own.
var vtKnown = []string{"anypb", "durationpb", "emptypb", "fieldmaskpb", "structpb", "timestamppb", "wrapperspb"}

// VTWrapper returns the import path of vtprotobuf's own package for the type, or "" if there is none.
func (t *Target) VTWrapper() string {
	return vtWrapperOf(t.pkg)
}

func vtWrapperOf(goPackage string) string {
	name, isKnown := strings.CutPrefix(goPackage, "google.golang.org/protobuf/types/known/")
	if !isKnown || !slices.Contains(vtKnown, name) {
		return ""
	}
	return "github.com/planetscale/vtprotobuf/types/known/" + name
}

const vtWrapperUnit = `import (
	known %q
	target %q

	%q
)

type wrapped struct{ yardbridge.Codec }

func (w wrapped) Marshal(v any) ([]byte, error)            { return w.Codec.Marshal(wrap(v)) }
func (w wrapped) Append(dst []byte, v any) ([]byte, error) { return w.Codec.Append(dst, wrap(v)) }
func (w wrapped) Unmarshal(data []byte, v any) error       { return w.Codec.Unmarshal(data, wrap(v)) }

func wrap(v any) any {
	if m, ok := v.(*target.%[4]s); ok {
		return (*known.%[4]s)(m)
	}
	return v
}
`

// wrapVT writes a unit that converts each pointer to vtprotobuf's own type for a well-known message.
func wrapVT(t *Target, u *unit) {
	u.add("wrapped.go", vtWrapperUnit, t.VTWrapper(), t.pkg, bridgePackage, t.identifier)
	u.list("yardbridge.Codecs{wrapped{" + u.members[0].Expression() + "}}")
}

// addVTMethods overlays vtprotobuf's code on the package of the user's message, and on those of the messages
// inside it. It changes the target only if that code compiles.
func (h *Harness) addVTMethods(ctx context.Context, t *Target) error {
	wanted, err := filesForVT(t.Files)
	if err != nil {
		return err
	}
	packages, err := h.findPackages(ctx, t, wanted)
	if err != nil {
		return err
	}
	generated, err := generateVT(t, wanted, packages)
	if err != nil {
		return err
	}
	trial := *t
	trial.overlay = maps.Clone(t.overlay)
	if err := h.copyCachedModules(&trial, packages); err != nil {
		return err
	}
	for _, file := range wanted {
		name := "yard_vtproto" + files{file.Path: nil}.digest() + ".pb.go" // Two messages of one file add the same file.
		trial.overlay[filepath.Join(packages[file.GoPackage].Dir, name)] = generated[strings.TrimSuffix(file.Path, ".proto")+"_vtproto.pb.go"]
	}
	if _, err := h.compile(ctx, "Compiling vtprotobuf's methods", &trial, trial.overlay, t.pkg); err != nil {
		return err
	}
	*t = trial
	return nil
}

// filesForVT returns the files that need vtprotobuf's code, or the reason why the first cannot have it.
// For a message of a file that it leaves out, that code calls protobuf-go or vtprotobuf's own package.
func filesForVT(all []worker.MessageFile) ([]worker.MessageFile, error) {
	isWellKnown := func(f worker.MessageFile) bool { return strings.HasPrefix(f.GoPackage, "google.golang.org/protobuf/") }
	isWrapped := func(f worker.MessageFile) bool { return vtWrapperOf(f.GoPackage) != "" }
	switch {
	case len(all) == 0:
		return nil, skip("the type is not in Protobuf's registry, so there is no telling where its methods belong")
	case all[0].Opaque:
		return nil, skip("its generator does not support the Opaque API, which this message has")
	case all[0].Editions:
		return nil, skip("its generator supports proto2 and proto3, and this message is written in an edition")
	case isWellKnown(all[0]) && slices.ContainsFunc(all[1:], isWrapped):
		// It takes all of the Protobuf package google.protobuf for one Go package, and writes an empty import path.
		return nil, skip("its generator cannot write code for a well-known type that holds another, such as Any")
	}
	return slices.DeleteFunc(slices.Clone(all), func(f worker.MessageFile) bool {
		return f.HasVT || f.Opaque || f.Editions || isWellKnown(f) && !isWellKnown(all[0])
	}), nil
}

// A goPackage is a package as the target's workspace has it.
type goPackage struct {
	ImportPath, Name, Dir string
	Module                struct{ Path, Dir, GoMod string }
}

// findPackages returns the Go packages of the files, by their import paths.
func (h *Harness) findPackages(ctx context.Context, t *Target, of []worker.MessageFile) (map[string]*goPackage, error) {
	args := []string{"list", "-mod=readonly", "-find", "-json=ImportPath,Name,Dir,Module"}
	for _, file := range of {
		args = append(args, file.GoPackage)
	}
	out, err := h.runFor(ctx, "Finding the messages' packages", t, args...)
	if err != nil {
		return nil, err
	}
	packages := map[string]*goPackage{}
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		p := new(goPackage)
		if err := in.Decode(p); err != nil {
			return nil, err
		}
		if own, ok := t.own[p.ImportPath]; ok {
			p.Name = own.Name // The overlay gives a command another name.
		}
		packages[p.ImportPath] = p
	}
	return packages, nil
}

// generateVT returns vtprotobuf's code for the wanted files, under the names that its generator gives them.
func generateVT(t *Target, wanted []worker.MessageFile, packages map[string]*goPackage) (files, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(t.Descriptors, &set); err != nil {
		return nil, err
	}
	homes := map[string]string{}
	for i, file := range set.GetFile() {
		if file.GetOptions().GetGoPackage() == "" {
			homes[file.GetName()] = fmt.Sprint("example.com/unused", i) // The generator wants a package for every file.
		}
	}
	for _, file := range t.Files {
		homes[file.Path] = file.GoPackage
		if p, ok := packages[file.GoPackage]; ok {
			homes[file.Path] += ";" + p.Name
		}
	}
	var names []string
	for _, file := range wanted {
		names = append(names, file.Path)
	}
	plugin, err := newPlugin(&set, homes, names...)
	if err != nil {
		return nil, err
	}
	return finish(plugin, true)
}

// copyCachedModules makes the target use a temporary copy of each module that holds one of the packages and lies
// in the module cache, where no overlay may reach. It points those packages at their copies.
func (h *Harness) copyCachedModules(t *Target, packages map[string]*goPackage) error {
	copies := map[string]string{}
	for _, p := range packages {
		if !within(h.goEnv.GOMODCACHE, p.Dir) {
			continue
		}
		folder, isCopied := copies[p.Module.Path]
		if !isCopied {
			folder = h.Temp(fmt.Sprint("module", t.id, len(copies)))
			copies[p.Module.Path] = folder
			if err := p.copyModule(folder); err != nil {
				return fmt.Errorf("cannot copy %s to add its methods: %w", p.Module.Path, err)
			}
		}
		p.Dir = folder + strings.TrimPrefix(p.Dir, p.Module.Dir)
	}
	t.Copied = slices.Sorted(maps.Keys(copies))
	return h.editWorkspace(t, "vtprotobuf"+t.id+".work", func(work *modfile.WorkFile) error {
		for _, module := range t.Copied {
			if err := work.AddReplace(module, "", copies[module], ""); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *goPackage) copyModule(folder string) error {
	if err := os.CopyFS(folder, os.DirFS(p.Module.Dir)); err != nil {
		return err
	}
	// A module that has no go.mod gets the one that the go command made up for it.
	goMod, err := os.ReadFile(p.Module.GoMod)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(folder, "go.mod"), goMod)
}
