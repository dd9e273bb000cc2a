package harness

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"

	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/worker"
)

// A Target is the type to measure, and the place where its program is built.
type Target struct {
	worker.Survey
	Name string // Name is written as the user would write it, such as order.Order.
	// Source declares the types, if they were inferred.
	Source []byte
	// Verbatim are fields of the root struct, of built-in types, that a mirror declares with
	// their own tags, so that its generator is the one to interpret them.
	Verbatim []reflect.StructField
	// Copied lists the dependencies that Build copied, to add vtprotobuf's methods to them.
	Copied []string

	pkg        string // pkg is the import path of the type's package.
	identifier string // identifier is the name by which that package exports the type.
	// own has those of the type's packages to which an overlay can add files, by their import paths.
	own map[string]located
	// id tells the type from the others in one program. It is empty for a type that is always alone.
	id string

	// The generated packages lie in homeDir, which does not exist, under the import path home.
	home, homeDir     string
	module            string // module is the path of the module that holds home.
	workDir, workFile string // These are the folder where the go command runs, and its GOWORK.
	usersDir          string // usersDir is the folder whose module chooses the Go release. It is empty for the current one.
	bridgeDir         string
	overlay           files
}

const (
	homeName = "yardharness"
	// The bridge stands in yard's module, and so can import what the user's module cannot.
	bridgePackage = yardModule + "/yardbridge"
	bridgeSource  = `package yardbridge

import (
	"os"

	"google.golang.org/protobuf/reflect/protoreflect"

	"` + yardModule + `/codec"
	"` + yardModule + `/internal/worker"
)

type (
	Codec                = codec.Codec
	Codecs               = []codec.Codec
	Conversion[M, P any] = worker.Conversion[M, P]
)

func Register[T any](id string, codecs ...Codecs) { worker.Register[T](id, codecs...) }
func Share(codecs ...Codecs)                      { worker.Share(codecs...) }
func Main()                                       { worker.Main() }
func SurveyMain[T any]()                          { worker.SurveyMain[T]() }

// A program with steps runs the one that its first argument names.
var steps = map[string]func(){}

func AddStep(id string, step func()) { steps[id] = step }
func RunStep()                       { steps[os.Args[1]]() }

func Mirror[M any](c codec.Codec) codec.Codec { return worker.Mirror[M](c) }

func ReadOnly[T any](name string, compile func(protoreflect.MessageDescriptor) protoreflect.MessageType) codec.Codec {
	return worker.ReadOnly[T](name, compile)
}
`
	// languageLine lets generated code use today's Go inside a module that names an older one.
	languageLine = "//go:build go1.26\n\n"
)

func (t *Target) addBridge(yardDir string) {
	t.bridgeDir = filepath.Join(yardDir, path.Base(bridgePackage))
	t.overlay = files{filepath.Join(t.bridgeDir, "bridge.go"): []byte(bridgeSource)}
}

// inYard returns a target whose program is built inside the copy of yard's module.
func (h *Harness) inYard() *Target {
	t := &Target{home: yardModule + "/" + homeName, homeDir: filepath.Join(h.source, homeName), module: yardModule, workDir: h.source, workFile: "off"}
	t.addBridge(h.source)
	return t
}

// Workload returns the target for a built-in type.
func (h *Harness) Workload(w workload.Workload) *Target {
	t := h.inYard()
	t.Survey, t.Name, t.pkg, t.identifier = worker.SurveyOf(w.Type), w.Type.Name(), w.Type.PkgPath(), w.Type.Name()
	return t
}

// Inferred returns the target for a schema that came from samples.
func (h *Harness) Inferred(s *schema.Schema) (_ *Target, err error) {
	t := h.inYard()
	t.Survey, t.Name, t.pkg, t.identifier = worker.SurveyOfSamples(s), s.Name, t.home+"/messages", s.Name
	if t.Source, err = s.Go(schema.GoStyle{Package: "messages"}); err != nil {
		return nil, fmt.Errorf("writing the inferred types: %w", err)
	}
	t.overlay[filepath.Join(t.homeDir, "messages", "types.go")] = t.Source
	return t, nil
}

// ID returns a few letters and digits that no other type of the same program has.
func (t *Target) ID() string { return t.id }

// IsMessage reports whether the type is a generated Protobuf message.
func (t *Target) IsMessage() bool { return t.Descriptors != nil }

// with returns the target's overlay with more files, which are named from its home.
func (t *Target) with(generated ...files) files {
	overlay := maps.Clone(t.overlay)
	for _, more := range generated {
		for name, content := range more {
			overlay[filepath.Join(t.homeDir, name)] = append([]byte(languageLine), content...)
		}
	}
	return overlay
}

// registration returns the source of a package that runs a statement when it is imported. The statement
// calls the type's package target, and may use the bridge and the further imports.
func (t *Target) registration(imports, statement string) []byte {
	return fmt.Appendf(nil, "package part\n\nimport (\n\t%q\n\ttarget %q\n%s)\n\nfunc init() { %s }\n", bridgePackage, t.pkg, imports, statement)
}
