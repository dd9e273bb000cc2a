// Command maketwins writes the files of package twins. Run it in the folder of the module peers.
package main

import (
	"bytes"
	"context"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/marshalyard/yard/peers/messages"
	"github.com/marshalyard/yard/peers/wirespeed/twins"
)

const folder = "wirespeed/twins"

func main() {
	log.SetFlags(0)
	request := new(pluginpb.CodeGeneratorRequest)
	added := map[string]bool{}
	for _, set := range messages.All {
		all, err := set.Load(os.Getenv("YARD_TEST_DATA"))
		check(err)
		if _, hasMethods := all[0].(interface{ SizeVT() int }); !hasMethods {
			add(request, all[0].ProtoReflect().Descriptor().ParentFile(), added)
		}
	}
	generate(request, "protoc-gen-go", "paths=source_relative")
	generate(request, "protoc-gen-go-vtproto", "paths=source_relative,features=marshal+unmarshal+size")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// add puts a renamed copy of a file in the request, after those that it imports.
func add(request *pluginpb.CodeGeneratorRequest, file protoreflect.FileDescriptor, added map[string]bool) {
	if added[file.Path()] {
		return
	}
	added[file.Path()] = true
	twin := protodesc.ToFileDescriptorProto(file)
	for i := range file.Imports().Len() {
		add(request, file.Imports().Get(i).FileDescriptor, added)
		twin.Dependency[i] = twins.Prefix + path.Base(twin.Dependency[i])
	}
	twin.Name, twin.Package = new(twins.Prefix+path.Base(file.Path())), new(twins.Prefix+twin.GetPackage())
	twin.Options = &descriptorpb.FileOptions{GoPackage: new("github.com/marshalyard/yard/peers/" + folder)}
	renameTypes(twin.MessageType)
	request.ProtoFile, request.FileToGenerate = append(request.ProtoFile, twin), append(request.FileToGenerate, twin.GetName())
}

func renameTypes(all []*descriptorpb.DescriptorProto) {
	for _, message := range all {
		renameTypes(message.NestedType)
		for _, field := range message.Field {
			if field.TypeName != nil {
				field.TypeName = new("." + twins.Prefix + field.GetTypeName()[1:])
			}
		}
	}
}

func generate(request *pluginpb.CodeGeneratorRequest, plugin, parameter string) {
	request.Parameter = &parameter
	input, err := proto.Marshal(request)
	check(err)
	tool := exec.CommandContext(context.Background(), "go", "tool", plugin)
	tool.Stdin, tool.Stderr = bytes.NewReader(input), os.Stderr
	output, err := tool.Output()
	check(err)
	response := new(pluginpb.CodeGeneratorResponse)
	check(proto.Unmarshal(output, response))
	if response.Error != nil {
		log.Fatalf("%s: %s", plugin, response.GetError())
	}
	for _, file := range response.File {
		check(os.WriteFile(filepath.Join(folder, file.GetName()), []byte(file.GetContent()), 0o600))
	}
}
