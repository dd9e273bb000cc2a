package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"
)

const testeePackage = "github.com/marshalyard/yard/peers/conformance/testee"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runGo runs the go command and returns its output.
func runGo(t *testing.T, input []byte, args ...string) []byte {
	t.Helper()
	var output, problems bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &problems
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &problems)
	}
	return output.Bytes()
}

// compile returns a request to generate code for the .proto files that are one or two folders below include.
func compile(t *testing.T, include string) *pluginpb.CodeGeneratorRequest {
	request := new(pluginpb.CodeGeneratorRequest)
	for _, pattern := range []string{"*/*.proto", "*/*/*.proto"} {
		names, err := fs.Glob(os.DirFS(include), pattern)
		check(t, err)
		request.FileToGenerate = append(request.FileToGenerate, names...)
	}
	sources := &protocompile.SourceResolver{ImportPaths: []string{include}}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(sources)}
	files, err := compiler.Compile(t.Context(), request.FileToGenerate...)
	check(t, err)

	// A plugin needs each file once, after those that it imports.
	added := map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if added[file.Path()] {
			return
		}
		added[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i).FileDescriptor)
		}
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
	}
	for _, file := range files {
		add(file)
	}
	return request
}

// buildTestee generates the suite's messages at one of protoc-gen-go's API levels, and returns the path of a testee
// that has them. They are overlaid on the testee's folder, so that nothing is written to the project.
func buildTestee(t *testing.T, include, apiLevel string) string {
	request := compile(t, include)
	parameter := "module=" + testeePackage + ",default_api_level=" + apiLevel
	imports := "package main\n"
	for _, name := range request.FileToGenerate {
		goPackage := testeePackage + "/" + strings.TrimSuffix(name, ".proto")
		parameter += ",M" + name + "=" + goPackage
		imports += fmt.Sprintf("import _ %q\n", goPackage)
	}
	request.Parameter = &parameter
	input, err := proto.Marshal(request)
	check(t, err)

	// Without the tag, the generator refuses the suite's MessageSets.
	output := runGo(t, input, "run", "-tags", "protolegacy", "google.golang.org/protobuf/cmd/protoc-gen-go")
	var response pluginpb.CodeGeneratorResponse
	check(t, proto.Unmarshal(output, &response))
	if response.Error != nil {
		t.Fatal(response.GetError())
	}

	work := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(work, filepath.Base(name))
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	replace := map[string]string{"testee/messages.go": write("messages.go", imports)}
	for _, file := range response.GetFile() {
		replace["testee/"+file.GetName()] = write(file.GetName(), file.GetContent())
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	check(t, err)

	testee := filepath.Join(work, "testee")
	runGo(t, nil, "build", "-overlay", write("overlay.json", string(overlay)), "-ldflags=-s -w", "-o", testee, "./testee")
	return testee
}
