package harness

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile"
	_ "github.com/planetscale/vtprotobuf/features/marshal" // Each feature registers itself with the generator.
	_ "github.com/planetscale/vtprotobuf/features/size"
	_ "github.com/planetscale/vtprotobuf/features/unmarshal"
	"github.com/planetscale/vtprotobuf/generator"
	gengo "google.golang.org/protobuf/cmd/protoc-gen-go/internal_gengo"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/worker"
)

// generateProtobuf writes the messages for the target's .proto, and the conversion to and from them.
func generateProtobuf(ctx context.Context, t *Target, u *unit) error {
	m, err := newMirror(t)
	switch {
	case err != nil:
		return err
	case t.Proto == "":
		return errors.New(t.ProtoProblem)
	case t.HoldsHandedOver:
		return skip("the type holds a generated message that cannot be copied field by field")
	case m.Root.Kind == schema.Pointer:
		return skip("a whole Protobuf message cannot be null")
	}
	// One program has the messages twice, and perhaps those of other types. Protobuf's registry allows a name only once.
	protoPackage := u.folder() + t.id
	name, messages := protoPackage+".proto", t.home+"/"+u.folder()+"/pb"
	source := strings.ReplaceAll(t.Proto, "package "+worker.ProtoPackage+";", "package "+protoPackage+";")
	source = strings.ReplaceAll(source, " ."+worker.ProtoPackage+".", " ."+protoPackage+".")
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: protocompile.SourceAccessorFromMap(map[string]string{name: source}),
	})}
	compiled, err := compiler.Compile(ctx, name)
	if err != nil {
		return fmt.Errorf("its .proto does not compile: %w", err)
	}
	plugin, err := newPlugin(worker.FileSet(compiled[0]), map[string]string{name: messages + ";pb"}, name)
	if err != nil {
		return err
	}
	file := plugin.FilesByPath[name]
	gengo.GenerateFile(plugin, file)
	generated, err := finish(plugin, u.members[0].Generator == vtTool)
	if err != nil {
		return err
	}
	for name, content := range generated {
		u.files[u.folder()+"/pb/"+name] = content
	}
	if _, err := m.write(u, m.style()); err != nil {
		return err
	}
	u.add("convert.go", "%s", conversion(m, file.Messages[0], messages))
	u.list(conversionName + ".Codecs(" + u.members[0].Expression() + ")")
	return nil
}

// newPlugin prepares to generate code for the named files. packages gives files a Go package in place of their own.
func newPlugin(set *descriptorpb.FileDescriptorSet, packages map[string]string, names ...string) (*protogen.Plugin, error) {
	request := &pluginpb.CodeGeneratorRequest{ProtoFile: set.GetFile(), FileToGenerate: names, Parameter: new("paths=source_relative")}
	for _, file := range set.GetFile() {
		if pkg, ok := packages[file.GetName()]; ok {
			*request.Parameter += ",M" + file.GetName() + "=" + pkg
		}
	}
	return protogen.Options{}.New(request)
}

// finish returns a plugin's files by their names, with vtprotobuf's if asked.
func finish(plugin *protogen.Plugin, vt bool) (files, error) {
	if vt {
		config := &generator.Config{Poolable: generator.NewObjectSet(), PoolableExclude: generator.NewObjectSet()}
		g, err := generator.NewGenerator(plugin, []string{"marshal", "unmarshal", "size"}, config)
		if err != nil {
			return nil, err
		}
		g.Generate()
	}
	response := plugin.Response()
	if response.Error != nil {
		return nil, fmt.Errorf("its generator failed: %s", response.GetError())
	}
	generated := files{}
	for _, file := range response.GetFile() {
		generated[file.GetName()] = []byte(file.GetContent())
	}
	return generated, nil
}
